#include "targets/cuda/run/gpu_kernels.h"

#include <algorithm>

#include "runtime/access.h"
#include "runtime/dispatch/geometry.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/cubin.h"
#include "targets/cuda/run/resident_arguments.h"

namespace jitrun::cuda {
namespace {

int best_block(const Device& device, KernelHandle kernel, std::size_t shared) {
  int blocks = 0;
  int threads = 0;
  device.check(
      device.api.cuOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, nullptr, shared, 0),
      "sizing a block");
  return threads;
}

class Kernel {
 public:
  Kernel(Device& device, KernelHandle handle, const EntryPoint& entry)
      : device_(device),
        handle_(handle),
        name_(lasting_name(entry.name)),
        cooperative_(entry.cooperative),
        limits_{.grid = device.facts.max_grid,
                .block = device.facts.max_block,
                .threads = attribute(KernelAttribute::max_threads),
                .threads_reason = fmt::format(" (it has {} registers a thread)",
                                              attribute(KernelAttribute::registers)),
                .shared_bytes = device.facts.max_shared_bytes,
                .static_shared_bytes = attribute(KernelAttribute::static_shared_bytes)} {
    // A kernel must ask for more than 48 KiB. Asking costs its smaller launches nothing.
    device.check(device.api.cuFuncSetAttribute(handle, KernelAttribute::max_dynamic_shared_bytes,
                                               limits_.shared_bytes - limits_.static_shared_bytes),
                 "allowing shared memory");
    limits_.best_block = [&device, handle, usual = best_block(device, handle, 0)](auto shared) {
      return shared == 0 ? usual : best_block(device, handle, shared);
    };
  }

  /// Throws ArgumentError, with the limit and the request.
  Geometry plan(const LaunchConfig& config) const {
    const Geometry geometry = plan_launch(name_, config, limits_);
    if (cooperative_) check_all_resident(geometry);
    return geometry;
  }

  void launch(const Geometry& geometry, StreamHandle stream, void** parameters) const {
    const auto launch_with = [&](auto function, auto... extra) {
      const auto& [grid, block, shared] = geometry;
      return function(handle_, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared,
                      stream, parameters, extra...);
    };
    device_.check(cooperative_ ? launch_with(device_.api.cuLaunchCooperativeKernel)
                               : launch_with(device_.api.cuLaunchKernel, nullptr),
                  "launching a kernel");
    device_.note_launch(name_);
  }

 private:
  int attribute(KernelAttribute which) const {
    int value = 0;
    device_.check(device_.api.cuFuncGetAttribute(&value, which, handle_), "asking about a kernel");
    return value;
  }

  void check_all_resident(const Geometry& geometry) const {
    int each = 0;
    device_.check(device_.api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                      &each, handle_, static_cast<int>(geometry.threads()), geometry.shared),
                  "sizing a grid");
    const int most = each * device_.facts.multiprocessors;
    if (geometry.blocks() > most) {
      raise<ArgumentError>(
          "{}: {} blocks were requested, but the kernel synchronises its grid, so all must run at "
          "once, and the limit is {}.",
          name_, geometry.blocks(), most);
    }
  }

  Device& device_;
  KernelHandle handle_;
  const char* name_;
  bool cooperative_;
  LaunchLimits limits_;
};

// A pointer to each argument, laid out as its parameter is.
class Parameters {
 public:
  explicit Parameters(const Invocation& invocation) {
    std::int64_t* free = arrays_;
    for (std::size_t k = 0; k < invocation.args.size(); ++k) {
      const ParameterInfo& param = invocation.entry.signature[k];
      abi::Slot& slot = invocation.slots[k];
      if (param.kind != Parameter::Kind::array) {
        pointers_[k] =
            param.kind == Parameter::Kind::value ? slot.data : static_cast<void*>(&slot.data);
        continue;
      }
      pointers_[k] = free;
      *free++ = reinterpret_cast<std::int64_t>(slot.data);
      free = std::copy_n(slot.shape, param.rank.value_or(1), free);
      free = std::copy_n(slot.strides, param.rank.value_or(1), free);
    }
  }
  void** get() { return pointers_; }

 private:
  void* pointers_[limits::arguments];
  std::int64_t arrays_[limits::arguments * (1 + (2 * max_rank))];
};

class GpuKernels final : public Launchable {
 public:
  GpuKernels(Device& device, const Artifact& artifact) : device_(device), cubin_(device, artifact) {
    const Device::Scope scope(device);
    for (const EntryPoint& entry : artifact.entries)
      kernels_.emplace_back(device, cubin_.kernel(entry.symbol), entry);
  }

  void launch(int index, const Invocation& invocation, const LaunchConfig& config) const override {
    const Device::Scope scope(device_);
    const Kernel& kernel = kernels_[index];
    const Geometry geometry = kernel.plan(config);
    if (std::ranges::count(geometry.grid, 0) != 0) return;

    cubin_.join_capture(invocation.entry, config.stream.handle());
    ResidentArguments resident(device_, invocation, config.stream);
    resident.copy_in();
    const bool can_fault = invocation.entry.can_fault;
    const auto turn = can_fault ? cubin_.take_turn() : std::unique_lock<std::mutex>();
    kernel.launch(geometry, config.stream.handle(), Parameters(invocation).get());
    if (can_fault) cubin_.check_fault(invocation.entry.name, &invocation, config.stream.handle());
    resident.finish(can_fault);
  }

  View variable(const DeviceVariable& variable) const override {
    const Device::Scope scope(device_);
    return Access::on_device(
        View(cubin_.variable(variable.symbol), variable.element, {variable.size}), device_.ordinal);
  }

 private:
  Device& device_;
  Cubin cubin_;
  std::vector<Kernel> kernels_;
};

}  // namespace

std::unique_ptr<Launchable> load_gpu_kernels(Device& device, const Artifact& artifact) {
  return std::make_unique<GpuKernels>(device, artifact);
}

}  // namespace jitrun::cuda
