"""vectorize, against NumPy's ufuncs and Numba's."""

import itertools

import numpy as np
import pytest

import jitrun
from random_arrays import INTEGERS, TYPES, assert_same, on_host

CPP_NAMES = {
    "?": "bool",
    **{code: f"{np.dtype(code)}_t" for code in INTEGERS},
    "f2": "__half",
    "f4": "float",
    "f8": "double",
    "c8": "std::complex<float>",
    "c16": "std::complex<double>",
}
ADD = "template <class T> T add(T a, T b) { return a + b; }"


def test_arguments_broadcast_in_any_layout(target, arrays):
    f = jitrun.vectorize("double f(double a, double b, int c) { return a * b - c; }", target=target)
    for _ in range(14):
        shape = arrays.shape([1, 2, 3, 4])
        a, b, c = (arrays.values(arrays.broadcasting_to(shape), t) for t in ["f8", "f4", "i2"])
        expected = a * b - c
        given = [arrays.laid_out(a), arrays.laid_out(b), arrays.laid_out(c)]
        if arrays.pick([True, False]):
            assert_same(f(*given), expected)
        else:  # An output may be larger than the arguments need.
            out = arrays.laid_out(np.zeros(shape))
            assert f(*given, out=out) is out
            assert_same(out, np.broadcast_to(expected, shape))


def test_arrays_large_enough_for_every_thread(target, arrays):
    add = jitrun.vectorize(ADD, target=target)
    for shapes in [[(1_000_003,)] * 2, [(701, 1), (1003,)], [(200_001, 3), (3,)]]:
        a, b = (arrays.values(shape, "f4") for shape in shapes)
        assert_same(add(a, b), a + b)
        assert_same(add(arrays.laid_out(a), arrays.laid_out(b)), a + b)


def test_a_template_takes_numpys_common_type(target, arrays):
    add = jitrun.vectorize(ADD, target=target)
    for first in TYPES:
        a, b = arrays.values((33,), first), arrays.values((33,), arrays.pick(TYPES))
        assert_same(add(a, b), a + b)


def test_a_scalar_widens_an_array_only_to_reach_its_kind(target):
    add = jitrun.vectorize(ADD, target=target)
    for dtype, scalar in [("i1", 3), ("f4", 0.5), ("i4", 0.5), ("f4", 1j), ("?", 2)]:
        a = np.arange(3).astype(dtype)
        assert_same(add(a, scalar), a + scalar)
    with pytest.raises(jitrun.ArgumentError, match=r"'b'.*300"):
        add(np.zeros(3, "i1"), 300)


def test_a_numpy_scalar_counts_as_an_array(target):
    add = jitrun.vectorize(ADD, target=target)
    for dtype, scalars in [
        ("i1", [20, np.int64(100), np.array(100), np.uint8(100)]),
        ("f4", [0.5, np.float64(1e300), 1j, np.complex128(1j), np.int32(1)]),
    ]:
        a = np.array([100, 1], dtype)
        for scalar in scalars:
            assert_same(add(a, scalar), a + scalar)
    assert add(np.float32(1), 1e-10) == np.float32(1) + 1e-10


def test_a_cast_is_refused_exactly_where_numpy_calls_it_unsafe():
    """A clash of shapes is found after the types are, which saves compiling each pair."""
    for wanted in TYPES:
        name = CPP_NAMES[wanted]
        f = jitrun.vectorize(f"#include <complex>\nint f({name} x, int n) {{ return n; }}")
        for given in TYPES:
            problem = "do not broadcast" if np.can_cast(given, wanted) else "no safe cast"
            with pytest.raises(jitrun.ArgumentError, match=problem):
                f(np.zeros(2, given), np.zeros(3, "i4"))


def test_the_overload_is_the_one_that_numba_chooses(target, arrays):
    numba = pytest.importorskip("numba")
    signatures = ["i4", "i8", "f4", "f8"]
    theirs = numba.vectorize([f"{t}({t}, {t})" for t in signatures])(lambda a, b: a - b)
    source = "\n".join(
        "{0} f({0} a, {0} b) {{ return a - b; }}".format(CPP_NAMES[t]) for t in signatures[::-1]
    )
    ours = jitrun.vectorize(source, target=target)
    pairs = list(itertools.product(TYPES[:-2], repeat=2))
    for _ in range(8):
        a, b = (arrays.values((9,), dtype) for dtype in arrays.pick(pairs))
        assert_same(ours(a, b), theirs(a, b))


def test_an_output_may_be_wider_than_the_result(target):
    out = np.zeros(3, "c16")
    jitrun.vectorize(ADD, target=target)(np.arange(3, dtype="f4"), 0.5, out=out)
    assert out.tolist() == [0.5, 1.5, 2.5]


OVERLAPS = {
    "in place": lambda a: (a, a, a),
    "ahead": lambda a: (a[:-1], a[:-1], a[1:]),
    "behind": lambda a: (a[1:], a[:-1], a[:-1]),
    "reversed": lambda a: (a[::-1], a, a),
    "transposed": lambda a: (a, a.T, a),
    "own row": lambda a: (a, a[3], a),
    "interleaved": lambda a: (a[:, ::2], a[:, ::2], a[:, 1::2]),
}


@pytest.mark.parametrize("views", OVERLAPS.values(), ids=OVERLAPS)
def test_overlap_gives_numpys_answer(target, arrays, views):
    expected = arrays.values((300, 300), "i8")
    actual = arrays.laid_out(expected)
    a, b, out = views(actual)
    jitrun.vectorize(ADD, target=target)(a, b, out=out)
    np.add(*views(expected))
    assert_same(actual, expected)


def test_an_output_in_the_same_bytes_as_an_input_of_another_type(target):
    a = np.arange(1000)
    jitrun.vectorize(ADD, target=target)(a, 0.5, out=a.view("f8"))
    assert_same(a.view("f8"), np.arange(1000) + 0.5)


def test_views_that_numpy_has_broadcast_already(target):
    add = jitrun.vectorize(ADD, target=target)
    row, one = np.broadcast_to(np.arange(4), (3, 4)), np.broadcast_to(np.int64(7), (3, 4))
    assert_same(add(row, one), row + one)
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(6), 4)
    assert_same(add(windows, row), windows + row)


def test_only_the_outputs_own_elements_change(target, arrays):
    memory = arrays.laid_out(np.full((6, 9), -1))
    jitrun.vectorize(ADD, target=target)(np.arange(3), 1, out=memory[1:5:2, ::3])
    expected = np.full((6, 9), -1)
    expected[1:5:2, ::3] = [1, 2, 3]
    assert_same(on_host(memory), expected)


def test_the_most_dimensions(target, arrays):
    a, b = arrays.values((2, 1) * 8, "i4"), arrays.values((1, 2) * 8, "i4")
    assert_same(jitrun.vectorize(ADD, target=target)(a, b), a + b)
