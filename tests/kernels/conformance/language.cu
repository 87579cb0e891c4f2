// Indices, variables, parameters and C++ as kernels use it.
#include <assert.h>
#include <stdio.h>

static_assert(__CUDA_ARCH__ >= 800 && sizeof(dim3) == 12);
static_assert(alignof(char2) == 2 && alignof(char3) == 1 && alignof(uchar4) == 4);
static_assert(alignof(short2) == 4 && alignof(ushort4) == 8 && sizeof(short3) == 6);
static_assert(alignof(int2) == 8 && alignof(uint3) == 4 && alignof(float4) == 16);
static_assert(alignof(double2) == 16 && alignof(double3) == 8 && alignof(longlong2) == 16);
static_assert(sizeof(float1) == 4 && sizeof(float3) == 12 && sizeof(ulonglong3) == 24);

__device__ unsigned flatten(dim3 at, dim3 extent) {
  return (at.z * extent.y + at.y) * extent.x + at.x;
}

// Each thread writes its six indices as decimal digits.
__global__ void indices(int* out) {
  const uint3 t = threadIdx;
  const dim3 b = blockIdx;
  const auto size = blockDim.x * blockDim.y * blockDim.z;
  out[flatten(b, gridDim) * size + flatten(t, blockDim)] =
      t.x + 10 * t.y + 100 * t.z + 1000 * b.x + 10000 * b.y + 100000 * b.z;
}

struct Shape {
  int blockDim, warpSize;
};

__global__ void builtin_names_reused(int* out) {
  const Shape shape{.blockDim = int(blockDim.x), .warpSize = warpSize};
  const int gridDim = 7;
  out[threadIdx.x] = shape.blockDim * gridDim + shape.warpSize;
}

__constant__ int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
__constant__ int factor;
__device__ int products[40];
__device__ unsigned long long launches = 100;

__global__ void variables() {
  products[threadIdx.x] += factor * primes[threadIdx.x % 8];
  if (threadIdx.x == 0) ++launches;
}

struct Polynomial {
  char degree;
  double coefficients[5];

  __host__ __device__ double operator()(double x) const {
    double value = 0;
    for (int k = degree; k >= 0; --k) value = value * x + coefficients[k];
    return value;
  }
};

// Each thread changes its own copy of the parameters.
__global__ void changed_parameters(Polynomial p, double* out, int shift) {
  p.coefficients[threadIdx.x % 3] += 1;
  shift += threadIdx.x;
  out += threadIdx.x;
  __syncthreads();
  *out = p(shift);
}

__device__ int paths(int down, int across) {
  return down == 0 || across == 0 ? 1 : paths(down - 1, across) + paths(down, across - 1);
}

__global__ void recursion(int* out) { out[threadIdx.x] = paths(threadIdx.x / 6, threadIdx.x % 6); }

__device__ int twice(int x) { return 2 * x; }
__device__ int squared(int x) { return x * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*const operations[])(int) = {twice, squared, negated};

__global__ void function_pointers(int* out) {
  out[threadIdx.x] = operations[threadIdx.x % 3](threadIdx.x);
}

struct Figure {
  __device__ virtual int area() const = 0;
};
struct Square : Figure {
  __device__ explicit Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
  int side;
};
struct Strip : Figure {
  __device__ explicit Strip(int length) : length(length) {}
  __device__ int area() const override { return length; }
  int length;
};

__global__ void virtual_calls(int* out) {
  const Square square(threadIdx.x);
  const Strip strip(threadIdx.x);
  const Figure* figure = threadIdx.x % 2 ? (const Figure*)&square : &strip;
  out[threadIdx.x] = figure->area();
}

__global__ void collatz(int* out) {
  unsigned long long n = threadIdx.x + 1;
  int steps = 0;
again:
  assert(n > 0);
  if (n == 1) goto done;
  n = n % 2 ? 3 * n + 1 : n / 2;
  ++steps;
  goto again;
done:
  out[threadIdx.x] = steps;
}

// Blocks take different branches, each with barriers of its own.
__global__ void uniform_branches(int* data) {
  __shared__ int cells[50];
  int* mine = data + blockIdx.x * 50 + threadIdx.x;
  if (blockIdx.x % 2 == 0) {
    cells[threadIdx.x] = *mine;
    __syncthreads();
    *mine = cells[49 - threadIdx.x];
  } else {
    for (int turn = 0; turn < blockIdx.x; ++turn) {
      cells[threadIdx.x] = *mine;
      __syncthreads();
      *mine = cells[(threadIdx.x + 1) % 50];
      __syncthreads();
    }
  }
}

// One thread allocates for its block.
__global__ void heap(int* out) {
  __shared__ int* cells;
  if (threadIdx.x == 0) {
    cells = (int*)malloc(blockDim.x * sizeof(int));
    memset(cells, 0, blockDim.x * sizeof(int));
  }
  __syncthreads();
  cells[threadIdx.x] += 3 * threadIdx.x;
  __syncthreads();
  memcpy(&out[threadIdx.x], &cells[threadIdx.x ^ 1], sizeof(int));
  __syncthreads();
  if (threadIdx.x == 0) free(cells);
}

__global__ void clocks(int* out) {
  const long long start = clock64();
  const clock_t short_start = clock();
  __nanosleep(100);
  while (clock64() - start < 1000) continue;
  out[threadIdx.x] = clock() != short_start;
}

// Every thread applies each atomic once.
template <class T>
__device__ void contend(T* cells, T i) {
  atomicAdd(&cells[0], i);
  atomicMin(&cells[1], i + 5);
  atomicMax(&cells[2], i);
  atomicAnd(&cells[3], ~(T(1) << i % 8));
  atomicOr(&cells[4], T(1) << i % 20);
  atomicXor(&cells[5], i * i);
  atomicAdd_system(&cells[6], atomicExch_system(&cells[6 + 1], i));
}

__global__ void atomics(int* ints, unsigned long long* longs, unsigned* counters,
                        unsigned short* shorts, float* floats) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  contend<int>(ints, i);
  contend<unsigned long long>(longs, i);
  atomicInc(&counters[0], 16);
  atomicDec(&counters[1], 16);
  atomicSub(&counters[2], 3);
  for (unsigned short guess = 0, seen;
       (seen = atomicCAS(&shorts[i % 2], guess, guess + 1)) != guess;)
    guess = seen;
  atomicAdd(&floats[0], 0.5f);
  atomicExch(&floats[1], 2.5f);
}

__global__ void block_atomics(int* out) {
  __shared__ int cells[7];
  const int t = threadIdx.x;
  if (t < 7) cells[t] = 1000;
  __syncthreads();
  atomicSub_block(&cells[0], t);
  atomicMin_block(&cells[1], t - 9);
  atomicMax_block(&cells[2], t * t);
  atomicAnd_block(&cells[3], ~t);
  atomicOr_block(&cells[4], t);
  atomicXor_block(&cells[5], t + 1);
  atomicCAS_block(&cells[6], 1000, 4);
  __threadfence_block();
  __syncthreads();
  if (t < 7) out[t] = cells[t];
}
