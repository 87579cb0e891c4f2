// A whole CUDA program, as people write them. Its kernels must run without its host code.
#include <cuda_runtime.h>
#include <cufft.h>
#include <sys/time.h>
#include <thrust/device_vector.h>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

using namespace std;
using namespace std::chrono;
using std::cout;

#define CHECK(call)                                        \
  do {                                                     \
    cudaError_t status = (call);                           \
    if (status != cudaSuccess) {                           \
      fprintf(stderr, "%s\n", cudaGetErrorString(status)); \
      exit(1);                                             \
    }                                                      \
  } while (0)
#define HD __host__ __device__

enum { block_size = 128 };
__managed__ cufftComplex shared_with_host;
int* value = new int[4];  // Not the member of that name.
static vector<float> x(100);
const string title = "scale and sum";

struct Timer {
  steady_clock::time_point start = steady_clock::now();
  ~Timer() { cout << duration<double>(steady_clock::now() - start).count() << endl; }
};

struct Factor {
  float value;
  HD explicit Factor(float by) { this->value = by; }
  HD float operator()(float v) const { return v * this->value; }
  void print() const { cout << value; }
  string describe() const;
};

string Factor::describe() const { return to_string(value); }
ostream& operator<<(ostream& out, const Factor& f) { return out << f.value; }

// The kernel below has a local of this name.
float partial(const vector<float>& values) { return values.empty() ? 0 : values[0]; }

// And one of this name.
double distance() {
  timeval now;
  return ::clock_getres(0, nullptr) + sizeof now;
}

template <class T>
T* upload(const vector<T>& values) {
  T* device = nullptr;
  CHECK(cudaMalloc(&device, values.size() * sizeof(T)));
  return device;
}

__global__ void scale(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = Factor(2)(x[i]);
}

#if __CUDA_ARCH__ >= 300
__device__ float warp_sum(float v) {
#else
__device__ float warp_sum(volatile float v) {
#endif
  for (int distance = 16; distance > 0; distance /= 2) v += __shfl_down_sync(~0U, v, distance);
  return v;
}

__global__ void __launch_bounds__(block_size) total(const float* x, float* sum, int n) {
  const float partial = warp_sum(threadIdx.x < n ? x[threadIdx.x] : 0);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, partial);
}

void launch(float* device, int n) {
  scale<<<(n + block_size - 1) / block_size, block_size>>>(device, n);
}

int main() {
  const Timer timer;
  float* device = upload(x);
  launch(device, 100);
  thrust::device_vector<float> sum(1);
  total<<<1, block_size>>>(device, thrust::raw_pointer_cast(sum.data()), 100);
  CHECK(cudaDeviceSynchronize());
  cout << title << ": " << sum[0] << partial(x) << Factor(2) << "\n";
}
