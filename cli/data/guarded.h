// Arrays that end at an unmapped page, so that a kernel that runs off one faults at once:
//
//   | unmapped | margin, elements | unmapped |
//
// The margin is the rest of the first page. It holds a pattern, which shows a write afterwards.
#pragma once

#include "cli/data/elements.h"

namespace jitrun::cli {

enum class Order : std::uint8_t { c, fortran };

/// Zeros, in pages that are not yet touched. Throws ArgumentError if there is no room.
Array guarded_array(DType dtype, const Dims& shape, Order order = Order::c);

/// The array itself if it is in C order, and otherwise a guarded copy that is.
Array in_c_order(const Array& array);

/// Moves a guarded array's elements down to a multiple of `alignment`, if they are not at one.
/// That leaves a margin after them too.
Array realigned(const Array& array, std::size_t alignment);

/// Whether `address` is in the margins or the unmapped pages of a guarded array.
bool is_beside(const Array& array, const std::byte* address);
/// The changed byte of the margins that is nearest to the elements, or null.
const std::byte* find_damaged_margin(const Array& array);

}  // namespace jitrun::cli
