"""`__global__` kernels and modules, with host arrays."""

import numpy as np
import pytest

import jitrun

SOURCE = """
struct Line { float slope, offset; };
__constant__ float weights[3];
__constant__ Line line;
__device__ int calls;

__global__ void extents(ndarray<int> seen) {
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z != 0) return;
  const unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (int k = 0; k < 6; ++k) seen[k] = all[k];
}

__global__ void weigh(int n, float* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  x[i] = line.slope * weights[i % 3] + line.offset;
  atomicAdd(&calls, 1);
}

template <class T> __global__ void reverse(T* x) {
  extern __shared__ double scratch[];
  scratch[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = scratch[blockDim.x - 1 - threadIdx.x];
}"""


@pytest.fixture
def module(target):
    return jitrun.load(SOURCE, target=target)


def test_a_grid_and_a_block_have_up_to_three_dimensions(module):
    extents = module.function("extents")
    seen = np.zeros(6, "i4")
    assert extents[2, np.int64(32)](seen) is None
    assert seen.tolist() == [2, 1, 1, 32, 1, 1]
    extents[(2, 3, 4), [5, 6]](seen=seen)
    assert seen.tolist() == [2, 3, 4, 5, 6, 1]
    assert extents.forall(130, block=64).call(seen).report.target == extents.target
    assert seen.tolist() == [3, 1, 1, 64, 1, 1]
    extents.forall(20, 0, 0, 0)(seen)  # Numba's way to leave each out.
    assert seen.tolist() == [1, 1, 1, 32, 1, 1]


def test_shared_memory_comes_after_the_stream_as_in_numba(module):
    x = np.arange(64, dtype="i2")
    module.function("reverse")[1, 64, 0, 64 * 8](x)
    assert x.tolist() == list(range(63, -1, -1))


def test_variables(module):
    module.set("weights", np.array([1, 2, 3], "f4"))
    module.set("line", np.array((10, 1), "f4,f4"))
    module.set("calls", 100)
    x = np.zeros(4, "f4")
    module.function("weigh").forall(x.size)(n=x.size, x=x)
    assert x.tolist() == [11, 21, 31, 11]
    assert module.get("calls") == 104
    assert module.get("weights").tolist() == [1, 2, 3]
    assert module.get("line").view("f4,f4").item() == (10, 1)
    assert ("weights", np.dtype("f4"), 3) in module.variables()
    with pytest.raises(jitrun.ArgumentError, match="weights"):
        module.get("wieghts")
    with pytest.raises(jitrun.ArgumentError, match=r"'weights' is .*list"):
        module.set("weights", [1, 2, 3])


def test_a_bad_launch_shows_the_right_form():
    module = jitrun.load(SOURCE)
    assert module.entries() == ["extents", "weigh", "reverse"]
    extents = module.function("extents")
    seen = np.zeros(6, "i4")
    as_in_cupy, as_in_pycuda = [((1,), (4,), (seen,)), {}], [(seen,), {"block": 4, "grid": 1}]
    for args, keywords in [[(seen,), {}], as_in_cupy, as_in_pycuda]:
        with pytest.raises(jitrun.ArgumentError, match=r"kernel\[grid, block\]"):
            extents(*args, **keywords)
    for index, message in [
        (1, r"kernel\[grid, block, stream, shared_bytes\]"),
        ((10 / 4, 32), "A grid takes 64-bit integers, not 2.5"),
        ((1, (1, 1, 1, 1)), "A block has 1 to 3 dimensions"),
    ]:
        with pytest.raises(jitrun.ArgumentError, match=message):
            extents[index]
