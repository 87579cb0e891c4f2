"""reduce, against NumPy's reductions and Numba's."""

import math

import numpy as np
import pytest

import jitrun
from random_arrays import INTEGERS, assert_same

ADD = "auto add(auto a, auto b) { return a + b; }"
# The maps x -> scale * x + shift modulo 2^32, one after the other. The low half is the scale.
COMPOSE = """
    uint64_t compose(uint64_t f, uint64_t g) {
      const uint32_t scale = uint32_t(f) * uint32_t(g), shift = (f >> 32) * uint32_t(g) + (g >> 32);
      return scale | uint64_t{shift} << 32;
    }"""
# Around the lengths at which a pass changes its ways.
LENGTHS = [1, 2, 3, 4, 5, 8, 9, 16, 17, 31, 32, 33, 63, 129, 130, 255, 257, 2048, 2049, 4097, 9001]


def random_maps(arrays, shape):
    """With odd scales, no operand is forgotten, so any two that change places are noticed."""
    return arrays.random.integers(0, 2**64, shape, "u8") | np.uint64(1)


def composed(maps, axis):
    """In closed form: each shift is multiplied by all the scales after it."""
    maps = (maps.ravel() if axis is None else np.moveaxis(maps, axis, -1))[..., ::-1]
    scales = np.cumprod(maps, axis=-1)
    later = np.concatenate([np.ones_like(maps[..., :1]), scales[..., :-1]], axis=-1)
    return scales[..., -1] & 0xFFFFFFFF | ((maps >> 32) * later).sum(axis=-1) << 32


def some_shape(arrays, rank):
    while math.prod(shape := arrays.shape([rank], LENGTHS)) > 300_000:
        pass
    return shape


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_operands_keep_their_order(target, arrays, axis):
    compose = jitrun.reduce(COMPOSE, axis=axis, target=target)
    for _ in range(60):
        maps = random_maps(arrays, some_shape(arrays, arrays.pick([2, 2, 3])))
        assert_same(compose(arrays.laid_out(maps)), composed(maps, axis))


def test_order_is_kept_over_several_passes(target, arrays):
    maps = random_maps(arrays, (1_100_003, 4))
    for axis, view in [(None, maps), (None, maps[:, :3]), (0, maps), (1, maps.T), (1, maps)]:
        compose = jitrun.reduce(COMPOSE, axis=axis, target=target)
        assert_same(compose(view), composed(view, axis))


def test_the_result_is_numbas(target, arrays):
    numba = pytest.importorskip("numba")
    theirs = numba.vectorize(["i8(i8, i8)"])(lambda a, b: b if b != 0 else a)
    source = "long latest(long a, long b) { return b != 0 ? b : a; }"
    x = arrays.values((70, 300), "i8") * (arrays.random.random((70, 300)) < 0.02)
    for axis in [0, 1]:
        ours = jitrun.reduce(source, axis=axis, target=target)
        assert_same(ours(arrays.laid_out(x)), theirs.reduce(x, axis=axis))


def test_every_type_along_any_axis(target, arrays):
    for dtype in ["?", *INTEGERS[::3], "f4", "f8", "c8", "c16"]:
        x = arrays.values(some_shape(arrays, rank := arrays.pick([1, 2, 3, 4])), dtype)
        axis = arrays.pick([None, *range(-rank, rank)])
        widened = "i4" if x.itemsize < 4 else dtype  # As C++ makes `a + b`.
        expected = x.sum(axis, widened)
        out = arrays.pick([None, arrays.laid_out(np.ones_like(expected))])
        add = jitrun.reduce(ADD, identity=0, axis=axis, target=target)
        assert_same(add(arrays.laid_out(x), out=out), expected)


@pytest.mark.parametrize(
    ("dtype", "result", "expected"),
    [
        ("u1", "max(b, a)", np.max),
        ("i2", "a ^ b", np.bitwise_xor.reduce),
        ("i8", "either(a, b)", np.bitwise_or.reduce),
        ("i4", "a & a", lambda x: x[0]),
        ("f8", "second(a, b)", lambda x: x[-1]),
        ("f4", "b != 0 ? b : a", lambda x: x[x != 0][-1]),
    ],
)
def test_only_a_commutative_function_has_its_operands_reordered(
    arrays, target, dtype, result, expected
):
    f = jitrun.reduce(
        f"""long either(long a, long b) {{ return a | b; }}
            double second(double, double b) {{ return b; }}
            template <class T> T f(T a, T b) {{ return {result}; }}""",
        entry="f",
        target=target,
    )
    for length in [63, 64, 1000, 4096, 70_001]:
        x = arrays.random.integers(1, 256, length).astype(dtype)
        assert_same(f(x), expected(x))


def test_the_first_of_equal_zeros_is_the_minimum(target):
    x = np.ones(5000)
    x[1], x[8::8] = -0.0, 0.0
    least = jitrun.reduce("double f(double a, double b) { return std::min(a, b); }", target=target)
    assert np.signbit(least(x))


def test_a_nan_survives_maximum(target, arrays):
    source = "template <class T> T f(T a, T b) { return jitrun::maximum(a, b); }"
    for dtype in ["f2", "f4"]:
        x = arrays.random.normal(size=(6, 5000)).astype(dtype)
        x[1, 0] = x[2, 2500] = x[3, -1] = np.nan
        assert_same(jitrun.reduce(source, axis=1, target=target)(x), x.max(axis=1))


def test_structs_of_a_size_that_is_no_power_of_two(target, arrays):
    longest_run = jitrun.reduce(
        """struct Runs { int size, head, tail, longest, count; };
           Runs join(Runs a, Runs b) {
             return {a.size + b.size, a.head + (a.head == a.size ? b.head : 0),
                     b.tail + (b.tail == b.size ? a.tail : 0),
                     max(max(a.longest, b.longest), a.tail + b.head), a.count + b.count};
           }""",
        target=target,
    )
    bits = arrays.random.random(100_003) < 0.9
    runs = np.repeat(bits.astype("i4")[:, None], 5, axis=1)
    runs[:, 0] = 1
    gaps = np.diff(np.flatnonzero(np.r_[True, ~bits, True])) - 1
    result = longest_run(runs.view("i4,i4,i4,i4,i4"))
    assert tuple(result) == (bits.size, gaps[0], gaps[-1], gaps.max(), bits.sum())


@pytest.mark.parametrize("axis", [0, 1])
def test_float_sums_are_as_accurate_as_numpys_pairwise_sums(target, arrays, axis):
    """NumPy is pairwise only along the contiguous axis. Along the other, ours comes close."""
    add = jitrun.reduce(ADD, axis=axis, target=target)
    shape = (64, 50_021)
    alike = np.repeat(arrays.random.random((64, 1), "f4"), shape[1], axis=1)
    for rows in [arrays.random.random(shape, "f4"), alike]:
        exact = rows.sum(axis=1, dtype="f8")
        ours = add(rows if axis == 1 else np.ascontiguousarray(rows.T))
        error, numpys = (np.linalg.norm(sums / exact - 1) for sums in (ours, rows.sum(axis=1)))
        assert error <= (1.25 if axis == 1 else 1.75) * numpys  # Each is a norm of only 64 errors.


def test_the_bits_depend_on_neither_the_run_nor_the_threads(target, arrays):
    x = arrays.random.normal(size=(1001, 1003)).astype("f4")
    for axis in [None, 0, 1]:
        results = [
            jitrun.reduce(ADD, axis=axis, target=target, **{"parallel.threads": threads})(x)
            for threads in [1, 2, 7, 7]
        ]
        assert len({np.asarray(result).tobytes() for result in results}) == 1


def test_an_output_within_the_input(target, arrays):
    values = arrays.values((300, 300), "i4")
    x = arrays.laid_out(values)
    jitrun.reduce(ADD, axis=1, target=target)(x, out=x[-1])
    assert_same(x[-1], values.sum(axis=1, dtype="i4"))
