// What a Runtime, a Module or a Function holds. It is no part of the API.
#pragma once

#include <memory>
#include <utility>

namespace jitrun::detail {

/// A shared pointer that a move leaves as it was, so that no object is ever empty.
template <class T>
struct Handle : std::shared_ptr<T> {
  explicit Handle(std::shared_ptr<T> pointer) noexcept : std::shared_ptr<T>(std::move(pointer)) {}
  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = default;
};

}  // namespace jitrun::detail
