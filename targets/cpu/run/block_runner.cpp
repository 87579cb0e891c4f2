#include "targets/cpu/run/block_runner.h"

#include <algorithm>

#include "runtime/support/text.h"
#include "targets/native/run/call_scope.h"

namespace jitrun::cpu {

std::string index_text(long number, const Extents& extents) {
  return fmt::format("({}, {}, {})", number % extents[0], number / extents[0] % extents[1],
                     number / extents[0] / extents[1]);
}

BlockRunner& BlockRunner::current() {
  // On the heap, or every thread of the host would carry one.
  thread_local const auto runner = std::make_unique<BlockRunner>();
  return *runner;
}

void BlockRunner::run(const GridJob& job, long first_block, long last_block) {
  prepare(job);
  index[0] = first_block % grid[0];
  index[1] = first_block / grid[0] % grid[1];
  index[2] = first_block / grid[0] / grid[1];
  const native::CallState& call = native::CallScope::current();
  for (long left = last_block - first_block; left > 0; --left) {
    call.check_stop();
    if (job.watcher != nullptr) job.watcher->begin_block();
    if (job.suspends) {
      run_fibers();
    } else if (job.lanes == 1) {
      run_singly();
    } else {
      run_rows();
    }
    if (job.watcher != nullptr) job.watcher->end_block();
    for (int axis = 0; axis < 3 && ++index[axis] == grid[axis]; ++axis) index[axis] = 0;
  }
}

std::string BlockRunner::position() const {
  std::string text = ", in block " + index_text(block_number(), job_->geometry.grid);
  if (job_->lanes == 1) text += ", thread " + index_text(thread(), job_->geometry.block);
  return text;
}

void BlockRunner::prepare(const GridJob& job) {
  job_ = &job;
  std::ranges::copy(job.geometry.block, size);
  std::ranges::copy(job.geometry.grid, grid);
  dynamic_shared_bytes = job.geometry.shared;

  // A gang may load a whole vector where only its first lanes are wanted.
  constexpr std::size_t slack = 256;
  const std::size_t bytes = job.kernel.shared_bytes + dynamic_shared_bytes + slack;
  if (shared_memory_.size() < bytes + abi::shared_alignment) {
    shared_memory_.resize(bytes + abi::shared_alignment);
    void* start = shared_memory_.data();
    std::size_t space = shared_memory_.size();
    shared = static_cast<std::byte*>(std::align(abi::shared_alignment, bytes, start, space));
  }

  running_ = fibers_.data();
  if (!job.suspends) return;
  fiber_count_ = static_cast<int>((size[0] + job.lanes - 1) / job.lanes * size[1] * size[2]);
  warp_count_ = job.lanes == 1 ? (fiber_count_ + abi::warp_size - 1) / abi::warp_size : 0;
  stacks_.reserve(fiber_count_);
  int number = 0;
  for (unsigned z = 0; z < size[2]; ++z) {
    for (unsigned y = 0; y < size[1]; ++y) {
      for (unsigned x = 0; x < size[0]; x += job.lanes, ++number) {
        Fiber& fiber = fibers_[number];
        fiber.stack_top = stacks_.top(number);
        fiber.number = number;
        fiber.x = x;
        fiber.y = y;
        fiber.z = z;
      }
    }
  }
}

void BlockRunner::run_rows() {
  for (unsigned z = 0; z < size[2]; ++z) {
    for (unsigned y = 0; y < size[1]; ++y) job_->entry(job_->arguments, this, 0, size[0], y, z);
  }
}

void BlockRunner::run_singly() {
  running_->stack_top = __builtin_frame_address(0);
  running_->number = 0;
  for (unsigned z = 0; z < size[2]; ++z) {
    for (unsigned y = 0; y < size[1]; ++y) {
      for (unsigned x = 0; x < size[0]; ++x, ++running_->number)
        job_->entry(job_->arguments, this, x, x + 1, y, z);
    }
  }
}

}  // namespace jitrun::cpu
