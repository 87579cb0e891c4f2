#include "targets/cuda/run/deferred_loop.h"

namespace jitrun::cuda {
namespace {

namespace gpu = abi::gpu;

// The bytes from one row to the next, if each row lies wholly before the next.
std::optional<long> pitch_of(const abi::Footprint& array) {
  if (array.rank < 0) return array.element_size;
  const ByteRange row = byte_range(
      {array.data, array.element_size, array.rank - 1, array.shape + 1, array.strides + 1});
  const bool is_apart = row.begin == reinterpret_cast<std::uintptr_t>(array.data) &&
                        std::cmp_less_equal(row.size(), array.strides[0]);
  return is_apart ? std::optional(array.strides[0]) : std::nullopt;
}

}  // namespace

bool DeferredLoop::suits(const gpu::Loop& loop) {
  return loop.reductions == 0 && !loop.in_order && loop.by_row_count != 0 && loop.axes[0].step == 1;
}

DeferredLoop::DeferredLoop(const gpu::Loop& loop)
    : job_(static_cast<const std::byte*>(loop.job),
           static_cast<const std::byte*>(loop.job) + loop.job_size),
      data_(loop.data, loop.data + loop.data_count),
      axes_(loop.axes, loop.axes + loop.depth),
      loop_(loop),
      rows_{.first = axes_[0].first,
            .count = axes_[0].count,
            .grain = loop.depth == 1 ? gpu::warp_size : 1} {
  loop_.job = job_.data();
  loop_.data = data_.data();
  loop_.axes = axes_.data();
  loop_.by_row = nullptr;
  loop_.by_row_count = 0;
  for (const abi::Footprint& array : std::span(loop.by_row, loop.by_row_count)) {
    if (const auto pitch = pitch_of(array)) rows_.arrays.push_back({array.data, *pitch});
  }
}

bool DeferredLoop::run_in_pieces(const LoopKernels& kernels, ResidentArguments& arguments,
                                 const std::stop_token& stop) const {
  const long per_row = loop_.count / rows_.count;
  const long resident = kernels.resident_iterations(loop_);
  if (resident == 0) return false;
  // Iterations may be slow, so those under way must still fill a good part of the GPU.
  const long fewest_at_once = (resident / 4 / per_row) + 1;
  const auto launch = [&](StagedTransfer::Piece piece, StreamHandle stream) {
    kernels.run_part(loop_, piece.first * per_row, piece.last * per_row, stream);
  };
  return arguments.stage(rows_, fewest_at_once, launch, stop);
}

}  // namespace jitrun::cuda
