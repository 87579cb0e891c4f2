#include "targets/cpu/run/block_runner.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/support/text.h"
#include "targets/host/call_scope.h"

namespace jitrun::cpu {
namespace {

// A gang may load a whole vector where only its first lanes are wanted.
constexpr std::size_t slack = 256;
// What fills that slack. It is the most likely place for a write beyond `extern __shared__` memory.
constexpr auto sentinel = [] {
  std::array<unsigned char, slack> bytes{};
  for (std::size_t k = 0; k < slack; ++k) bytes[k] = static_cast<unsigned char>(0xA5 + (k * 29));
  return bytes;
}();

const abi::SharedVariable* extern_variable(const abi::GridKernel& kernel) {
  const std::span variables(kernel.shared, kernel.shared_count);
  const auto found = std::ranges::find(variables, 0U, &abi::SharedVariable::size);
  return found != variables.end() ? &*found : nullptr;
}

std::byte* aligned_within(std::vector<std::byte>& memory, std::size_t bytes,
                          std::size_t alignment) {
  if (memory.size() < bytes + alignment) memory.resize(bytes + alignment);
  void* start = memory.data();
  std::size_t space = memory.size();
  return static_cast<std::byte*>(std::align(alignment, bytes, start, space));
}

}  // namespace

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
  const host::CallState& call = host::CallScope::current();
  for (long left = last_block - first_block; left > 0; --left) {
    call.check_stop();
    if (job.watcher != nullptr) job.watcher->begin_block();
    switch (job.schedule) {
      case Schedule::block: job.entry(job.arguments, this, 0, size[0], 0, 0); break;
      case Schedule::rows: run_rows(); break;
      case Schedule::threads: run_singly(); break;
      case Schedule::fibers: run_fibers(); break;
    }
    if (job.watcher != nullptr) job.watcher->end_block();
    for (int axis = 0; axis < 3 && ++index[axis] == grid[axis]; ++axis) index[axis] = 0;
  }
  check_shared_size();
}

// Finds writes just past the dynamic shared memory. A launch often omits its size, or gives it in
// elements instead of bytes.
void BlockRunner::check_shared_size() const {
  const abi::SharedVariable* variable = extern_variable(job_->kernel);
  if (variable == nullptr || std::memcmp(shared_end(), sentinel.data(), slack) == 0) return;
  raise<KernelError>(
      "{}: the kernel wrote past the end of extern __shared__ '{}'. The launch gives it {} bytes.",
      host::CallScope::current().entry.name, variable->name, dynamic_shared_bytes);
}

std::string BlockRunner::position() const {
  std::string text = ", in block " + index_text(block_number(), job_->geometry.grid);
  if (job_->schedule >= Schedule::threads)
    text += ", thread " + index_text(thread(), job_->geometry.block);
  return text;
}

void BlockRunner::prepare(const GridJob& job) {
  job_ = &job;
  std::ranges::copy(job.geometry.block, size);
  std::ranges::copy(job.geometry.grid, grid);
  dynamic_shared_bytes = job.geometry.shared;

  // Reserve the most that any launch could ask for, so that a kernel that was given too little
  // overwrites nothing else.
  const bool has_extern = extern_variable(job.kernel) != nullptr;
  const std::size_t dynamic_room = has_extern ? abi::most_shared_bytes : dynamic_shared_bytes;
  shared = aligned_within(shared_memory_, job.kernel.shared_bytes + dynamic_room + slack,
                          abi::shared_alignment);
  if (has_extern) std::memcpy(shared_end(), sentinel.data(), slack);

  running_ = fibers_.data();
  if (job.schedule != Schedule::fibers) return;
  fiber_count_ = static_cast<int>(job.geometry.threads());
  warp_count_ = (fiber_count_ + abi::warp_size - 1) / abi::warp_size;
  stacks_.reserve(fiber_count_);
  int number = 0;
  for (unsigned z = 0; z < size[2]; ++z) {
    for (unsigned y = 0; y < size[1]; ++y) {
      for (unsigned x = 0; x < size[0]; ++x, ++number) {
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

unsigned BlockRunner::fill_frames(unsigned lanes, std::size_t frame_bytes) {
  const unsigned count = (size[0] + lanes - 1) / lanes * size[1] * size[2];
  frames = aligned_within(frame_memory_, count * frame_bytes, abi::frame_alignment);
  std::byte* frame = frames;
  for (unsigned z = 0; z < size[2]; ++z) {
    for (unsigned y = 0; y < size[1]; ++y) {
      for (unsigned x = 0; x < size[0]; x += lanes, frame += frame_bytes)
        new (frame) abi::GangFrame{0, x, std::min(x + lanes, size[0]), y, z};
    }
  }
  return count;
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
