// What a call's arguments are, as far as that can decide which code serves them.
#pragma once

#include "python/binding/arguments.h"

namespace jitrun::python {

/// Its members fill one word, so that calls are quick to compare.
struct ArgumentKind {
  static constexpr std::int8_t scalar = -1, none = -2;

  DType dtype = DType::record;
  std::int8_t rank = scalar;
  std::uint16_t unit_axes = 0;  ///< Bit k is set if extent k is 1.
  bool read_only = false;
  bool negative = false;
  bool on_device = false;
  bool unused = false;

  friend bool operator==(ArgumentKind a, ArgumentKind b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  }
};

struct Description {
  explicit Description(std::pmr::memory_resource* memory) : kinds(memory), dtypes(memory) {}

  /// Describes the tuple `args`, and converts them into `arguments` on the way. An ArgumentError
  /// from here has a text that continues "the argument is ...", and `kinds` then stops before it.
  void read(nb::handle args, Arguments& arguments);

  bool operator==(const Description& other) const;

  std::pmr::vector<ArgumentKind> kinds;
  std::pmr::vector<nb::object> dtypes;  ///< Of the structs, which are compared by identity.
  bool may_overlap = false;
};

/// Python's `describe(*args)`.
nb::tuple describe(const nb::args& args);

}  // namespace jitrun::python
