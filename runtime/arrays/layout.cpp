#include "runtime/arrays/layout.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/arrays/types.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

struct Axis {
  std::int64_t stride;
  std::int64_t extent;
};

// The axes that hold more than one element, by growing size of stride.
class SortedAxes {
 public:
  explicit SortedAxes(const View& view) {
    for (int k = 0; k < view.rank(); ++k) {
      if (view.shape()[k] > 1) axes_[count_++] = {std::abs(view.strides()[k]), view.shape()[k]};
    }
    std::ranges::sort(axes_, axes_ + count_, {}, &Axis::stride);
  }
  std::span<const Axis> get() const { return {axes_, count_}; }

 private:
  Axis axes_[max_rank];
  std::size_t count_ = 0;
};

// Whether steps along `axes`, forwards or back, can bring `distance` to less than `size` bytes. At
// least one step must be taken, unless `has_moved`. The search is exact, but that it answers yes
// once its `effort` is spent.
bool can_come_back(std::span<const Axis> axes, std::int64_t distance, bool has_moved,
                   std::int64_t size, std::int64_t& effort) {
  if (axes.empty()) return has_moved && std::abs(distance) < size;
  const auto [stride, extent] = axes.back();
  if (stride == 0) return true;
  axes = axes.first(axes.size() - 1);
  std::int64_t reach = size - 1;  // Of the other axes.
  for (const Axis& axis : axes) reach += (axis.extent - 1) * axis.stride;
  const std::int64_t least = has_moved ? std::max(1 - extent, (-reach - distance) / stride) : 0;
  const std::int64_t most = std::min(extent - 1, (reach - distance) / stride);
  for (std::int64_t steps = least; steps <= most; ++steps) {
    --effort;
    if (effort < 0 ||
        can_come_back(axes, distance + (steps * stride), has_moved || steps != 0, size, effort)) {
      return true;
    }
  }
  return false;
}

// Taken modulo `period`, an array's bytes fall within this many after its lowest.
std::uintptr_t width_modulo(const abi::Footprint& array, long period) {
  long width = array.element_size;
  for (int k = 0; k < array.rank; ++k) {
    if (array.strides[k] % period != 0) width += (array.shape[k] - 1) * std::abs(array.strides[k]);
  }
  return width;
}

bool interleaved(const abi::Footprint& a, const abi::Footprint& b) {
  for (int k = 0; k < a.rank; ++k) {
    const long period = std::abs(a.strides[k]);
    if (period == 0) continue;
    const std::uintptr_t lead = byte_range(a).begin % period;
    const std::uintptr_t gap = (byte_range(b).begin + period - lead) % period;
    if (width_modulo(a, period) <= gap && width_modulo(b, period) <= period - gap) return true;
  }
  return false;
}

// Calls visit(address, bytes) for each run of consecutive bytes among elements [first, last).
template <class Visit>
void for_each_run(const View& view, std::int64_t first, std::int64_t last, Visit visit) {
  auto* const data = static_cast<std::byte*>(view.data());
  const std::int64_t size = view.type().size;
  if (first >= last) return;
  if (is_contiguous(view)) return visit(data + (first * size), (last - first) * size);
  const int inner = view.rank() - 1;
  while (first < last) {
    std::byte* address = data;
    std::int64_t rest = first;
    for (int k = inner; k >= 0; --k) {
      address += rest % view.shape()[k] * view.strides()[k];
      rest /= view.shape()[k];
    }
    const std::int64_t row = view.shape()[inner];
    const std::int64_t count = std::min(last - first, row - (first % row));
    if (view.strides()[inner] == size) {
      visit(address, count * size);
    } else {
      for (std::int64_t k = 0; k < count; ++k) visit(address + (k * view.strides()[inner]), size);
    }
    first += count;
  }
}

}  // namespace

abi::Overlap overlap(const abi::Footprint& a, const abi::Footprint& b) {
  if (!byte_range(a).meets(byte_range(b))) return abi::Overlap::none;
  if (a.data == b.data && a.element_size == b.element_size && a.rank == b.rank &&
      std::equal(a.strides, a.strides + a.rank, b.strides) &&
      std::equal(a.shape, a.shape + a.rank, b.shape)) {
    return abi::Overlap::identical;
  }
  return interleaved(a, b) || interleaved(b, a) ? abi::Overlap::none : abi::Overlap::partial;
}

bool overlaps_itself(const View& view) {
  if (view.size() == 0) return false;
  const SortedAxes axes(view);
  std::int64_t reach = view.type().size;
  for (const Axis& axis : axes.get()) {
    std::int64_t effort = 1 << 20;
    if (axis.stride < reach) return can_come_back(axes.get(), 0, false, view.type().size, effort);
    reach += (axis.extent - 1) * axis.stride;
  }
  return false;
}

bool is_contiguous(const View& view) {
  std::int64_t expected = view.type().size;
  for (int k = view.rank() - 1; k >= 0; --k) {
    if (view.shape()[k] != 1 && view.strides()[k] != expected) return view.size() == 0;
    expected *= view.shape()[k];
  }
  return true;
}

bool is_dense(const View& view) {
  return byte_range(view).size() == byte_size(view) && !overlaps_itself(view);
}

void gather(const View& source, std::int64_t first, std::int64_t last, std::byte* packed) {
  for_each_run(source, first, last, [&](const std::byte* run, std::size_t bytes) {
    std::memcpy(packed, run, bytes);
    packed += bytes;
  });
}

void scatter(const std::byte* packed, const View& destination, std::int64_t first,
             std::int64_t last) {
  for_each_run(destination, first, last, [&](std::byte* run, std::size_t bytes) {
    std::memcpy(run, packed, bytes);
    packed += bytes;
  });
}

std::string describe(const View& view) {
  return fmt::format("{}[{}]", describe(view.type()), join(view.shape()));
}

}  // namespace jitrun
