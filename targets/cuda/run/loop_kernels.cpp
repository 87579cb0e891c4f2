#include "targets/cuda/run/loop_kernels.h"

#include <algorithm>

#include "targets/cuda/run/pool.h"

namespace jitrun::cuda {
namespace {

namespace gpu = abi::gpu;

// With fewer iterations, packets and strips would leave much of the GPU idle.
constexpr long fewest_to_share = 1 << 18;

long divide_up(long count, long unit) { return ((count - 1) / unit) + 1; }

// What a loop with reductions works in. The totals land in host memory, which saves a copy.
struct ReductionSpace {
  ReductionSpace(Device& device, long partial_count, long total_count)
      : partial_count(partial_count),
        total_count(total_count),
        cells(device.allocate((1 + partial_count) * sizeof(abi::Cell))),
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
    Kernel& kernel = kernels_.emplace_back(cubin.kernel(symbol), 0);
    device.check(device.api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                     &kernel.resident_blocks, kernel.handle, gpu::block_size, 0),
                 "sizing a grid");
    kernel.resident_blocks = std::max(kernel.resident_blocks, 1) * device.facts.multiprocessors;
  }
}

// Every block of a reduction adds a partial, so those get one wave, which strides over the rest.
long LoopKernels::workers_for(const gpu::Loop& loop, long shares) const {
  const long most =
      loop.reductions != 0 ? kernels_[loop.kernel].resident_blocks : device_.facts.max_grid[0];
  return std::min(divide_up(shares, gpu::block_size), most) * gpu::block_size;
}

gpu::Grid LoopKernels::divide(const gpu::Loop& loop) const {
  if (loop.in_order) return {.workers = 1, .last = loop.count};
  const bool shares = !singly_ && loop.count >= fewest_to_share;
  if (shares && loop.packet_size != 0) {
    const long packets = loop.count / loop.packet_size;
    return {.workers = workers_for(loop, packets),
            .packets = packets,
            .first = packets * loop.packet_size,
            .last = loop.count};
  }
  const long width = loop.axes[loop.depth - 1].count;
  constexpr long narrowest_row = gpu::strip_size / 2;  // Else most of each strip would be empty.
  if (shares && loop.takes_strips && width >= narrowest_row) {
    const long per_row = divide_up(width, gpu::strip_size);
    const long strips = loop.count / width * per_row;
    return {.workers = workers_for(loop, strips * gpu::warp_size),
            .strips = strips,
            .strips_per_row = per_row};
  }
  return {.workers = workers_for(loop, loop.count), .last = loop.count};
}

void LoopKernels::launch(const gpu::Loop& loop, gpu::Grid grid, StreamHandle stream) const {
  std::vector<const void*> parameters(2 + loop.data_count);
  parameters[0] = loop.job;
  parameters[1] = &grid;
  for (long k = 0; k < loop.data_count; ++k)
    parameters[2 + k] = static_cast<const void*>(&loop.data[k]);
  device_.check(
      device_.api.cuLaunchKernel(kernels_[loop.kernel].handle,
                                 divide_up(grid.workers, gpu::block_size), 1, 1, gpu::block_size, 1,
                                 1, 0, stream, const_cast<void**>(parameters.data()), nullptr),
      "launching a loop");
  device_.note_launch(name_);
}

void LoopKernels::run(const gpu::Loop& loop, const Invocation* invocation, StreamHandle stream,
                      std::vector<abi::Cell>& totals) const {
  gpu::Grid grid = divide(loop);
  std::unique_ptr<ReductionSpace> space;
  if (loop.reductions != 0) {
    space =
        ReductionSpace::take(device_, loop.reductions, divide_up(grid.workers, gpu::block_size));
    grid.finished_blocks = static_cast<unsigned*>(space->cells.get());
    grid.partials = static_cast<abi::Cell*>(space->cells.get()) + 1;
    grid.totals = static_cast<abi::Cell*>(space->totals.get());
  }
  launch(loop, grid, stream);
  // After a fault the space is dropped: its count is off.
  cubin_.check_fault(name_, invocation, stream, std::span(loop.axes, loop.depth));
  if (!space) return;
  device_.synchronize(stream);
  totals.assign(grid.totals, grid.totals + loop.reductions);
  Pool<ReductionSpace>::of(device_).give_back(std::move(space));
}

void LoopKernels::run_part(const gpu::Loop& loop, long first, long last,
                           StreamHandle stream) const {
  launch(loop, {.workers = workers_for(loop, last - first), .first = first, .last = last}, stream);
}

}  // namespace jitrun::cuda
