#include "runtime/arrays/returned.h"

#include <cstring>

#include "runtime/access.h"

namespace jitrun {
namespace {

template <class T>
T take(const std::byte*& cursor) {
  T value;
  std::memcpy(static_cast<void*>(&value), cursor, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  cursor += sizeof(T);                                         // NOLINT(bugprone-sizeof-expression)
  return value;
}

}  // namespace

void take_returned(const Invocation& invocation, const std::byte* bytes, const Adopt& adopt) {
  const Returned& returned = invocation.entry.returned;
  // The members of a jitrun::array are its data, its shape, its strides and its buffer.
  for (const Returned::ArrayMember& member : returned.arrays) {
    const std::byte* cursor = bytes + member.offset;
    void* const data = take<void*>(cursor);
    Dims shape;
    for (int k = 0; k < member.rank; ++k) shape.push_back(take<std::int64_t>(cursor));
    cursor += member.rank * sizeof(std::int64_t);
    auto* const buffer = take<abi::Buffer*>(cursor);
    Access::add_array(invocation.result, buffer != nullptr
                                             ? adopt(View(data, member.element, shape), buffer)
                                             : Array::empty(member.element, shape));
  }
  auto* const numbers = static_cast<std::byte*>(Access::storage(invocation.result));
  for (const auto& [from, to, size] : returned.numbers)
    std::memcpy(numbers + to, bytes + from, size);
}

}  // namespace jitrun
