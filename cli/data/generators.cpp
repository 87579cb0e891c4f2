#include "cli/data/generators.h"

#include <algorithm>
#include <limits>

#include "cli/data/guarded.h"

namespace jitrun::cli {
namespace {

// SplitMix64: each element is a function of its position, so no state is kept.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Only as many bits as T holds, so that rounding cannot reach 1.
template <class T>
T uniform(std::uint64_t stream, std::uint64_t position) {
  if constexpr (Complex<T>) {
    using Real = T::value_type;
    return {uniform<Real>(stream, position), uniform<Real>(~stream, position)};
  } else {
    constexpr int digits = sizeof(T) == 8 ? 53 : sizeof(T) == 4 ? 24 : 11;
    const std::uint64_t bits = scramble(stream + ((position + 1) * 0x9e3779b97f4a7c15));
    return static_cast<T>(static_cast<double>(bits >> (64 - digits)) /
                          static_cast<double>(1ULL << digits));
  }
}

template <class T>
T from_count(std::size_t count) {
  if constexpr (Complex<T>) {
    return T(static_cast<T::value_type>(count));
  } else {
    return static_cast<T>(count);
  }
}

template <class T>
void fill(std::span<T> values, std::string_view kind, std::uint64_t stream) {
  if (kind == "arange") {
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = from_count<T>(k);
  } else if (kind != "rand") {
    // Zeros too, or the kernel's time would include that of mapping the pages.
    std::ranges::fill(values, from_count<T>(kind == "ones" ? 1 : 0));
  } else if constexpr (!std::is_integral_v<T>) {
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = uniform<T>(stream, k);
  }
}

bool can_count_to(DType dtype, std::uint64_t last) {
  return with_type(dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return last <= static_cast<std::uint64_t>(std::numeric_limits<T>::max());
    } else {
      return true;
    }
  });
}

}  // namespace

Words generator_names() { return {"zeros", "ones", "arange", "rand"}; }

Array generate(std::string_view kind, DType dtype, const Dims& shape, std::string_view label,
               std::uint64_t seed) {
  if (kind == "rand" && is_integer(dtype)) {
    refuse("rand is uniform in [0, 1), which {} cannot hold", name(dtype));
  }
  Array array = guarded_array(dtype, shape);
  if (kind == "arange" && array.size() != 0 && !can_count_to(dtype, array.size() - 1)) {
    refuse("{} does not fit in {}", array.size() - 1, name(dtype));
  }
  std::uint64_t stream = scramble(seed);
  for (const char c : label) stream = scramble(stream + static_cast<unsigned char>(c));
  with_type(dtype, [&]<class T>(T) { fill(elements<T>(array), kind, stream); });
  return array;
}

}  // namespace jitrun::cli
