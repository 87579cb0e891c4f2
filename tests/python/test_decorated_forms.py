"""@vectorize, @guvectorize, @stencil, @cuda.jit and @cuda.reduce on Python functions."""

import inspect
import math
import pickle

import numpy as np
import pytest

import jitrun
from jitrun import cuda, float32, float64, guvectorize, int32, int64, njit, stencil, vectorize
from jitrun.cuda.random import create_xoroshiro128p_states, xoroshiro128p_normal_float32

RANDOM = np.random.default_rng(3)
A, B = RANDOM.normal(size=(37, 21)), RANDOM.normal(size=(21, 19))
WEIGHTS = np.array([0.25, 0.5, 0.25])
TILE = 8


@njit
def documented(x, scale=2):
    """Scales it."""
    return x * scale


def test_it_looks_like_the_function_and_pickles():
    assert (documented.__name__, documented.__doc__) == ("documented", "Scales it.")
    assert str(inspect.signature(documented)) == "(x, scale=2)"
    assert documented(3) == documented(x=3) == documented.py_func(3) == 6
    assert pickle.loads(pickle.dumps(documented)) is documented


def test_a_scalar_function_serves_scipy():
    scipy = pytest.importorskip("scipy")
    f = jitrun.cfunc("float64(float64)")(lambda x: math.exp(-x))
    assert scipy.integrate.quad(scipy.LowLevelCallable(f.ctypes), 0, np.inf)[0] == pytest.approx(1)


def test_vectorize(target):
    @vectorize([int32(int32, int32), "f4(f4, f4)", float64(float64, float64)], target=target)
    def gap(x, y):
        return abs(x - y)

    single = A.astype("f4")
    assert gap(single, 0.5).dtype == "f4"
    assert gap(np.arange(3, dtype="i2"), 1).dtype == "i4"
    assert (gap(A, A[0]) == abs(A - A[0])).all()
    assert gap([1, 5], 2).tolist() == [1, 3]
    assert gap(A, 1, out := np.empty_like(A)) is out
    assert gap.reduce(np.array([1.0, 5, 2])) == 2
    assert gap.accumulate(np.array([1.0, 5, 2])).tolist() == [1, 4, 2]
    assert (gap.outer(A[0], B[0]) == abs(np.subtract.outer(A[0], B[0]))).all()
    assert (gap(cuda.to_device(A), 0.0).copy_to_host() == abs(A)).all()
    assert (njit(lambda a: gap(a, 1.0) + gap(2.0, 3.0), target=target)(A) == abs(A - 1) + 1).all()
    with pytest.raises(TypeError, match="casts safely to none"):
        gap(A * 1j, 1)


def test_vectorize_with_no_signature_and_a_table(target):
    weigh = vectorize(lambda k: WEIGHTS[k % 3] * documented(k), target=target)
    k = np.arange(-5, 5)
    assert (weigh(k) == WEIGHTS[k % 3] * 2 * k).all()


def test_guvectorize(target):
    @guvectorize([(float64[:], int64, float64[:], float64[:])], "(n),()->(n),()", target=target)
    def moving(x, width, means, top):
        for i in range(len(x)):
            means[i] = x[max(0, i - width + 1) : i + 1].mean()
        top[0] = x.max()

    means, top = moving(A, 2)
    np.testing.assert_allclose(means[:, 1:], (A[:, 1:] + A[:, :-1]) / 2)
    assert (top == A.max(1)).all()
    assert moving(np.arange(3), 1)[1] == 2

    @njit(target=target)
    def tops(a):
        out = np.empty(len(a))
        moving(a, 1, np.empty_like(a), out)
        return out

    assert (tops(A) == top).all()


def test_guvectorize_with_no_signature_takes_its_outputs(target):
    @guvectorize("(n)->(n)", target=target)
    def backwards(x, out):
        out[:] = x[::-1]

    backwards(A, out := np.empty_like(A))
    assert (out == A[:, ::-1]).all()


def test_stencil(target):
    @stencil(cval=-1.0, target=target)
    def blur(a, keep):
        return keep * a[0, 0] + a[-1, 0] + a[0, 2]

    expected = np.full_like(A, -1)
    expected[1:, :-2] = 3 * A[1:, :-2] + A[:-1, :-2] + A[1:, 2:]
    assert (blur(A, 3) == expected).all()
    assert (njit(lambda a: blur(a, 3) * 2, target=target)(A) == 2 * expected).all()

    @stencil(neighborhood=((-1, 1),), standard_indexing=("w",), target=target)
    def weigh(a, w):
        total = 0
        for k in range(-1, 2):
            total += a[k] * w[k + 1]
        return total + a[-1:1].sum()

    x = A[0]
    np.testing.assert_allclose(weigh(x, WEIGHTS)[1:-1], np.convolve(x, [0.25, 1.5, 1.25], "valid"))
    assert (stencil(lambda a: a[2], border="wrap", target=target)(x) == np.roll(x, -2)).all()


def test_a_tiled_kernel_on_device_arrays(target):
    @cuda.jit(device=True)
    def load(m, i, j):
        return m[i, j] if i < m.shape[0] and j < m.shape[1] else 0

    @cuda.jit(target=target)
    def product(a, b, c):
        left = cuda.shared.array((TILE, TILE + 1), float64)
        right = cuda.shared.array(shape=(TILE, TILE), dtype=b.dtype)
        j, i = cuda.grid(2)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        total = 0
        for first in range(0, a.shape[1], TILE):
            left[y, x], right[y, x] = load(a, i, first + x), load(b, first + y, j)
            cuda.syncthreads()
            for k in range(TILE):
                total += left[y, k] * right[k, x]
            cuda.syncthreads()
        if i < c.shape[0] and j < c.shape[1]:
            c[i, j] = total

    stream = cuda.stream()
    c = cuda.device_array((37, 19))
    product[(3, 5), (TILE, TILE), stream](cuda.to_device(A, stream), B, c)
    cuda.synchronize()
    np.testing.assert_allclose(c.copy_to_host(), A @ B, atol=1e-12)
    with pytest.raises(jitrun.ArgumentError, match="needs a grid"):
        product(A, B, c)


def test_atomics_warps_and_local_and_dynamic_memory(target):
    @cuda.jit("void(int32[:], int64[:], float32[:], int32[:])", target=target)
    def tally(keys, counts, top, sums):
        bins = cuda.shared.array(0, int32)
        own = cuda.local.array(2, int32)
        if cuda.threadIdx.x < bins.size:
            bins[cuda.threadIdx.x] = 0
        cuda.syncthreads()
        own[:] = 0
        for i in range(cuda.grid(1), keys.size, cuda.gridsize(1)):
            cuda.atomic.add(bins, keys[i] % bins.size, 1)
            cuda.atomic.max(top, 0, keys[i] * cuda.const.array_like(WEIGHTS)[1])
            own[i % 2] += keys[i]
        total, gap = own.sum(), cuda.warpsize // 2
        while gap:
            total += cuda.shfl_down_sync(0xFFFFFFFF, total, gap)
            gap //= 2
        voters = cuda.popc(cuda.ballot_sync(-1, cuda.laneid < 5))
        if cuda.laneid == 0:
            cuda.atomic.add(sums, 0, total)
            cuda.atomic.cas(sums, 1, 0, voters)
        if cuda.syncthreads_or(True) and cuda.threadIdx.x < bins.size:
            cuda.atomic.add(counts, cuda.threadIdx.x, bins[cuda.threadIdx.x])

    keys = RANDOM.integers(0, 100, 1000, "i4")
    counts, top, sums = np.zeros(7, "i8"), np.zeros(1, "f4"), np.zeros(2, "i4")
    tally[3, 64, 0, 7 * 4](keys, counts, top, sums)
    assert (counts == np.bincount(keys % 7)).all()
    assert (top[0], *sums) == (keys.max() / 2, keys.sum(), 5)


def test_random_numbers_in_a_kernel(target):
    @cuda.jit(target=target)
    def draw(states, out):
        i = cuda.grid(1)
        if i < len(out):
            for j in range(out.shape[1]):
                out[i, j] = xoroshiro128p_normal_float32(states, i)

    out = cuda.device_array((200, 100), float32)
    draw.forall(200)(create_xoroshiro128p_states(200, seed=1), out)
    numbers = out.copy_to_host()
    assert (numbers.mean(), numbers.std()) == pytest.approx((0, 1), abs=0.03)


def test_reduce(target):
    add = cuda.reduce(lambda a, b: a + b, target=target)
    x = np.arange(1000)
    assert add(x) == x.sum()
    assert add(cuda.to_device(x), size=10, init=5) == 50
    assert add(x[:0], init=3) == 3


def test_a_device_array_has_views():
    d = cuda.to_device(A)
    d[1:, ::2] = 0
    d[0, 1] = 7
    expected = A.copy()
    expected[1:, ::2], expected[0, 1] = 0, 7
    assert (d.T[1:4].copy_to_host() == expected.T[1:4]).all()
    assert (d[2, 3], d.reshape(-1)[1], d.shape, len(d)) == (expected[2, 3], 7, A.shape, 37)
