// All that selects a specialisation for a call, in a few words that are quick to make and compare.
#pragma once

#include <bitset>

#include "runtime/access.h"
#include "runtime/support/limits.h"

namespace jitrun {

using ArgumentSet = std::bitset<limits::arguments>;

/// Which arguments matter to a function beyond their types.
struct KeyRecipe {
  bool layouts = false;   ///< Strides and overlap are compiled in.
  bool weakness = false;  ///< Weak scalars bind otherwise than the rest.
  ArgumentSet writable{};
  ArgumentSet specialized{};
};

class CallKey {
 public:
  /// Throws ArgumentError for too many arguments.
  CallKey(std::span<const Arg> args, const KeyRecipe& recipe);

  std::span<const std::uint64_t> words() const { return {words_, size_}; }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(words_), words().size_bytes()};
  }
  bool unit_stride() const { return unit_stride_; }
  /// Whether argument `k` shares memory with another, and one of the two is writable.
  bool overlaps(std::size_t k) const;

 private:
  void mark_overlaps(std::span<const Arg> args, const ArgumentSet& writable);

  std::size_t size_ = 0;
  bool unit_stride_ = true;
  std::uint64_t words_[2 * limits::arguments];  // Each argument's type, then any values.
};

}  // namespace jitrun
