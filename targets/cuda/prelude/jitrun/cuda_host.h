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

template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
void parallel_for(const Space& space, bool in_order, Body body, B... binding) {
  using Job = GpuJob<Streams, Space, Body, B...>;
  Job job{space, body, pack(binding...)};
  abi::GpuGrid grid;
  const void* data[] = {nullptr, (const void*)binding.data()...};
  void* parameters[2 + sizeof...(B)] = {&job, &grid};
  for (size_t k = 0; k < sizeof...(B); ++k) parameters[2 + k] = &data[1 + k];

  abi::GpuLoop loop{
      .kernel = static_cast<int>(reinterpret_cast<long>(&kernel<Id, sizeof(Job), Body, Job>)),
      .count = space.count,
      .packet_size = 0,
      .reductions = 0,
      .in_order = in_order,
      .grid = &grid,
      .parameters = parameters};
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
