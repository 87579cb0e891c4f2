"""stencil, against scipy.ndimage and Numba's stencils."""

import numpy as np
import pytest

import jitrun
from random_arrays import assert_same

ndimage = pytest.importorskip("scipy.ndimage")
REACH = 3


def correlation(arrays, rank):
    """A random weighted sum: its source, and its weights as SciPy takes them."""
    weights = np.zeros((2 * REACH + 1,) * rank)
    terms = []
    for weight in range(1, 5):
        offsets = arrays.random.integers(-REACH, REACH + 1, rank)
        weights[tuple(offsets + REACH)] += weight
        terms.append(f"{weight} * a({', '.join(map(str, offsets))})")
    return (
        f"template <class T> T f(jitrun::window<T, {rank}> a) {{ return {'+'.join(terms)}; }}",
        weights,
    )


@pytest.mark.parametrize("border", ["wrap", "reflect", "nearest"])
def test_borders_are_scipys(target, arrays, border):
    for rank in [1, 2, arrays.pick([3, 4])]:
        source, weights = correlation(arrays, rank)
        f = jitrun.stencil(source, border=border, target=target)
        dtype = arrays.pick(["i4", "f4", "f8"])
        for _ in range(6):  # Some arrays are shorter than the offsets.
            a = arrays.values(arrays.shape([rank], [1, 2, 3, 7, 8, 20]), dtype)
            assert_same(f(arrays.laid_out(a)), ndimage.correlate(a, weights, mode=border))


def test_an_array_large_enough_for_every_thread(target, arrays):
    source, weights = correlation(arrays, 2)
    a = arrays.values((1401, 1503), "f4")
    expected = ndimage.correlate(a, weights, mode="reflect")
    assert_same(jitrun.stencil(source, border="reflect", target=target)(a), expected)
    f = jitrun.stencil(source, neighborhood=[[-REACH, REACH]] * 2, cval=1, target=target)
    assert_same(f(a), np.pad(expected[REACH:-REACH, REACH:-REACH], REACH, constant_values=1))


@pytest.fixture(scope="module")
def numba_stencils():
    """Each pair is a source, and what Numba makes of the same function and options."""
    numba = pytest.importorskip("numba")

    def lopsided(a, b, k):
        return a[1, -2] + k * b[2, 0]

    def looped(a, b, k):
        total = 0.0
        for j in range(k):
            total += a[0, j] - b[-1, j]
        return total

    head = "double f(jitrun::window<double, 2> a, jitrun::window<double, 2> b, int k)"
    cases = [
        (lopsided, "return a(1, -2) + k * b(2, 0);", {"cval": 7.0}),
        (
            looped,
            "double s = 0; for (int j = 0; j < k; ++j) s += a(0, j) - b(-1, j); return s;",
            {"neighborhood": ((-1, 0), (0, 3))},
        ),
    ]
    return [
        (f"{head} {{ {body} }}", options, compiled(numba, numba.stencil(function, **options)))
        for function, body, options in cases
    ]


def compiled(numba, kernel):
    return numba.njit(lambda a, b, k: kernel(a, b, k))


def test_a_constant_border_is_numbas(target, arrays, numba_stencils):
    for source, options, theirs in numba_stencils:
        ours = jitrun.stencil(source, target=target, **options)
        for _ in range(8):
            shape = arrays.shape([2], [3, 4, 5, 21, 70])
            a, b = arrays.values(shape, "f8"), arrays.values(shape, "f8")
            out = arrays.pick([None, arrays.laid_out(np.ones(shape))])
            assert_same(ours(arrays.laid_out(a), arrays.laid_out(b), 3, out=out), theirs(a, b, 3))


def test_offsets_are_inferred_through_loops_and_helpers(target, arrays):
    f = jitrun.stencil(
        """constexpr int r = 2;
           float tap(auto a, int i, int j) { return a(i, j); }
           float f(jitrun::window<float, 2> a, ndarray<const float, 2> weights) {
             float sum = 0;
             for (int i = -r; i <= r; ++i)
               for (int j = 0; j < 3; ++j) sum += weights(i + r, j) * tap(a, i, j - 1);
             return sum;
           }""",
        cval=-1,
        target=target,
    )
    a, weights = arrays.values((30, 41), "f4"), arrays.values((5, 3), "f4")
    expected = np.full_like(a, -1)
    expected[2:-2, 1:-1] = ndimage.correlate(a, weights)[2:-2, 1:-1]
    assert_same(f(arrays.laid_out(a), weights), expected)


def test_in_place_reads_the_old_values(target, arrays):
    slope = jitrun.stencil("auto f(auto a) { return a(1) - a(-1); }", border="wrap", target=target)
    values = arrays.values((100_000,), "i8")
    a = arrays.laid_out(values)
    slope(a, out=a)
    assert_same(a, np.roll(values, -1) - np.roll(values, 1))
