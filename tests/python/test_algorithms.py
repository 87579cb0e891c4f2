"""Scans, sorts and select, against NumPy."""

import numpy as np
import pytest

import jitrun
from random_arrays import assert_same

# Around the sizes at which each target changes its method, and one with many pieces.
SIZES = (0, 1, 2, 33, 190, 2049, 4096, 32769, 1_100_003)

SORTS = """template <class K> auto f(ndarray<K> keys, ndarray<K> paired, ndarray<short> values) {
  auto order = jitrun::argsort(keys);
  jitrun::sort(keys);
  jitrun::sort_by_key(paired, values);
  return order;
}"""


def awkward_keys(random, size, dtype):
    """Of any bits, with many repeats, NaNs and both zeros."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return random.integers(0, 2, size).astype(dtype)
    if dtype.kind == "c":
        parts = random.choice([0.0, -0.0, 1.5, -2.0, np.inf, np.nan], (size, 2))
        return parts.astype(f"f{dtype.itemsize // 2}").view(dtype).reshape(size)
    pool = np.frombuffer(random.bytes(dtype.itemsize * (size // 3 + 1)), dtype)
    if dtype.kind == "f":
        pool = np.concatenate([pool, np.array([0.0, -0.0, np.nan, -np.nan, -np.inf], dtype)])
    return random.choice(pool, size)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f4", "f8", "c8"])
def test_sorts_are_stable_and_put_nans_last(target, arrays, dtype):
    f = jitrun.jit(SORTS, target=target)
    for size in SIZES[:-1] if dtype not in ("f4", "i8") else SIZES:
        keys, values = awkward_keys(arrays.random, size, dtype), np.arange(size).astype("i2")
        order = np.argsort(keys, kind="stable")
        given = [arrays.laid_out(each) for each in (keys, keys, values)]
        assert_same(f(*given), order)
        for got, want in zip(given, (keys, keys, values), strict=True):
            assert_same(got, want[order])


@pytest.mark.parametrize(
    ("dtype", "wide"), [("i4", "i4"), ("?", "i8"), ("f4", "f8"), ("c8", "c16")]
)
def test_scans_and_select(target, arrays, dtype, wide):
    f = jitrun.jit(
        """template <class S, class T>
           auto f(ndarray<const S> x, ndarray<T> a, ndarray<T> b, S no) {
             jitrun::inclusive_scan(x, a);
             jitrun::assign(b, x);
             jitrun::exclusive_scan(b, b, 5);
             return jitrun::select(x, [no](S v) { return v != no; });
           }""",
        target=target,
    )
    for size in (*SIZES, 4_300_001):
        x = arrays.values((size,), dtype)
        a, b = (arrays.laid_out(np.zeros(size, wide)) for _ in "ab")
        assert_same(f(arrays.laid_out(x), a, b, x.dtype.type(1)), x[x != 1])
        assert_same(a, np.cumsum(x, dtype=wide))
        assert_same(b, (np.cumsum(x, dtype=wide) - x + 5).astype(wide))


def test_a_scans_function_need_not_commute(target, arrays):
    f = jitrun.jit(
        """void f(ndarray<const long> x, ndarray<long> out) {
             jitrun::inclusive_scan(x, out, [](long a, long b) { return b != 0 ? b : a; });
           }""",
        target=target,
    )
    for size in SIZES:
        x = np.arange(size) * (arrays.random.random(size) < 1e-3)
        out = np.empty_like(x)
        f(x, out)
        assert_same(out, np.maximum.accumulate(x))


def test_a_floating_scan_has_the_same_bits_with_any_thread_count():
    source = "void f(ndarray<float> x) { jitrun::inclusive_scan(x, x); }"
    x = np.random.default_rng(1).random(300_000, "f4")
    alone, together = x.copy(), x.copy()
    jitrun.jit(source, target="parallel", threads=1)(alone)
    jitrun.jit(source, target="parallel", threads=3)(together)
    assert_same(together, alone)
    np.testing.assert_allclose(alone, np.cumsum(x, dtype="f8"), rtol=1e-4)


def test_within_a_parallel_loop(target, arrays):
    f = jitrun.jit(
        """void f(ndarray<int, 2> keys, ndarray<int, 2> values) {
             for (auto j : prange(keys.shape(1))) {
               auto column = values(jitrun::all, j);
               jitrun::sort_by_key(keys(jitrun::all, j), column);
               jitrun::inclusive_scan(column, column);
             }
           }""",
        target=target,
    )
    for rows in (3, 77, 1000):
        keys, values = (arrays.values((rows, 50), "i4") for _ in "kv")
        order = np.argsort(keys, axis=0, kind="stable")
        expected = np.cumsum(np.take_along_axis(values, order, 0), axis=0, dtype="i4")
        f(keys, values)
        assert_same(values, expected)
