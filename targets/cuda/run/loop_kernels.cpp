#include "targets/cuda/run/loop_kernels.h"

#include <algorithm>

#include "targets/cuda/run/pool.h"

namespace jitrun::cuda {
namespace {

namespace gpu = abi::gpu;

// What a loop with reductions works in. The totals land in host memory, which saves a copy.
struct ReductionSpace {
  ReductionSpace(Device& device, long partial_count, long total_count)
      : partial_count(partial_count),
        total_count(total_count),
        cells(device.memory().allocate((1 + partial_count) * sizeof(abi::Cell))),
        totals(device.allocate_pinned(total_count * sizeof(abi::Cell))) {
    device.zero(cells.get(), sizeof(abi::Cell));
  }

  static std::unique_ptr<ReductionSpace> take(Device& device, long reductions, long blocks) {
    auto space = Pool<ReductionSpace>::of(device).take();
    if (space && space->partial_count >= reductions * blocks && space->total_count >= reductions)
      return space;
    return std::make_unique<ReductionSpace>(device, std::max(reductions * blocks, 1L << 14),
                                            std::max(reductions, 256L));
  }

  long partial_count, total_count;
  // The count of finished blocks, which kernels leave at 0; then the partials.
  std::shared_ptr<void> cells;
  std::shared_ptr<void> totals;
};

}  // namespace

LoopKernels::LoopKernels(Device& device, const Cubin& cubin, const Artifact& artifact, bool singly)
    : device_(device),
      cubin_(cubin),
      name_(lasting_name(artifact.entries[0].name)),
      singly_(singly) {
  const Device::Scope scope(device);
  for (const std::string& symbol : artifact.loop_kernels) {
    KernelHandle handle = cubin.kernel(symbol);
    kernels_.push_back({handle, count_resident_blocks(handle, 0)});
  }
}

long LoopKernels::count_resident_blocks(KernelHandle kernel, long shared_bytes) const {
  int each = 0;
  device_.check(device_.api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &each, kernel, gpu::block_size, shared_bytes),
                "sizing a grid");
  return long{shared_bytes == 0 ? std::max(each, 1) : each} * device_.facts.multiprocessors;
}

GpuCapacity LoopKernels::capacity(const gpu::Loop& loop) const {
  const auto resident_blocks = [this, &loop](int variant, long shared_bytes) {
    const Kernel& chosen = kernel(loop, variant);
    return shared_bytes == 0 ? chosen.resident_blocks
                             : count_resident_blocks(chosen.handle, shared_bytes);
  };
  return {device_.facts.multiprocessors, device_.facts.max_grid[0], resident_blocks, singly_};
}

Launch LoopKernels::prepare(const gpu::Loop& loop, const LoopLayout& layout) const {
  device_.note_launch(name_);
  Launch launch(kernel(loop, layout.variant).handle, layout.shape);
  launch.add_parameter(loop.job, loop.job_size);
  if (layout.variant < gpu::small_tiles) launch.add_parameter(&layout.grid, sizeof layout.grid);
  for (const void* const& data : std::span(loop.data, loop.data_count))
    launch.add_parameter(static_cast<const void*>(&data), sizeof data);
  return launch;
}

void LoopKernels::run_across_blocks(const gpu::Loop& loop, LoopLayout layout,
                                    StreamHandle stream) const {
  const std::size_t groups = layout.shape.grid[0];
  const std::size_t cells = groups * (layout.shape.grid[1] + 1) * layout.shape.block[0];
  const std::size_t barrier_bytes = groups * sizeof(gpu::Barrier);
  const std::size_t bytes = (cells * sizeof(abi::Cell)) + barrier_bytes;
  const DeviceMemory::Lease memory(device_.memory(), stream, bytes);
  if (memory.data() == nullptr) device_.memory().refuse(bytes);
  layout.grid.partials = static_cast<abi::Cell*>(memory.data());
  layout.grid.barriers = reinterpret_cast<gpu::Barrier*>(layout.grid.partials + cells);
  device_.check(device_.api.cuMemsetD8Async(layout.grid.barriers, 0, barrier_bytes, stream),
                "zeroing");
  launch_now(device_, prepare(loop, layout), stream);
}

void LoopKernels::run(const gpu::Loop& loop, const Invocation* invocation, LaunchQueue& queue,
                      std::vector<abi::Cell>& totals) const {
  LoopLayout layout = lay_out(loop, capacity(loop));
  gpu::Grid& grid = layout.grid;
  std::unique_ptr<ReductionSpace> space;
  if (loop.reductions != 0) {
    device_.refuse_capture(queue.stream(), name_, "wait for a reduction's result");
    space = ReductionSpace::take(device_, loop.reductions, layout.shape.grid[0]);
    grid.finished_blocks = static_cast<unsigned*>(space->cells.get());
    grid.partials = static_cast<abi::Cell*>(space->cells.get()) + 1;
    grid.totals = static_cast<abi::Cell*>(space->totals.get());
  }
  if (layout.spans_blocks()) {
    run_across_blocks(loop, layout, queue.flush());
  } else {
    queue.push(prepare(loop, layout));
  }
  // After a fault the space is dropped: its count is off.
  if (cubin_.can_fault())
    cubin_.check_fault(name_, invocation, queue.flush(), std::span(loop.axes, loop.depth));
  if (!space) return;
  device_.synchronize(queue.flush());
  totals.assign(grid.totals, grid.totals + loop.reductions);
  Pool<ReductionSpace>::of(device_).give_back(std::move(space));
}

long LoopKernels::resident_iterations(const gpu::Loop& loop) const {
  const LoopLayout layout = lay_out(loop, capacity(loop));
  if (layout.spans_blocks()) return 0;
  return kernel(loop, layout.variant).resident_blocks * gpu::block_size / layout.shape.block[1];
}

void LoopKernels::run_part(const gpu::Loop& loop, long first, long last,
                           StreamHandle stream) const {
  launch_now(device_, prepare(loop, lay_out_part(loop, capacity(loop), first, last)), stream);
}

}  // namespace jitrun::cuda
