// Which bytes a view reaches, and copies between layouts.
#pragma once

#include <jitrun/view.hpp>

#include <string>

#include "runtime/contract/abi.h"

namespace jitrun {

/// The addresses from an array's lowest byte to just past its highest.
struct ByteRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  std::size_t size() const { return end - begin; }
  bool meets(const ByteRange& other) const { return begin < other.end && other.begin < end; }
};

inline abi::Footprint footprint(const View& view) {
  return {view.data(), view.type().size, view.rank(), view.shape().begin(), view.strides().begin()};
}

inline ByteRange byte_range(const abi::Footprint& array) {
  const auto first = reinterpret_cast<std::uintptr_t>(array.data);
  ByteRange range{first, first + array.element_size};
  for (int k = 0; k < array.rank; ++k) {
    if (array.shape[k] == 0) return {};
    (array.strides[k] < 0 ? range.begin : range.end) += (array.shape[k] - 1) * array.strides[k];
  }
  return range;
}
inline ByteRange byte_range(const View& view) { return byte_range(footprint(view)); }

/// Errs towards `partial`, but sees that interleaved arrays and blocks of one matrix are apart.
abi::Overlap overlap(const abi::Footprint& a, const abi::Footprint& b);
/// Whether two indices may name one byte.
bool overlaps_itself(const View& view);

inline bool has_unit_stride(const View& view) {
  const int last = view.rank() - 1;
  return last < 0 || view.strides()[last] == view.type().size || view.shape()[last] <= 1;
}
/// In C order with no gaps.
bool is_contiguous(const View& view);
/// With no gaps, in any order of axes.
bool is_dense(const View& view);

inline std::size_t byte_size(const View& view) { return view.size() * view.type().size; }

/// Copies the elements numbered [first, last) in C order to consecutive memory, or from it.
void gather(const View& source, std::int64_t first, std::int64_t last, std::byte* packed);
void scatter(const std::byte* packed, const View& destination, std::int64_t first,
             std::int64_t last);

/// "float64[3, 4]".
std::string describe(const View& view);

}  // namespace jitrun
