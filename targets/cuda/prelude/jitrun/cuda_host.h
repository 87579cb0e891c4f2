// The prelude of a cuda function's host half: parallel_for launches a kernel.
#pragma once

#include <jitrun/cuda_job.h>
#include <jitrun/entry.h>
#include <jitrun/inner_loop.h>

namespace jitrun::detail {

// These stand for the device half's kernels of the same names. The compiler pairs them, and turns
// each one's address into that one's number.
namespace kernels {
template <int Id, int Variant, size_t JobSize, class Body, class Job>
void loop() {}
template <int Id, int Variant, size_t JobSize, class Body, class Job>
void tiles() {}
template <int Id, int Variant, size_t JobSize, class Body, class Job>
void blocks() {}
}  // namespace kernels

template <int Id, int Variant, class Body, class Job>
JITRUN_INLINE int number_of_kernel() {
  if constexpr (Variant == abi::gpu::whole_blocks) {
    return reinterpret_cast<long>(&kernels::blocks<Id, Variant, sizeof(Job), Body, Job>);
  } else if constexpr (Variant >= abi::gpu::small_tiles) {
    return reinterpret_cast<long>(&kernels::tiles<Id, Variant, sizeof(Job), Body, Job>);
  } else if constexpr (Job::has(Variant)) {
    return reinterpret_cast<long>(&kernels::loop<Id, Variant, sizeof(Job), Body, Job>);
  } else {
    return 0;
  }
}

template <class Index, long Step>
bool starts_packet(const Axis<Index, Step>& space, long size) {
  return space.first % size == 0;
}

// These fill a list, and return its new end.
template <class Index, long Step>
JITRUN_INLINE abi::gpu::Axis* list_axes(abi::gpu::Axis* end, const Axis<Index, Step>& space) {
  *end = {static_cast<long>(space.first), Step != 0 ? Step : space.any_step, space.count};
  return end + 1;
}
template <class Outer, class Inner>
JITRUN_INLINE abi::gpu::Axis* list_axes(abi::gpu::Axis* end, const Nest<Outer, Inner>& space) {
  return list_axes(list_axes(end, space.outer), space.inner);
}
JITRUN_INLINE inline abi::Footprint* list_if_by_row(abi::Footprint* end, const void*) {
  return end;
}
template <class V>
JITRUN_INLINE abi::Footprint* list_if_by_row(abi::Footprint* end, const ByRow<V>* binding) {
  *end = Arrays::footprint(binding->view);
  return end + 1;
}

template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
void parallel_for(const Space& space, bool in_order, Body body, B... binding) {
  using Job = GpuJob<Cost, Streams, Space, Body, B...>;
  const long copy_bytes = lay_out_copy(binding...);
  Job job{space, body, pack(binding...)};
  const void* data[] = {(const void*)binding.data()..., nullptr};
  abi::gpu::Axis axes[Space::depth];
  abi::Footprint by_row[sizeof...(B) + 1];
  abi::Footprint* by_row_end = by_row;
  ((by_row_end = list_if_by_row(by_row_end, &binding)), ...);

  abi::gpu::Loop loop{
      .kernels = {number_of_kernel<Id, 0, Body, Job>(), number_of_kernel<Id, 1, Body, Job>(),
                  number_of_kernel<Id, 2, Body, Job>(), number_of_kernel<Id, 3, Body, Job>(),
                  number_of_kernel<Id, 4, Body, Job>()},
      .job = &job,
      .job_size = sizeof job,
      .data = data,
      .data_count = sizeof...(B),
      .axes = axes,
      .depth = list_axes(axes, space) - axes,
      .count = space.count,
      .by_row = by_row,
      .by_row_count = by_row_end - by_row,
      .packet_size = 0,
      .takes_strips = Job::takes_strips(),
      .in_order = in_order,
      .lanes_across = Space::lanes_across,
      .copy_bytes = copy_bytes,
      .copy_alignment = Job::copy_alignment()};
  if constexpr (Space::has_inner_loops) loop.inner_loops = space.inner_loops;
  if constexpr (constexpr long size = Job::packet_size(); size != 0) {
    const bool aligned = ((reinterpret_cast<uintptr_t>(binding.data()) % 16 == 0) && ...);
    if (aligned && starts_packet(space, size)) loop.packet_size = size;
  }
  for_each_reduced([&](auto, auto&, auto&) { ++loop.reductions; }, binding...);

  const abi::Cell* total = jitrun_services->run_on_gpu(&loop);
  const auto merge = [&](auto op, auto& outer, auto& own) {
    memcpy(&own, total++, sizeof own);
    outer = op.apply(outer, own);
  };
  for_each_reduced(merge, binding...);
}

/// Each thread of `count` full blocks calls body().
template <int Id, class Body>
void run_blocks(int64_t count, Body body) {
  using abi::gpu::whole_blocks;
  const BlockJob<Body> job{body};
  abi::gpu::Loop loop{.job = &job, .job_size = sizeof job, .count = count};
  loop.kernels[whole_blocks] = number_of_kernel<Id, whole_blocks, Body, BlockJob<Body>>();
  jitrun_services->run_on_gpu(&loop);
}

/// Returns false, having done nothing, if tiles would leave most of the GPU idle at these sizes.
template <int Id, class Tiling, class Space, class Body>
bool run_tiles(const Space& space, Body body) {
  using namespace abi::gpu;
  using Job = TileJob<Tiling, Space, Body>;
  constexpr long side = 16 * side_per_thread(small_tiles), fewest_tiles = 12, shallowest = 6;
  const Tiles sizes{space.batches.count, space.rows.count, space.columns.count,
                    space.is_tileable() ? space.density() : 0};
  const long down = (sizes.rows + side - 1) / side, across = (sizes.columns + side - 1) / side;
  const double tiles = double(sizes.batches) * down * across;
  if (sizes.rows * sizes.columns * sizes.density < down * across * side * side / 5.0 ||
      tiles < fewest_tiles || tiles >= longest_tiled || space.depth.count < shallowest) {
    return false;
  }
  const Job job{space, body};
  Loop loop{.job = &job, .job_size = sizeof job, .tiles = sizes};
  loop.kernels[small_tiles] = number_of_kernel<Id, small_tiles, Body, Job>();
  if constexpr (Job::has_large_tiles)
    loop.kernels[large_tiles] = number_of_kernel<Id, large_tiles, Body, Job>();
  jitrun_services->run_on_gpu(&loop);
  return true;
}

}  // namespace jitrun::detail
