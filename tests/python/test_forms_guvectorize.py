"""guvectorize, against NumPy's generalised ufuncs and Numba's."""

import numpy as np
import pytest

import jitrun
from random_arrays import assert_same

MATMUL = """
    template <class T> void matmul(ndarray<const T, 2> a, ndarray<const T, 2> b, ndarray<T, 2> c) {
      for (int64_t i = 0; i < c.shape(0); ++i)
        for (int64_t j = 0; j < c.shape(1); ++j) {
          T sum = 0;
          for (int64_t k = 0; k < b.shape(0); ++k) sum += a(i, k) * b(k, j);
          c(i, j) = sum;
        }
    }"""
CROSS = """
    void cross(ndarray<const double> a, ndarray<const double> b, ndarray<double> c) {
      for (int k = 0; k < a.size(); ++k)
        c[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
    }"""


def test_outer_dimensions_broadcast_in_any_layout(target, arrays):
    matmul = jitrun.guvectorize(MATMUL, "(m,n),(n,p)->(m,p)", target=target)
    for _ in range(8):
        outer, dtype = arrays.shape([0, 1, 2, 3], [1, 2, 3, 19]), arrays.pick(["i4", "f8", "c8"])
        m, n, p = arrays.shape([3], [0, 1, 2, 3, 5, 18])
        a = arrays.values((*arrays.broadcasting_to(outer), m, n), dtype)
        b = arrays.values((*arrays.broadcasting_to(outer), n, p), dtype)
        out = arrays.pick([None, arrays.laid_out(np.ones_like(a @ b))])
        assert_same(matmul(arrays.laid_out(a), arrays.laid_out(b), out), a @ b)


def test_scalars_and_several_outputs_are_as_in_numba(target, arrays):
    numba = pytest.importorskip("numba")
    layout = "(n),()->(n),()"

    @numba.guvectorize(["void(i8[:], i8, i8[:], f8[:])"], layout)
    def theirs(x, start, running, half):
        for i in range(x.size):
            start += x[i]
            running[i] = start
        half[0] = start / 2

    ours = jitrun.guvectorize(
        """void f(ndarray<const long> x, long start, ndarray<long> running, ndarray<double> half) {
             for (int64_t i = 0; i < x.size(); ++i) running[i] = start += x[i];
             half[0] = start / 2.0;
           }""",
        layout,
        target=target,
    )
    for _ in range(5):
        outer = arrays.shape([1, 2, 3])
        x = arrays.values((*outer, arrays.pick([1, 4, 50])), "i8")
        start = arrays.pick([5, arrays.values(arrays.broadcasting_to(outer), "i8")])
        given = start if isinstance(start, int) else arrays.laid_out(start)
        for actual, expected in zip(ours(arrays.laid_out(x), given), theirs(x, start), strict=True):
            assert_same(actual, expected)


def test_fixed_sizes(target, arrays):
    cross = jitrun.guvectorize(CROSS, "(3),(3)->(3)", target=target)
    for shapes in [[(3,), (3,)], [(300_001, 3)] * 2, [(40, 1, 3), (70, 3)]]:
        a, b = (arrays.values(shape, "f8") for shape in shapes)
        assert_same(cross(arrays.laid_out(a), arrays.laid_out(b)), np.cross(a, b))


def test_many_small_cores_in_any_size_layout_and_alignment(target, arrays):
    matmul = jitrun.guvectorize(MATMUL, "(m,n),(n,p)->(m,p)", target=target)
    for m, n, p in [(4, 4, 4), (4, 4, 4), (2, 4, 1), (1, 3, 5), (1, 17, 2)]:
        a, b = arrays.values((1 << 16, m, n), "f4"), arrays.values((n, p), "f4")
        assert_same(matmul(arrays.laid_out(a), arrays.laid_out(b)), a @ b)
    a, b = arrays.values((1 << 16, 4, 4), "f4"), arrays.values((4, 4), "f4")
    for lead, gap in [(0, 0), (1, 0), (0, 1), (4, 4)]:
        memory = arrays.libraries[-1].zeros(lead + len(a) * (16 + gap), "f4")
        packed = memory[lead:].reshape(len(a), -1)[:, :16].reshape(a.shape)
        packed[...] = arrays.libraries[-1].asarray(a)
        assert_same(matmul(packed, b), a @ b)


def test_a_size_that_only_the_output_fixes(target, arrays):
    histogram = jitrun.guvectorize(
        """void histogram(ndarray<const uint8_t> x, ndarray<int64_t> counts) {
             for (int64_t k = 0; k < counts.size(); ++k) counts[k] = 0;
             for (int64_t i = 0; i < x.size(); ++i) ++counts[x[i]];
           }""",
        "(n)->(bins)",
        target=target,
    )
    x, out = arrays.values((7, 100), "u1"), arrays.laid_out(np.ones((7, 12), "i8"))
    histogram(arrays.laid_out(x), out)
    assert_same(out, [np.bincount(row, minlength=12) for row in x])


def test_an_output_that_overlaps_an_input_sees_none_of_its_own_writes(target, arrays):
    matmul = jitrun.guvectorize(MATMUL, "(m,n),(n,p)->(m,p)", target=target)
    values = arrays.values((50, 4, 4), "i4")
    a = arrays.laid_out(values)
    matmul(a, a[0], a)
    assert_same(a, values @ values[0])


def test_a_given_output_keeps_what_is_not_written(target, arrays):
    add_to_first = jitrun.guvectorize(
        "void f(int x, ndarray<int> out) { out[0] += x; }", "()->(n)", target=target
    )
    out = arrays.laid_out(np.full((2, 3), 7, "i4"))
    add_to_first(np.array([1, 2], "i4"), out=out)
    assert out.tolist() == [[8, 7, 7], [9, 7, 7]]
