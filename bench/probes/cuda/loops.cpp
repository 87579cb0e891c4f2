// Times `jit` loops on the GPU, by the host's clock, until their results are ready.
#include <jitrun/jitrun.hpp>

#include "bench/probes/cuda/bare.h"
#include "bench/probes/cuda/probes.h"
#include "bench/probes/increment.h"

namespace bench {
namespace {

using jitrun::Array;
using jitrun::Place;

constexpr std::size_t array_bytes = std::size_t{2} << 30;  // Far beyond any cache.
constexpr int rounds = 11;
constexpr int batch = 10;

jitrun::Function on_gpu(std::string_view source) {
  return jitrun::jit(source, {{"target", "cuda"}});
}

// Reads the array through the driver, so that jitrun does not vouch for itself.
template <class T>
void require_incremented_on_gpu(const Array& array, int times) {
  constexpr std::size_t piece_bytes = std::size_t{16} << 20;
  std::vector<T> piece(piece_bytes / sizeof(T));
  for (std::size_t offset = 0; offset < array_bytes; offset += piece_bytes) {
    bare::check(cuMemcpyDtoH(piece.data(), bare::address(array.data()) + offset, piece_bytes));
    require_incremented(piece, times);
  }
}

template <class T>
Samples increment_bandwidth_of(std::string_view source, const jitrun::Dims& shape) {
  bare::enter_context();
  const jitrun::Function increment = on_gpu(source);
  const auto type = jitrun::ElementType::of<T>();
  const Array a = Array::zeros(type, shape, Place::device);
  const Array b = Array::zeros(type, a.shape(), Place::device);

  // Either side reads each byte once and writes it once.
  const auto bandwidth = [](auto queue) {
    return 2.0 * array_bytes * batch / seconds([&] {
             for (int k = 0; k < batch; ++k) queue();
             bare::check(cuCtxSynchronize());
           });
  };
  int calls = 0;
  const auto add_one = [&] {
    increment(a);
    ++calls;
  };
  const auto copy = [&] {
    bare::check(
        cuMemcpyDtoDAsync(bare::address(b.data()), bare::address(a.data()), array_bytes, nullptr));
  };
  Samples samples = interleave(rounds, {{"jitrun", [&] { return bandwidth(add_one); }},
                                        {"copy", [&] { return bandwidth(copy); }}});
  // The copy came last, so this checks both sides.
  require_incremented_on_gpu<T>(b, calls);
  return samples;
}

}  // namespace

Samples increment_bandwidth(Arguments arguments) {
  const std::string type = arguments.size() == 1 ? arguments[0] : "";
  require(type == "float32" || type == "float64", "the argument is float32 or float64");
  return type == "float32" ? increment_bandwidth_of<float>(increment_source, {array_bytes / 4})
                           : increment_bandwidth_of<double>(increment_source, {array_bytes / 8});
}

Samples nest_bandwidth(Arguments) {
  constexpr std::string_view source = R"(
    void increment(ndarray<float, 2> a) {
      for (int64_t i = 0; i < a.shape(0); ++i)
        for (int64_t j = 0; j < a.shape(1); ++j) a(i, j) += 1;
    })";
  constexpr std::size_t width = 1 << 14;
  return increment_bandwidth_of<float>(source, {array_bytes / sizeof(float) / width, width});
}

Samples sum_bandwidth(Arguments) {
  const jitrun::Function fill = on_gpu(R"(
    void fill(ndarray<double> a) {
      for (auto i : prange(a.size())) a[i] = i % 8;
    })");
  const jitrun::Function sum = on_gpu(R"(
    double sum(ndarray<const double> a) {
      double total = 0;
      for (auto i : prange(a.size())) total += a[i];
      return total;
    })");
  constexpr std::size_t count = array_bytes / sizeof(double);
  const Array a = Array::empty(jitrun::DType::float64, {count}, Place::device);
  fill(a).wait();

  // Small integers add up exactly, in any order.
  const auto sum_once = [&] { require(sum(a).value<double>() == 3.5 * count, "the sum is right"); };
  return interleave(rounds,
                    {{"bandwidth", [&] { return array_bytes / seconds(sum_once, batch); }}});
}

Samples host_loop(Arguments) {
  const jitrun::Function increment = on_gpu(increment_source);
  std::vector<double> a(10'000'000);
  int calls = 0;
  const auto time_batch = [&] {
    calls += batch;
    return seconds([&] { increment(a); }, batch);
  };
  Samples samples = interleave(rounds, {{"time", time_batch}});
  require_incremented(a, calls);
  return samples;
}

}  // namespace bench
