"""The base of the decorators' objects: describing arguments, and remembering what served them."""

import array
import gc
import warnings
import weakref

import numpy as np
import pytest

import jitrun
from jitrun._core import Dispatcher, describe

POINT = np.dtype([("x", "f8"), ("y", "f8")], align=True)
NUMBERS = "?bBhHiIlLqQefdFD"


def scalar(name, negative=False):
    return (name, -1, False, 0, negative, False, False)


class Counting(Dispatcher):
    """Sends every call to one function, and counts those that miss."""

    def __init__(self, source, extra=(), finish=None):
        super().__init__()
        self.function = jitrun.jit(source)
        self.extra, self.finish = extra, finish
        self.misses = 0

    def _call(self, *args, **keywords):
        self.misses += 1
        self._remember(args, self.function, self.extra, self.finish)
        return "missed", args, keywords

    def _explain(self, error):
        return LookupError(type(error), str(error))


@pytest.mark.parametrize(
    ("argument", "kind"),
    [
        (True, scalar("bool")),
        (3, scalar("int64")),
        (-3, scalar("int64", negative=True)),
        (2**63, scalar("uint64")),
        (-0.5, scalar("float64")),
        (1j, scalar("complex128")),
        (None, scalar("none")),
        (np.bool_(True), scalar("bool")),
        (np.int16(-256), scalar("int16", negative=True)),
        (np.int16(255), scalar("int16")),
        (np.uint8(255), scalar("uint8")),
        (np.float32(-1), scalar("float32")),
        (np.float64(-1), scalar("float64")),
        (np.zeros(1, POINT)[0], scalar("record")),
        (np.array(-1), ("int64", 0, False, 0, False, False, True)),
        (np.zeros((1, 3, 1), "f2"), ("float16", 3, False, 0b101, False, False, True)),
        (np.broadcast_to(1.0, (2, 1)), ("float64", 2, True, 0b10, False, False, False)),
        (np.zeros(2, POINT), ("record", 1, False, 0, False, False, True)),
        (array.array("i", [1]), ("int32", 1, False, 1, False, False, True)),
    ],
    ids=repr,
)
def test_kinds(argument, kind):
    assert describe(argument) == ((kind,), False)


@pytest.mark.parametrize("letter", NUMBERS)
def test_every_dtype_has_numpys_name(letter):
    assert describe(np.zeros(2, letter))[0][0][0] == np.dtype(letter).name


def test_a_gpu_array_is_described(gpu):
    assert describe(jitrun.Array.empty(2))[0] == (("float64", 1, False, 0, False, True, True),)


def test_overlap_and_contiguity_are_numpys():
    a = np.zeros((6, 6))
    views = [a, a[:3], a[3:], a[::-1], a[2::-1], a[:, ::2], a[:0], a[5, 5:], a[0, 0, ...], a.copy()]
    for x in views:
        assert describe(x)[0][0][6] == x.flags.c_contiguous
        for y in views:
            assert describe(x, 1, y)[1] == np.may_share_memory(x, y)


@pytest.mark.parametrize(
    "bad",
    [[1], (1,), "a", 2**64, np.zeros(1, ">f8"), np.zeros(1, "g"), np.datetime64(1, "s")],
    ids=repr,
)
def test_other_objects_are_refused_and_always_miss(bad):
    with pytest.raises(jitrun.ArgumentError, match="Argument 2 is"):
        describe(1, bad)
    f = Counting("int f(int x) { return x; }")
    assert f(bad)[0] == f(bad)[0] == "missed"


def test_only_like_calls_hit():
    f = Counting(
        "auto f(auto x, ndarray<const double> a, ndarray<const double>) { return x + a[0]; }"
    )
    a, b = np.full(4, 0.5), np.zeros(4)
    unlike = [(x, a, b) for x in (2, 1, -1, 1.0, np.int8(1))] + [(2, a[:1], b), (2, a, a)]
    assert [f(*args)[0] for args in unlike] == ["missed"] * len(unlike)
    assert [f(*args) for args in unlike] == [args[0] + 0.5 for args in unlike]
    assert f(np.int64(7), a[:2], b) == 7.5
    assert f(1, a, y=2)[::2] == ("missed", {"y": 2})


def test_extra_arguments_and_a_finish():
    f = Counting(
        "double f(double x, ndarray<const double> a, int k) { return x * a[k]; }",
        extra=(np.arange(5.0), 3),
        finish=lambda args, value: (args, value),
    )
    f(1.0)
    assert f(2.0) == ((2.0,), 6.0)


def test_structs_are_told_apart_by_their_dtype():
    f = Counting("struct P { double x, y; }; double f(P p, ndarray<P> a) { return p.x + a[1].y; }")
    a = np.array([(1, 2), (3, 4)], POINT)
    f(a[0], a)
    assert f(a[1], a) == 7
    other = a.view([("x", "i8"), ("y", "f8")])
    assert f(a[0], other)[0] == "missed"
    with pytest.raises(LookupError, match="argument 'a' is a structured array whose 'x' is int64"):
        f(a[0], other)


def test_new_dtypes_do_not_pile_up():
    f = Counting("struct P { double x; }; double f(P p) { return p.x; }")
    points = [np.full(1, k, np.dtype([("x", "f8")]))[0] for k in range(1000)]
    for point in points:
        f(point)
    assert f(points[-1]) == 999
    assert f(points[0])[0] == "missed"


def test_errors_are_explained():
    f = Counting("int f(int x) { assert(x != 2); return x; }")
    f(3)
    with pytest.raises(LookupError, match="x != 2") as caught:
        f(2)
    assert caught.value.args[0] is jitrun.KernelError
    with pytest.raises(jitrun.ArgumentError, match=r"Pass a jitrun\.Function"):
        f._remember((1,), len)


def test_hits_and_quiet_functions_issue_no_warning():
    source = "double f(double x) { return 1 / 2 * x; }"
    f, quiet = Counting(source), jitrun.jit(source)
    quiet._quiet()
    f(1.0)
    with warnings.catch_warnings(action="error"):
        assert f(1.0) == quiet(1.0) == 0
    assert len(quiet.warnings()) == 1


def test_a_cycle_through_a_route_is_collected():
    f = Counting("int f() { return 1; }")
    f._remember((), f.function, finish=f._call)
    alive = weakref.ref(f)
    del f
    gc.collect()
    assert alive() is None
