// One argument of a call.
#pragma once

#include <jitrun/array.hpp>

#include <cstring>
#include <memory>
#include <vector>

namespace jitrun {

/// Holds a scalar or a struct by value, borrows a View or a container, and shares an Array.
class Arg {
 public:
  Arg(const View& view) noexcept : kind_(Kind::array), view_(view) {}
  Arg(const Array& array) noexcept
      : kind_(Kind::array), view_(array.view_), owner_(array.memory_) {}
  /// For a pointer parameter that the kernel can do without.
  Arg(std::nullptr_t) noexcept : kind_(Kind::null) {}

  template <Container Range>
    requires std::ranges::borrowed_range<Range>
  Arg(Range&& range) noexcept : kind_(Kind::array), view_(range) {}

  /// A temporary container is kept, so that a stored argument list cannot dangle.
  template <Container Range>
    requires(!std::ranges::borrowed_range<Range>)
  Arg(Range&& range) : kind_(Kind::array) {
    auto kept = std::make_shared<Range>(std::forward<Range>(range));
    view_ = View(*kept);
    owner_ = std::move(kept);
  }

  template <Element T>
    requires(!Container<T>)
  Arg(const T& value) : Arg(&value, ElementType::of<T>()) {
    is_weak_ = true;
  }

  /// A scalar or a struct typed at run time, copied from `value`. As a NumPy scalar does, it
  /// counts as an array would towards the common type of a vectorize function's arguments.
  Arg(const void* value, ElementType type) : kind_(Kind::value), type_(type) {
    if (type.size <= sizeof small_) {
      std::memcpy(small_, value, type.size);
    } else {
      const std::shared_ptr<std::byte[]> large(new std::byte[type.size]);
      std::memcpy(large.get(), value, type.size);
      owner_ = large;
    }
  }

 private:
  friend struct Access;
  friend Arg record(std::vector<Arg> members);
  enum class Kind : std::uint8_t { value, array, null, record };

  Arg(Kind kind, std::shared_ptr<const void> owner) : kind_(kind), owner_(std::move(owner)) {}

  Kind kind_;
  bool is_weak_ = false;
  ElementType type_;
  View view_;
  std::shared_ptr<const void> owner_;
  std::byte small_[128];
};

/// For a parameter that is a struct, pair or tuple with ndarrays in it: its members, in order.
inline Arg record(std::vector<Arg> members) {
  return {Arg::Kind::record, std::make_shared<std::vector<Arg>>(std::move(members))};
}
template <class... Members>
  requires(std::constructible_from<Arg, Members> && ...)
Arg record(Members&&... members) {
  return record(std::vector<Arg>{Arg(std::forward<Members>(members))...});
}

}  // namespace jitrun
