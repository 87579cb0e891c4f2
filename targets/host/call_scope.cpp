#include "targets/host/call_scope.h"

#include <algorithm>

#include "runtime/access.h"
#include "runtime/arrays/layout.h"
#include "runtime/support/text.h"

namespace jitrun::host {
namespace {

// A pointer may reach all of any argument that it points into, or just past.
std::optional<ByteRange> reach_of(const abi::Footprint& array) {
  if (array.rank >= 0) return byte_range(array);
  const Invocation* call = CallScope::current().invocation;
  const auto address = reinterpret_cast<std::uintptr_t>(array.data);
  std::optional<ByteRange> reach;
  for (std::size_t k = 0; call != nullptr && k < call->args.size(); ++k) {
    const ByteRange whole = array_range(call->args[k], call->slots[k]).value_or(ByteRange{});
    if (address < whole.begin || address > whole.end) continue;
    reach = {std::min(reach.value_or(whole).begin, whole.begin),
             std::max(reach.value_or(whole).end, whole.end)};
  }
  return reach;
}

}  // namespace

std::optional<ByteRange> array_range(const Arg& arg, const abi::Slot& slot) {
  if (Access::kind(arg) != Access::ArgKind::array) return std::nullopt;
  const View& view = Access::view(arg);
  return byte_range({slot.data, view.type().size, view.rank(), slot.shape, slot.strides});
}

void CallState::cancel() const { raise<Cancelled>("{}: stopped on request", entry.name); }

void throw_kernel_error(std::string_view entry, const char* message, const char* file, int line) {
  if (line == 0) raise<KernelError>("{}: {}", entry, message);
  raise<KernelError>("{}: {}:{}: {}", entry, file, line, message);
}

void fail(const char* message, const char* file, int line) {
  const CallState& call = CallScope::current();
  const std::string text = message + (call.position != nullptr ? call.position() : "");
  throw_kernel_error(call.entry.name, text.c_str(), file, line);
}

abi::Overlap compare(const abi::Footprint* a, const abi::Footprint* b) {
  if (a->rank >= 0 && b->rank >= 0) return overlap(*a, *b);
  if (a->rank == b->rank && a->data == b->data && a->element_size == b->element_size) {
    return abi::Overlap::identical;
  }
  const auto first = reach_of(*a);
  const auto second = reach_of(*b);
  return first && second && !first->meets(*second) ? abi::Overlap::none : abi::Overlap::partial;
}

abi::Reach reach(const void* pointer) {
  const auto whole = reach_of({.data = pointer, .rank = -1});
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (!whole) return {};
  return {static_cast<long>(address - whole->begin), static_cast<long>(whole->end - address)};
}

}  // namespace jitrun::host
