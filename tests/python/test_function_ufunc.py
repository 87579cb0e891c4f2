"""Array functions where a ufunc would serve: array-likes, outputs, axes and methods."""

import functools
import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitrun
from jitrun._axes import rearranged

# Named as an operation that pandas has, and doing another.
SUBTRACT = "template <class T> T add(T x, T y) { return x - y; }"
DIGITS = "long digits(long x, long y) { return x * 3 + y; }"
CUMSUM = """
    void cumsum(ndarray<const double> a, double start, ndarray<double> sums, double& total) {
      total = start;
      for (int64_t i = 0; i < a.size(); ++i) sums[i] = total += a[i];
    }"""
SHIFT = "double shift(jitrun::window<double, 2> a) { return a(-1, 0); }"
CUBE = np.arange(24).reshape(2, 3, 4) % 7
AXES = [0, 1, -1, None, (0, 2), (2, 1), ()]


def same(result, expected):
    assert type(result) is type(expected)
    assert_array_equal(result, expected, strict=True)


def in_order(combine, a, axis, keepdims=False):
    """The reduction that takes the elements in C order."""
    axes = sorted(np.lib.array_utils.normalize_axis_tuple(range(3) if axis is None else axis, 3))
    moved = np.moveaxis(a, axes, range(len(axes)))
    result = functools.reduce(combine, moved.reshape(-1, *moved.shape[len(axes) :]))
    return np.expand_dims(result, axes) if keepdims else result


@pytest.fixture(scope="module")
def subtract():
    return jitrun.vectorize(SUBTRACT)


@pytest.fixture(scope="module")
def cumsum():
    return jitrun.guvectorize(CUMSUM, "(n),()->(n),()")


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def xr():
    return pytest.importorskip("xarray")


def test_lists_and_tuples(subtract, cumsum):
    same(subtract([[1], [2]], y=(0.5, 1)), np.subtract([[1], [2]], (0.5, 1)))
    same(subtract(range(3), 1), np.array([-1, 0, 1]))
    sums, total = cumsum([1, 2, 3], 0)
    assert (sums.tolist(), total) == ([1, 3, 6], 6)
    assert jitrun.reduce("double f(double a, double b) { return a + b; }")([1, 2]) == 3
    assert jitrun.stencil(SHIFT)([[1], [2]]).tolist() == [[0], [1]]


@pytest.mark.parametrize(
    "source",
    [
        "[[vectorize]] int f(int64_t x) { return -x; }",
        'template <class T> [[vectorize(target="parallel")]] T f(T x) { return -x; }',
        '/* [[jit]] int f(); */ [[guvectorize("()->()")]] void f(long x, long& y) { y = -x; }',
    ],
)
def test_the_sources_decorator_gives_the_form(source):
    assert jitrun.jit(source)([1, 2]).tolist() == [-1, -2]


def test_a_jit_function_beside_an_array_function_takes_no_list():
    source = "[[vectorize]] int g(int x) { return x; } int f(ndarray<long> a) { return a[0]; }"
    with pytest.raises(jitrun.ArgumentError, match="type list"):
        jitrun.jit(source, entry="f")([1])


def test_outputs_by_position_and_in_a_tuple(subtract, cumsum):
    a, out = np.arange(3.0), np.zeros(3)
    assert subtract(a, 1, out) is out
    same(out, a - 1)
    assert subtract(a, 2, out=(out,)) is out
    same(out, a - 2)
    same(subtract(a, 3, None), a - 3)
    sums, total = cumsum(a, 1, out=(out, None))
    assert (sums is out, out.tolist(), total) == (True, [1, 2, 4], 4)
    assert subtract(a, 4, out) is out
    same(out, a - 4)
    named = jitrun.guvectorize("void f(double x, double& out) { out = x; }", "()->()")
    assert named([1, 2, 3], out=out) is named(a, out=(out,)) is out
    column = np.zeros((3, 1))
    assert jitrun.stencil(SHIFT)(a[:, None], column) is column


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f, a: f(a, a, a, out=a), "both by position and as out"),
        (lambda f, a: f(a, a, out=(a, a)), "1 in all"),
        (lambda f, a: f(a, a, [0, 0]), "out is an object of type list"),
        (lambda f, a: f(a, a, 1), "takes 2 arguments"),
        (lambda f, a: f([1]), "'y' is missing"),
        (lambda f, a: f([[1], []], a), "the list is no array"),
        (lambda f, a: f(["a"], a), "which kernels do not have"),
        (lambda f, a: f(np.ma.array(a), a), "mask"),
        (lambda f, a: f(a, a, axis=0), "axis"),
        (lambda f, a: f.reduce(a, axis=1), "axis=1 is out of range"),
        (lambda f, a: f.reduce(a, axis=(0, -1)), "names an axis twice"),
        (lambda f, a: f.reduce(a, axis=0.0), "takes integers"),
        (lambda f, a: f.reduce(a[:0]), "Pass initial"),
        (lambda f, a: f.reduce(a, initial=[1, 2]), "not one value"),
        (lambda f, a: f.reduce(a, out=a), r"needs \(\)"),
        (lambda f, a: f.reduce(a, where=True), "no parameter 'where'"),
        (lambda f, a: f.reduce(a, dtype="nothing"), "not understood"),
        (lambda f, a: f.reduce(a, dtype="U1"), "add"),
        (lambda f, a: f.reduce(a * 1j, dtype=float), "no cast from complex128"),
        (lambda f, a: f.reduce(np.ma.array(a)), "mask"),
        (lambda f, a: f.accumulate(a.reshape(1, 2), axis=None), "one axis"),
        (lambda f, a: f.accumulate(1), "out of range"),
        (lambda f, a: jitrun.jit(DIGITS).reduce(a), "only a vectorize function"),
        (lambda f, a: jitrun.vectorize("int f(int x) { return x; }").outer(a, a), "two arguments"),
        (lambda f, a: jitrun.vectorize("bool f(double, double) { return 1; }").reduce(a), "bool"),
        (lambda f, a: jitrun.vectorize(DIGITS).reduce(a), "no safe cast"),
    ],
)
def test_refusals(subtract, call, message):
    with pytest.raises(jitrun.ArgumentError, match=message):
        call(subtract, np.zeros(2))


def test_pandas_aligns_and_labels_as_for_a_ufunc(subtract, pd):
    x = pd.Series([1.0, 2, 3], list("abc"), name="x")
    frame = pd.DataFrame({"p": [1, 2], "q": [0.5, 1]}, index=[7, 8])
    for args in (x, 1), (2, x), (x, x[::-1]), (x, [3, 2, 1]), (x.astype("Int64").shift(), 1):
        pd.testing.assert_series_equal(subtract(*args), np.subtract(*args))
    pd.testing.assert_frame_equal(subtract(frame, 1), frame.astype(float) - 1)
    pd.testing.assert_frame_equal(subtract(frame, frame[::-1]), (frame - frame).astype(float))
    pd.testing.assert_series_equal(subtract.accumulate(x), np.subtract.accumulate(x))
    assert subtract.reduce(x) == -4
    out = np.zeros(3)
    subtract(x, 1, out)
    same(out, np.array([0.0, 1, 2]))


def test_pandas_with_the_other_forms(cumsum, pd):
    frame = pd.DataFrame({"p": [1, 2], "q": [3, 5]}, index=[7, 8])
    pd.testing.assert_series_equal(cumsum(frame.p, 0)[0], frame.p.cumsum().astype(float))
    pd.testing.assert_frame_equal(cumsum(frame, 0, axis=0)[0], frame.cumsum().astype(float))
    pd.testing.assert_frame_equal(jitrun.stencil(SHIFT)(frame), frame.shift().fillna(0))
    writable = jitrun.guvectorize("void f(ndarray<long> a, long& y) { y = a[1]; }", "(n)->()")
    assert writable(frame.q) == 5
    with pytest.raises(jitrun.ArgumentError, match="Align them"):
        cumsum(frame.p, frame.q[::-1])


def test_xarray_broadcasts_by_name(subtract, xr):
    x = xr.DataArray([1.0, 2], dims="x", coords={"x": [10, 20]})
    y = xr.DataArray([1.0, 2, 4], dims="y")
    xr.testing.assert_identical(subtract(x, y), np.subtract(x, y))
    xr.testing.assert_identical(jitrun.stencil(SHIFT)(x * y), (x * y).shift(x=1, fill_value=0))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_guvectorize_along_an_axis(target, axis):
    cumsum = jitrun.guvectorize(CUMSUM, "(n),()->(n),()", target=target)
    a = CUBE.astype(float)
    sums, totals = cumsum(a, 0, axis=axis)
    same(sums, a.cumsum(axis))
    same(totals, a.sum(axis))
    out = np.zeros_like(a)
    assert cumsum(a, 1, out, axis=axis)[0] is out
    same(out, a.cumsum(axis) + 1)


def test_an_axis_needs_cores_of_one_dimension():
    f = jitrun.guvectorize("void f(ndarray<const long, 2>, long& y) { y = 0; }", "(m,n)->()")
    with pytest.raises(jitrun.ArgumentError, match="cores of one dimension"):
        f(CUBE, axis=0)


@pytest.mark.parametrize("options", [{}, {"axis": 1}])
def test_a_reduce_function_along_any_axes(target, options):
    last = jitrun.reduce("long f(long a, long b) { return b ? b : a; }", target=target, **options)
    for axis, keepdims in itertools.product(AXES, [False, True]):
        expected = in_order(lambda a, b: np.where(b, b, a), CUBE, axis, keepdims)
        result = last(CUBE, axis=axis, keepdims=keepdims)
        assert_array_equal(result, expected, strict=True)
    out = np.zeros((2, 4), int)
    assert last(CUBE, out, axis=1) is out


def test_a_fold_is_in_order(target):
    digits = jitrun.vectorize(DIGITS, target=target)
    for axis, keepdims in itertools.product(AXES, [False, True]):
        expected = in_order(lambda x, y: x * 3 + y, CUBE, axis, keepdims)
        same(digits.reduce(CUBE, axis, keepdims=keepdims), expected)


def test_a_long_sum_is_in_order(target):
    add = jitrun.vectorize("float add(float x, float y) { return x + y; }", target=target)
    a = np.random.default_rng(1).random(200_000, "f4")
    same(add.reduce(a), np.add.accumulate(a)[-1])


@pytest.mark.parametrize(
    ("a", "keywords"),
    [
        (CUBE, {"axis": 1, "initial": 100}),
        (CUBE[:, :0], {"axis": 1, "initial": 5}),
        (CUBE[:0], {"axis": 1}),
        (CUBE.astype("i1") * 20, {}),
        (CUBE.astype("i1") * 20, {"dtype": "i8"}),
        (CUBE * 1.5, {"dtype": "i4"}),
        (CUBE.astype("f2"), {"axis": -1}),
        (CUBE * 1j, {"initial": 2}),
        ([5, 1, 2], {}),
        (4, {}),
    ],
)
def test_reduce_is_numpys(subtract, a, keywords):
    same(subtract.reduce(a, **keywords), np.subtract.reduce(a, **keywords))


def test_reduce_works_in_the_outputs_type(subtract):
    a = CUBE.astype("i1") * 20
    out, expected = np.zeros((2, 1, 4), "i8"), np.zeros((2, 1, 4), "i8")
    assert subtract.reduce(a, 1, None, out, True) is out
    same(out, np.subtract.reduce(a, 1, None, expected, True))


def test_accumulate_and_outer_are_numpys(target):
    subtract = jitrun.vectorize(SUBTRACT, target=target)
    for a, axis in itertools.product([CUBE, CUBE[:, :0]], [0, 1, -1]):
        same(subtract.accumulate(a, axis), np.subtract.accumulate(a, axis))
    same(subtract.accumulate([1, 2], dtype="f4"), np.subtract.accumulate([1, 2], dtype="f4"))
    a = CUBE.copy()
    assert subtract.accumulate(a[::-1], out=a) is a
    same(a, np.subtract.accumulate(CUBE[::-1]))
    same(subtract.outer(CUBE, [[1, 2]]), np.subtract.outer(CUBE, [[1, 2]]))
    out = np.zeros((2, 1), int)
    assert subtract.outer([1, 2], [3], out=out) is out


def test_a_fold_has_the_functions_file_options_and_lines(tmp_path):
    path = tmp_path / "f.cpp"
    path.write_text("""[[vectorize(defines=["A=2"], target="parallel")]]
        double f(double total, int x) { assert(x != 9); return total * A * B + x; }""")
    f = jitrun.load_file(path, defines={"A": 2, "B": 5}).function()
    assert f.reduce(np.array([1, 2, 3], "i4")) == 123
    with pytest.raises(jitrun.KernelError, match=r"^f\.accumulate: .*f\.cpp:2"):
        f.accumulate(np.array([1, 9], "i4"))


def test_a_fold_of_structs():
    f = jitrun.vectorize("struct P { int x, y; }; P f(P a, P b) { return {a.x + b.x, a.y * b.y}; }")
    a = np.array([(1, 2), (3, 4)], [("x", "i4"), ("y", "i4")])
    assert f.accumulate(a).tolist() == [(1, 2), (4, 8)]
    assert tuple(f.reduce(a)) == (4, 8)


def test_gpu_arrays_stay_there(gpu):
    subtract = jitrun.vectorize(SUBTRACT, target="cuda")
    a = jitrun.to_device(CUBE)
    same(subtract.reduce(a, 1).to_host(), np.subtract.reduce(CUBE, 1))
    same(subtract.accumulate(a).to_host(), np.subtract.accumulate(CUBE))
    same(subtract.outer(a, a).to_host(), np.subtract.outer(CUBE, CUBE))


def test_a_view_through_the_cuda_interface_is_numpys():
    class OnGpu:
        __cuda_array_interface__ = CUBE.__array_interface__
        shape = CUBE.shape

    class OnHost:
        __array_interface__ = rearranged(OnGpu(), [2, None, 0, 1]).__cuda_array_interface__

    same(np.asarray(OnHost()), CUBE.transpose(2, 0, 1)[:, None])
