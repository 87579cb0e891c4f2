#include "targets/cuda/run/cubin.h"

#include <set>

#include "runtime/support/text.h"
#include "targets/native/run/call_scope.h"

namespace jitrun::cuda {

Cubin::Cubin(Device& device, const Artifact& artifact) : device_(device) {
  const Device::Scope scope(device);
  const Status status = device.api.cuModuleLoadData(&module_, artifact.cubin.data());
  if (status == Status::no_binary_for_gpu) {
    raise<TargetError>(
        "The code was compiled for another architecture than the {}'s, which is sm_{}. "
        "Drop the arch option, or set it to that.",
        device.facts.name, device.facts.capability);
  }
  device.check(status, "loading compiled code");
  if (std::ranges::any_of(artifact.entries, &EntryPoint::can_fault))
    fault_ = variable(abi::fault_symbol);
}

Cubin::~Cubin() {
  device_.quietly([&] {
    device_.api.cuCtxSynchronize();
    device_.api.cuModuleUnload(module_);
  });
}

KernelHandle Cubin::kernel(const std::string& symbol) const {
  KernelHandle handle = nullptr;
  device_.check(device_.api.cuModuleGetFunction(&handle, module_, symbol.c_str()),
                "finding a kernel");
  return handle;
}

void* Cubin::variable(const std::string& symbol) const {
  void* address = nullptr;
  device_.check(device_.api.cuModuleGetGlobal(&address, nullptr, module_, symbol.c_str()),
                "finding a variable");
  return address;
}

void Cubin::check_fault(std::string_view entry, StreamHandle stream) const {
  if (!can_fault()) return;
  abi::GpuFault fault{};
  device_.enqueue_copy(&fault, fault_, sizeof fault, stream);
  device_.synchronize(stream);
  if (fault.raised == 0) return;
  device_.check(device_.api.cuMemsetD8Async(fault_, 0, sizeof fault, stream), "clearing a fault");
  device_.synchronize(stream);
  native::throw_kernel_error(entry, fault.message, fault.file, fault.line);
}

const char* lasting_name(const std::string& name) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return names.insert(name).first->c_str();
}

}  // namespace jitrun::cuda
