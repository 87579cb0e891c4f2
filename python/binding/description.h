// What a call's arguments are, as far as that can decide which code serves them.
#pragma once

#include <algorithm>

#include "python/binding/argument_kind.h"
#include "python/binding/arguments.h"

namespace jitrun::python {

struct Description {
  explicit Description(std::pmr::memory_resource* memory) : kinds(memory), dtypes(memory) {}

  /// Describes `items`, and converts them into `arguments` on the way. An ArgumentError
  /// from here has a text that continues "the argument is ...", and `kinds` then stops before it.
  void read(Objects items, Arguments& arguments);

  bool operator==(const Description& other) const;

  std::pmr::vector<ArgumentKind> kinds;
  std::pmr::vector<nb::object> dtypes;  ///< Of the structs, which are compared by identity.
  bool may_overlap = false;
};

/// The same for the arguments of a PlainCall, which it observes.
template <std::size_t capacity>
class PlainDescription {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    kinds_[size_++] = std::bit_cast<std::uint64_t>(kind_of_argument(parts...));
    if constexpr ((std::same_as<Parts, View> && ...)) {
      const Reach& reach = reaches_[arrays_] = Reach(parts...);
      for (const Reach& other : std::span(reaches_, arrays_++)) may_overlap_ |= reach.meets(other);
    }
  }

  bool operator==(const Description& other) const {
    const auto word = [](ArgumentKind kind) { return std::bit_cast<std::uint64_t>(kind); };
    return std::ranges::equal(std::span(kinds_, size_), other.kinds, {}, {}, word) &&
           may_overlap_ == other.may_overlap;
  }

 private:
  std::uint64_t kinds_[capacity];  // As words, which need no initialising.
  Reach reaches_[capacity];
  std::size_t size_ = 0, arrays_ = 0;
  bool may_overlap_ = false;
};

/// Python's `describe(*args)`.
nb::tuple describe(const nb::args& args);

}  // namespace jitrun::python
