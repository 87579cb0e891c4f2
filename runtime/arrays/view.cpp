#include <jitrun/view.hpp>

#include <algorithm>

#include "runtime/arrays/layout.h"
#include "runtime/support/text.h"

namespace jitrun {

View::View(void* data, ElementType type, const Dims& shape, const Dims& strides)
    : data_(data), type_(type), shape_(shape), strides_(strides.size() == 0 ? shape : strides) {
  if (type.size == 0 || !std::has_single_bit(type.alignment)) {
    throw ArgumentError("an element type needs a size, and an alignment that is a power of two");
  }
  if (strides_.size() != shape.size()) {
    raise<ArgumentError>("a view of shape [{}] needs {} strides, but has [{}]", join(shape),
                         shape.size(), join(strides));
  }
  // Bounding both sums here spares every later size computation its own overflow check.
  std::int64_t packed = type.size;
  std::int64_t reach = type.size;
  for (int k = rank() - 1; k >= 0; --k) {
    if (shape[k] < 0) raise<ArgumentError>("the shape [{}] has a negative extent", join(shape));
    if (strides.size() == 0) strides_[k] = packed;
    const std::int64_t extent = std::max<std::int64_t>(shape[k], 1);
    std::int64_t step = 0;
    if (__builtin_mul_overflow(packed, extent, &packed) ||
        __builtin_mul_overflow(strides_[k], strides_[k] < 0 ? 1 - extent : extent - 1, &step) ||
        __builtin_add_overflow(reach, step, &reach)) {
      raise<ArgumentError>("an array of {} is too large to address", describe(*this));
    }
  }
  if (data == nullptr && size() != 0) {
    raise<ArgumentError>("a view of {} has a null pointer", describe(*this));
  }
}

}  // namespace jitrun
