// jitrun::array: an ndarray that owns its elements.
#pragma once

#include <jitrun/views.h>

namespace jitrun::detail {
struct Owners;
}

namespace jitrun::views {

/// Its copies share the elements, which are freed with the last. Code on a GPU only ever has copies
/// that the host's outlive, so there it counts nothing.
template <class T, int N>
class owning_array : public ndarray<T, N> {
 public:
  owning_array() = default;

#ifndef __CUDACC_RTC__
  JITRUN_INLINE owning_array(const owning_array& other) noexcept
      : ndarray<T, N>(other), buffer_(other.buffer_) {
    if (buffer_ != nullptr) __atomic_add_fetch(&buffer_->references, 1, __ATOMIC_RELAXED);
  }
  JITRUN_INLINE owning_array(owning_array&& other) noexcept
      : ndarray<T, N>(other), buffer_(other.buffer_) {
    other.buffer_ = nullptr;
    static_cast<ndarray<T, N>&>(other) = {};
  }
  JITRUN_INLINE owning_array& operator=(const owning_array& other) & noexcept {
    return *this = owning_array(other);
  }
  JITRUN_INLINE owning_array& operator=(owning_array&& other) & noexcept {
    owning_array taken(static_cast<owning_array&&>(other));
    static_cast<ndarray<T, N>&>(*this) = taken;
    std::swap(buffer_, taken.buffer_);
    return *this;
  }
  JITRUN_INLINE ~owning_array() {
    if (buffer_ != nullptr && __atomic_sub_fetch(&buffer_->references, 1, __ATOMIC_ACQ_REL) == 0)
      jitrun_services->release(buffer_);
  }
#endif

 private:
  friend struct detail::Owners;

  abi::Buffer* buffer_ = nullptr;
};

}  // namespace jitrun::views

namespace jitrun {

template <class T, int N = 1>
using array = views::owning_array<T, N>;

namespace detail {

struct Owners {
  template <class T, int N>
  JITRUN_INLINE static array<T, N> own(ndarray<T, N> view, abi::Buffer* buffer) {
    array<T, N> made;
    static_cast<ndarray<T, N>&>(made) = view;
    made.buffer_ = buffer;
    return made;
  }
  template <class T, int N>
  JITRUN_INLINE static abi::Buffer* retain(const array<T, N>& owner) {
#ifndef __CUDACC_RTC__
    if (owner.buffer_ != nullptr)
      __atomic_add_fetch(&owner.buffer_->references, 1, __ATOMIC_RELAXED);
#endif
    return owner.buffer_;
  }
};

/// A view as an array, which keeps alive what its `owner`, if it has one, does.
template <class T, int N, class... Owner>
JITRUN_INLINE array<T, N> shared(const ndarray<const T, N>& view, const Owner&... owner) {
  using Writable = ndarray<T, N>;
  return Owners::own(__builtin_bit_cast(Writable, view), (nullptr, ..., Owners::retain(owner)));
}

/// A parallel loop's body gets an array that counts no reference.
template <class T, int N>
struct Distinct<views::owning_array<T, N>> : Distinct<ndarray<T, N>> {
  JITRUN_INLINE array<T, N> bind(T* data) const {
    return Owners::own(Distinct<ndarray<T, N>>::bind(data), nullptr);
  }
  JITRUN_INLINE array<T, N> original() const { return Owners::own(this->view, nullptr); }
};

// The loop analysis does not look into this namespace. It takes a function here to read the views
// that it is given, to write those whose elements are not const, and to return a new array if any.
namespace opaque {

template <class T, int N>
JITRUN_INLINE array<T, N> allocate(const int64_t (&shape)[N], Caller caller) {
  static_assert(
      __is_trivially_copyable(T) && alignof(T) <= abi::buffer_alignment && !is_same<T, const T>,
      "an array's elements are numbers, or trivially copyable structs");
  const int64_t count = count_elements<T>(shape);
  if (count < 0) fail_with(caller, "no array has the shape ", shape);
#ifdef __CUDACC_RTC__
  fail_with(caller, "a loop on the GPU cannot make an array");
#else
  const int64_t bytes = count * sizeof(T);
  abi::Buffer* const buffer = jitrun_services->allocate(bytes);
  if (buffer == nullptr) {
    fail_with(caller, "no memory is left for an array of the shape ", shape, ", which takes ",
              bytes, " bytes");
  }
  return Owners::own(Views::packed<T>(static_cast<T*>(buffer->data), shape), buffer);
#endif
}

}  // namespace opaque
}  // namespace detail

/// Its elements have no values yet.
template <class T, detail::Integer... Rest>
JITRUN_INLINE array<T, 1 + sizeof...(Rest)> empty(detail::Extent first, Rest... rest) {
  const int64_t shape[] = {first.value, static_cast<int64_t>(rest)...};
  return detail::opaque::allocate<T>(shape, first.caller);
}

}  // namespace jitrun
