#include "runtime/dispatch/frame.h"

#include "runtime/arrays/layout.h"
#include "runtime/arrays/types.h"
#include "runtime/contract/traits.h"
#include "runtime/dispatch/binding.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

bool is_aligned(const View& view) {
  auto bits = reinterpret_cast<std::uintptr_t>(view.data());
  for (int k = 0; k < view.rank(); ++k) {
    if (view.shape()[k] > 1) bits |= view.strides()[k];
  }
  return (bits & (view.type().alignment - 1U)) == 0;
}

}  // namespace

const char* fault_of(const View& view, const Parameter& parameter, Target target) {
  if (view.on_device() && !traits(target).is_device) {
    return "it is in GPU memory and the target is a CPU. Copy it to the host, or use "
           "target=\"cuda\".";
  }
  if (!is_aligned(view)) return "its address or strides are not aligned for that type.";
  if (view.rank() == 1 && has_unit_stride(view)) return nullptr;
  if (parameter.kind == Parameter::Kind::pointer && !is_contiguous(view)) {
    return "it is not contiguous in C order, as a pointer parameter needs. Pass a copy, or make "
           "the parameter an ndarray.";
  }
  if (!parameter.read_only && overlaps_itself(view)) {
    return "it is writable and its strides make it overlap itself. Pass a copy, or make the "
           "element type const.";
  }
  return nullptr;
}

Frame::Frame(const EntryPoint& entry, std::span<const Arg> args, Target target) {
  for (std::size_t k = 0; k < args.size(); ++k) {
    const Arg& arg = args[k];
    const Parameter& parameter = entry.signature[k];
    if (parameter.kind != Parameter::Kind::value) {
      const View& view = Access::view(arg);
      slots_[k] = {view.data(), view.shape().begin(), view.strides().begin()};
      if (const char* fault = fault_of(view, parameter, target)) {
        refuse_argument(entry.name, parameter, arg, fault);
      }
      continue;
    }
    const ElementType given = Access::type(arg);
    const ElementType wanted = parameter.element.value_or(given);
    if (wanted == given) {
      slots_[k].data = const_cast<void*>(Access::value(arg));
    } else if (convert(Access::value(arg), given, &converted_[k], wanted)) {
      slots_[k].data = &converted_[k];
    } else {
      refuse_argument(entry.name, parameter, arg,
                      fmt::format("the parameter is {}, which cannot hold that.", parameter.type));
    }
  }
}

}  // namespace jitrun
