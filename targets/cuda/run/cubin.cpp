#include "targets/cuda/run/cubin.h"

#include <set>

#include "runtime/support/text.h"
#include "targets/host/bad_index.h"
#include "targets/host/call_scope.h"

namespace jitrun::cuda {
namespace {

std::string describe(const abi::gpu::BadIndex& bad, const Invocation* invocation,
                     std::span<const abi::gpu::Axis> axes) {
  const std::string what =
      host::describe_bad_index(invocation, bad.data, bad.axis, bad.rank, bad.index, bad.extent);
  if (axes.empty())
    return fmt::format("{}, in block ({}), thread ({})", what, join(bad.block), join(bad.thread));
  std::vector<long> indices(axes.size());
  long rest = bad.iteration;
  for (std::size_t k = axes.size(); k-- > 0; rest /= axes[k].count)
    indices[k] = axes[k].first + ((rest % axes[k].count) * axes[k].step);
  return axes.size() == 1 ? fmt::format("{}, in iteration {}", what, indices[0])
                          : fmt::format("{}, in iteration ({})", what, join(indices));
}

}  // namespace

Cubin::Cubin(Device& device, const Artifact& artifact) : device_(device) {
  const Device::Scope scope(device);
  ModuleHandle module = nullptr;
  Status status = device.api.cuModuleLoadData(&module, artifact.cubin.data());
  if (status == Status::no_binary_for_gpu && !artifact.ptx.empty())
    status = device.api.cuModuleLoadData(&module, artifact.ptx.c_str());
  if (status == Status::no_binary_for_gpu) {
    raise<TargetError>(
        "The code was compiled for another architecture than the {}'s, which is sm_{}. "
        "Drop the arch option, or set it to that.",
        device.facts.name, device.facts.capability);
  }
  device.check(status, "loading compiled code");
  module_.reset(module, [&device](ModuleHandle loaded) {
    device.quietly([&] {
      device.wait_all();
      device.api.cuModuleUnload(loaded);
    });
  });
  if (std::ranges::any_of(artifact.entries, &EntryPoint::can_fault))
    fault_ = variable(abi::fault_symbol);
}

void Cubin::join_capture(const EntryPoint& entry, StreamHandle stream) const {
  if (!device_.is_capturing(stream)) return;
  if (entry.result.size != 0) device_.refuse_capture(stream, entry.name, "wait for its result");
  if (entry.can_fault)
    device_.refuse_capture(stream, entry.name, "wait to see whether a check failed");
  device_.memory().tie_to_capture(stream, module_);
}

KernelHandle Cubin::kernel(const std::string& symbol) const {
  KernelHandle handle = nullptr;
  device_.check(device_.api.cuModuleGetFunction(&handle, module_.get(), symbol.c_str()),
                "finding a kernel");
  return handle;
}

void* Cubin::variable(const std::string& symbol) const {
  void* address = nullptr;
  device_.check(device_.api.cuModuleGetGlobal(&address, nullptr, module_.get(), symbol.c_str()),
                "finding a variable");
  return address;
}

void Cubin::check_fault(std::string_view entry, const Invocation* invocation, StreamHandle stream,
                        std::span<const abi::gpu::Axis> axes) const {
  if (!can_fault()) return;
  abi::gpu::Fault fault{};
  device_.enqueue_copy(&fault, fault_, sizeof fault, stream);
  device_.synchronize(stream);
  if (fault.raised == 0) return;
  device_.check(device_.api.cuMemsetD8Async(fault_, 0, sizeof fault, stream), "clearing a fault");
  device_.synchronize(stream);
  const std::string message =
      fault.message[0] != '\0' ? fault.message : describe(fault.bad_index, invocation, axes);
  host::throw_kernel_error(entry, message.c_str(), fault.file, fault.line);
}

const char* lasting_name(const std::string& name) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return names.insert(name).first->c_str();
}

}  // namespace jitrun::cuda
