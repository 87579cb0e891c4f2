#include "targets/cuda/run/gpu_kernels.h"

#include <algorithm>

#include "runtime/access.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/cubin.h"
#include "targets/cuda/run/resident_arguments.h"

namespace jitrun::cuda {
namespace {

using Extents = std::array<std::int64_t, 3>;

Extents extents(const Dim3& size) { return {size.x, size.y, size.z}; }

struct Geometry {
  Extents grid, block;
  std::int64_t shared;
};

class Kernel {
 public:
  Kernel(Device& device, KernelHandle handle, const EntryPoint& entry)
      : device_(device),
        handle_(handle),
        name_(lasting_name(entry.name)),
        cooperative_(entry.cooperative),
        max_threads_(attribute(KernelAttribute::max_threads)),
        static_shared_(attribute(KernelAttribute::static_shared_bytes)) {
    // A kernel must ask for more than 48 KiB. Asking costs its smaller launches nothing.
    device.check(device.api.cuFuncSetAttribute(handle, KernelAttribute::max_dynamic_shared_bytes,
                                               device.facts.max_shared_bytes - static_shared_),
                 "allowing shared memory");
    usual_block_ = best_block(0);
  }

  /// Throws ArgumentError, with the limit and the request.
  Geometry plan(const LaunchConfig& config) const {
    const bool by_count = config.n.has_value();
    if (by_count ? static_cast<bool>(config.grid) : !config.grid || !config.block) {
      refuse("give a launch both grid and block, or else n");
    }
    const std::int64_t shared = config.shared.value_or(0);
    if (shared < 0 || shared > device_.facts.max_shared_bytes - static_shared_) {
      refuse(
          "{} bytes of shared memory were requested, beside the kernel's own {}, but a block's "
          "limit is {}",
          shared, static_shared_, device_.facts.max_shared_bytes);
    }
    const std::int64_t count = config.n.value_or(0);
    if (count < 0) refuse("n cannot be {}", count);
    Geometry geometry{.grid = {1, 1, 1}, .block = {1, 1, 1}, .shared = shared};
    if (config.block) {
      geometry.block = extents(config.block);
    } else {
      const std::int64_t best = shared == 0 ? usual_block_ : best_block(shared);
      geometry.block[0] =
          count < best ? std::min(best, std::max<std::int64_t>(count + 31, 32) / 32 * 32) : best;
    }
    check_extents("block", geometry.block, 1, device_.facts.max_block);
    const std::int64_t threads = geometry.block[0] * geometry.block[1] * geometry.block[2];
    if (threads > max_threads_) {
      refuse(
          "a block of {} threads was requested, but this kernel's limit is {} (it has {} registers "
          "a thread)",
          threads, max_threads_, attribute(KernelAttribute::registers));
    }
    if (config.grid) {
      geometry.grid = extents(config.grid);
    } else {
      if (threads != geometry.block[0]) refuse("with n, the block has one dimension");
      geometry.grid[0] = (count / threads) + static_cast<int>(count % threads != 0);
    }
    check_extents("grid", geometry.grid, 0, device_.facts.max_grid);
    if (cooperative_) check_all_resident(geometry, static_cast<int>(threads));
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
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    raise<ArgumentError>("{}: {}.", name_, fmt::format(format, std::forward<Args>(args)...));
  }

  int attribute(KernelAttribute which) const {
    int value = 0;
    device_.check(device_.api.cuFuncGetAttribute(&value, which, handle_), "asking about a kernel");
    return value;
  }

  int best_block(std::size_t shared) const {
    int blocks = 0;
    int threads = 0;
    device_.check(device_.api.cuOccupancyMaxPotentialBlockSize(&blocks, &threads, handle_, nullptr,
                                                               shared, 0),
                  "sizing a block");
    return threads;
  }

  void check_extents(const char* what, const Extents& size, int least,
                     const std::array<int, 3>& most) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] < least || size[axis] > most[axis]) {
        refuse("a {} of {} was requested, but its {} must be from {} to {}", what,
               join(size, " x "), "xyz"[axis], least, most[axis]);
      }
    }
  }

  void check_all_resident(const Geometry& geometry, int threads) const {
    int each = 0;
    device_.check(device_.api.cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, handle_, threads,
                                                                          geometry.shared),
                  "sizing a grid");
    const std::int64_t blocks = geometry.grid[0] * geometry.grid[1] * geometry.grid[2];
    if (blocks > std::int64_t{each} * device_.facts.multiprocessors) {
      refuse(
          "{} blocks were requested, but the kernel synchronises its grid, so all must run at "
          "once, and the limit is {}",
          blocks, each * device_.facts.multiprocessors);
    }
  }

  Device& device_;
  KernelHandle handle_;
  const char* name_;
  bool cooperative_;
  int max_threads_;
  int static_shared_;
  int usual_block_ = 0;
};

// A pointer to each argument, laid out as its parameter is.
class Parameters {
 public:
  explicit Parameters(const Invocation& invocation) {
    std::int64_t* free = arrays_;
    for (std::size_t k = 0; k < invocation.args.size(); ++k) {
      const Formal& formal = invocation.entry.signature[k];
      abi::Slot& slot = invocation.slots[k];
      if (formal.kind != Parameter::Kind::array) {
        pointers_[k] =
            formal.kind == Parameter::Kind::value ? slot.data : static_cast<void*>(&slot.data);
        continue;
      }
      pointers_[k] = free;
      *free++ = reinterpret_cast<std::int64_t>(slot.data);
      free = std::copy_n(slot.shape, formal.rank.value_or(1), free);
      free = std::copy_n(slot.strides, formal.rank.value_or(1), free);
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
