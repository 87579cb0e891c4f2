#include "targets/cuda/run/gpu_function.h"

#include <algorithm>

#include "runtime/access.h"
#include "runtime/support/log.h"
#include "targets/cuda/run/cubin.h"
#include "targets/cuda/run/host_window.h"
#include "targets/cuda/run/resident_arguments.h"
#include "targets/cuda/run/spares.h"
#include "targets/native/run/call_scope.h"
#include "targets/native/run/shared_object.h"

namespace jitrun::cuda {
namespace {

// With fewer iterations, packets would leave much of the GPU idle.
constexpr long fewest_for_packets = 1 << 18;

// What a loop with reductions works in. The totals land in host memory, which saves a copy.
struct ReductionSpace {
  ReductionSpace(Device& device, long partial_count, long total_count)
      : partial_count(partial_count),
        total_count(total_count),
        cells(device.allocate((1 + partial_count) * sizeof(abi::Cell))),
        totals(device.allocate_pinned(total_count * sizeof(abi::Cell))) {
    device.zero(cells.get(), sizeof(abi::Cell));
  }

  long partial_count, total_count;
  std::shared_ptr<void>
      cells;  // The count of finished blocks, which kernels leave at 0; then partials.
  std::shared_ptr<void> totals;
};

class GpuFunction;

struct GpuCall : native::CallState {
  const GpuFunction& function;
  StreamHandle stream;
  HostWindow* window;  // Null while globals are initialised.
  std::vector<abi::Cell> totals{};

  static GpuCall& current() { return static_cast<GpuCall&>(native::CallScope::current()); }
};

class GpuFunction final : public Callable {
 public:
  GpuFunction(Device& device, const Artifact& artifact, const Log& log)
      : device_(device),
        log_(log),
        name_(lasting_name(artifact.entries[0].name)),
        cubin_(device, artifact),
        host_(artifact.shared_object, services) {
    const Device::Scope scope(device);
    for (const std::string& symbol : artifact.loop_kernels) {
      Kernel& kernel = kernels_.emplace_back(cubin_.kernel(symbol), 0);
      device.check(device.api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                       &kernel.resident_blocks, kernel.handle, abi::gpu_block_size, 0),
                   "sizing a grid");
      kernel.resident_blocks = std::max(kernel.resident_blocks, 1) * device.facts.multiprocessors;
    }
    const std::stop_token never;
    GpuCall call{{artifact.entries[0], nullptr, never}, *this, nullptr, nullptr};
    const native::CallScope initializing(call);
    host_.initialize();
  }

  void call(const Invocation& invocation, const CallOptions& options) const override {
    const Device::Scope scope(device_);
    HostWindow window(device_, invocation, options.stream.handle());
    GpuCall call{
        {invocation.entry, &invocation, options.stop}, *this, options.stream.handle(), &window};
    call.check_stop();
    ResidentArguments resident(device_, invocation, options.stream);
    const auto turn = cubin_.take_turn();
    const native::CallScope running(call);
    host_.call(invocation.slots, Access::storage(invocation.result));
    window.release();
    resident.finish(invocation.entry.result.size != 0 || cubin_.can_fault());
  }

 private:
  struct Kernel {
    KernelHandle handle;
    int resident_blocks;  // As many as the GPU runs at once.
  };

  static void* locate(void* address, long size, abi::Use use) {
    HostWindow* window = GpuCall::current().window;
    return window != nullptr ? window->locate(address, size, use) : address;
  }

  static const abi::Cell* run_on_gpu(const abi::GpuLoop* loop) {
    GpuCall& call = GpuCall::current();
    call.check_stop();
    if (call.window != nullptr) call.window->release();
    call.function.run(*loop, call);
    return call.totals.data();
  }

  static constexpr abi::Services services{.fail = native::fail,
                                          .overlap = native::compare,
                                          .run_on_cpu = nullptr,
                                          .run_on_gpu = run_on_gpu,
                                          .locate = locate};

  // Fills in the loop's share of work, and returns the number of blocks.
  unsigned divide(const abi::GpuLoop& loop) const {
    abi::GpuGrid& grid = *loop.grid;
    const bool in_packets = loop.packet_size != 0 && loop.count >= fewest_for_packets;
    grid = {.packets = in_packets ? loop.count / loop.packet_size : 0};
    const long shares = loop.in_order ? 1 : in_packets ? grid.packets : loop.count;
    // Every block of a reduction adds a partial, so those get one wave, which strides over the
    // rest.
    const long most =
        loop.reductions != 0 ? kernels_[loop.kernel].resident_blocks : device_.facts.max_grid[0];
    const long blocks = std::min(((shares - 1) / abi::gpu_block_size) + 1, most);
    grid.workers = loop.in_order ? 1 : blocks * abi::gpu_block_size;
    return static_cast<unsigned>(blocks);
  }

  void run(const abi::GpuLoop& loop, GpuCall& call) const {
    if (loop.in_order && !warned_of_overlap_.test_and_set()) {
      log_.write(LogLevel::warning,
                 "warning: {}: arrays overlap, so a plain loop keeps its order by running on one "
                 "GPU thread",
                 name_);
    }
    const unsigned blocks = divide(loop);
    std::unique_ptr<ReductionSpace> space;
    if (loop.reductions != 0) {
      space = Spares<ReductionSpace>::of(device_).take();
      if (!space || space->partial_count < loop.reductions * blocks ||
          space->total_count < loop.reductions) {
        space = std::make_unique<ReductionSpace>(
            device_, std::max(loop.reductions * blocks, 1L << 14), std::max(loop.reductions, 256L));
      }
      loop.grid->finished_blocks = static_cast<unsigned*>(space->cells.get());
      loop.grid->partials = static_cast<abi::Cell*>(space->cells.get()) + 1;
      loop.grid->totals = static_cast<abi::Cell*>(space->totals.get());
    }
    device_.check(
        device_.api.cuLaunchKernel(kernels_[loop.kernel].handle, blocks, 1, 1, abi::gpu_block_size,
                                   1, 1, 0, call.stream, loop.parameters, nullptr),
        "launching a loop");
    device_.note_launch(name_);
    cubin_.check_fault(name_,
                       call.stream);  // After a fault the space is dropped: its count is off.
    if (!space) return;
    device_.synchronize(call.stream);
    call.totals.assign(loop.grid->totals, loop.grid->totals + loop.reductions);
    Spares<ReductionSpace>::of(device_).give_back(std::move(space));
  }

  Device& device_;
  const Log& log_;
  const char* name_;
  Cubin cubin_;
  native::SharedObject host_;
  std::vector<Kernel> kernels_;
  mutable std::atomic_flag warned_of_overlap_;
};

}  // namespace

std::unique_ptr<Callable> load_gpu_function(Device& device, const Artifact& artifact,
                                            const Log& log) {
  return std::make_unique<GpuFunction>(device, artifact, log);
}

}  // namespace jitrun::cuda
