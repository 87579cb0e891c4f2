// The prelude of a cuda function's host half: parallel_for launches a kernel.
#pragma once

#include <jitrun/cuda_job.h>
#include <jitrun/entry.h>

namespace jitrun::detail {

// Stands for the device half's kernel of the same name. The compiler pairs the two and turns this
// one's address into that one's number.
template <int Id, size_t JobSize, class Body, class Job>
void kernel() {}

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
template <class Binding>
JITRUN_INLINE abi::Footprint* list_if_by_row(abi::Footprint* end, const Binding&) {
  return end;
}
template <class V>
JITRUN_INLINE abi::Footprint* list_if_by_row(abi::Footprint* end, const ByRow<V>& binding) {
  *end = Arrays::footprint(binding.view);
  return end + 1;
}

template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
void parallel_for(const Space& space, bool in_order, Body body, B... binding) {
  using Job = GpuJob<Cost, Streams, Space, Body, B...>;
  Job job{space, body, pack(binding...)};
  const void* data[] = {(const void*)binding.data()..., nullptr};
  abi::gpu::Axis axes[sizeof(Space) / sizeof(abi::gpu::Axis)];
  abi::Footprint by_row[sizeof...(B) + 1];
  abi::Footprint* by_row_end = by_row;
  ((by_row_end = list_if_by_row(by_row_end, binding)), ...);

  abi::gpu::Loop loop{
      .kernel = static_cast<int>(reinterpret_cast<long>(&kernel<Id, sizeof(Job), Body, Job>)),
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
      .reductions = 0};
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

}  // namespace jitrun::detail
