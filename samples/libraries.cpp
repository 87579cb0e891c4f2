// Mixes jitrun's kernels with cuFFT and cuBLAS, on one stream and with no copy between them.
//
// It finds how loud a signal is in each band of frequencies:
//
//   taper (a jit loop) -> cuFFT -> power (a __global__ kernel) -> cuBLAS -> decibels (a jit loop)
//
// Memory is shared both ways: NVIDIA's libraries take an Array's data(), and jitrun takes
// cudaMalloc's memory as a View::device.
#include <jitrun/jitrun.hpp>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cmath>
#include <complex>
#include <iostream>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include "no_gpu.h"

namespace {

constexpr int length = 1024;
constexpr int bins = (length / 2) + 1;
constexpr int bands = 8;
constexpr double turn = 2 * std::numbers::pi;

constexpr const char* taper_source = R"(
  #include <numbers>
  void taper(ndarray<double> signal) {
    const double step = 2 * std::numbers::pi / signal.size();
    for (auto i : prange(signal.size())) signal[i] *= 0.5 - 0.5 * cos(step * i);
  })";

constexpr const char* power_source = R"(
  #include <complex>
  __global__ void power(int n, const std::complex<double>* spectrum, double* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = std::norm(spectrum[i]);
  })";

constexpr const char* decibels_source = R"(
  void decibels(ndarray<double> levels) {
    for (auto i : prange(levels.size())) levels[i] = 10 * log10(levels[i]);
  })";

// The runtime, cuFFT and cuBLAS each have a status type of their own, in which 0 is success.
template <class Status>
void check(Status status, const std::string& action) {
  if (status == Status{}) return;
  throw std::runtime_error(action + " failed with status " + std::to_string(status));
}

template <class Handle, class Release>
auto owner(Handle* handle, Release release) {
  return std::unique_ptr<Handle, Release>(handle, release);
}

// A chirp, which passes through every band, growing louder.
std::vector<double> make_signal() {
  std::vector<double> signal(length);
  for (int i = 0; i < length; ++i) signal[i] = (1.0 + i) * std::sin(turn * i * i / (4 * length));
  return signal;
}

// Row b holds the share that each frequency has in band b.
std::vector<double> make_weights() {
  std::vector<double> weights(std::size_t{bands} * bins);
  for (int bin = 0; bin < bins; ++bin) weights[(bin * bands / bins * bins) + bin] = 1;
  return weights;
}

std::vector<double> levels_on_gpu(const std::vector<double>& host_signal,
                                  const std::vector<double>& host_weights) {
  using jitrun::Array;
  using jitrun::DType;
  using jitrun::Place;

  const jitrun::Options cuda{{"target", "cuda"}};
  const jitrun::Function taper = jitrun::jit(taper_source, cuda);
  const jitrun::Function power = jitrun::jit(power_source, cuda);
  const jitrun::Function decibels = jitrun::jit(decibels_source, cuda);

  // This stream does not wait for the default one, so work that strayed there would be a race.
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  const auto stream_owner = owner(stream, cudaStreamDestroy);

  cufftHandle fft = 0;
  check(cufftPlan1d(&fft, length, CUFFT_D2Z, 1), "planning the FFT");
  const auto fft_owner = owner(&fft, [](const cufftHandle* plan) { cufftDestroy(*plan); });
  check(cufftSetStream(fft, stream), "setting cuFFT's stream");

  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas), "starting cuBLAS");
  const auto blas_owner = owner(blas, cublasDestroy);
  check(cublasSetStream(blas, stream), "setting cuBLAS's stream");

  void* memory = nullptr;
  check(cudaMalloc(&memory, bins * sizeof(double)), "allocating");
  const auto powers = owner(static_cast<double*>(memory), cudaFree);

  const Array signal = jitrun::to_device(host_signal);
  const Array weights = jitrun::to_device(host_weights);
  const Array spectrum = Array::empty(DType::complex128, {bins}, Place::device);
  const Array levels = Array::empty(DType::float64, {bands}, Place::device);
  const auto doubles = [](const Array& array) { return static_cast<double*>(array.data()); };

  // All five steps are only queued. The stream keeps them in order.
  const jitrun::Result tapered = taper.call(std::vector<jitrun::Arg>{signal}, {.stream = stream});
  check(cufftExecD2Z(fft, doubles(signal), static_cast<cufftDoubleComplex*>(spectrum.data())),
        "the FFT");
  const jitrun::Result squared = power.launch({.stream = stream, .n = bins}, bins, spectrum,
                                              jitrun::View::device(powers.get(), {bins}));
  // cuBLAS reads column by column, so to it our matrix is transposed.
  const double one = 1;
  const double zero = 0;
  check(cublasDgemv(blas, CUBLAS_OP_T, bins, bands, &one, doubles(weights), bins, powers.get(), 1,
                    &zero, doubles(levels), 1),
        "the matrix product");
  const jitrun::Result scaled = decibels.call(std::vector<jitrun::Arg>{levels}, {.stream = stream});
  scaled.wait();

  for (const jitrun::Result& step : {tapered, squared, scaled}) {
    if (step.report().bytes_moved != 0) throw std::runtime_error("a kernel's arrays were copied");
  }
  std::cout << "Ran on " << scaled.report().device << ", and moved 0 bytes between the steps.\n";

  std::vector<double> result(bands);
  levels.copy_to(result);
  return result;
}

// The same, straight from the definition of the Fourier transform.
std::vector<double> levels_on_cpu(const std::vector<double>& signal,
                                  const std::vector<double>& weights) {
  std::vector<double> levels(bands);
  for (int bin = 0; bin < bins; ++bin) {
    std::complex<double> amplitude;
    for (int i = 0; i < length; ++i) {
      const double tapered = signal[i] * (0.5 - (0.5 * std::cos(turn * i / length)));
      amplitude += tapered * std::polar(1.0, -turn * bin * i / length);
    }
    for (int band = 0; band < bands; ++band) {
      levels[band] += weights[(band * bins) + bin] * std::norm(amplitude);
    }
  }
  for (double& level : levels) level = 10 * std::log10(level);
  return levels;
}

}  // namespace

int main() try {
  if (!jitrun::available(jitrun::Target::cuda)) {
    std::cerr << "This sample needs an NVIDIA GPU, its driver and NVRTC.\n";
    return status_without_gpu();
  }
  const std::vector<double> signal = make_signal();
  const std::vector<double> weights = make_weights();
  const std::vector<double> levels = levels_on_gpu(signal, weights);
  const std::vector<double> expected = levels_on_cpu(signal, weights);

  bool all_right = true;
  for (int band = 0; band < bands; ++band) {
    std::cout << "band " << band << ": " << levels[band] << " dB (CPU: " << expected[band] << ")\n";
    all_right &= std::abs(levels[band] - expected[band]) < 1e-6;
  }
  if (!all_right) std::cerr << "The GPU and the CPU disagree.\n";
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
