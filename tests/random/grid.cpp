#include "tests/random/grid.h"

#include <ucontext.h>
#include <algorithm>
#include <array>

namespace jitrun::test {
namespace {

struct Fiber {
  enum class State : std::uint8_t { ready, at_warp_operation, at_barrier, returned };

  shim::Thread thread;
  State state;
  unsigned mask;        // Of the warp operation that it waits at.
  unsigned long value;  // What it brought there, or its vote at a barrier.
  shim::WarpValues received;
  ucontext_t context;
  std::array<char, 64 << 10> stack;
};
using State = Fiber::State;

shim::Index3 extent_of(const Dim3& size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
          static_cast<unsigned>(size.z)};
}
unsigned volume(shim::Index3 size) { return size.x * size.y * size.z; }
shim::Index3 unflatten(unsigned flat, shim::Index3 size) {
  return {flat % size.x, flat / size.x % size.y, flat / size.x / size.y};
}

// Runs each thread until it waits or returns, then releases those whose wait is over, and repeats.
class Scheduler {
 public:
  Scheduler(shim::Entry entry, const shim::Argument* arguments, const LaunchConfig& shape)
      : entry_(entry),
        arguments_(arguments),
        grid_(extent_of(shape.grid)),
        block_(extent_of(shape.block)),
        storage_(std::make_unique_for_overwrite<Fiber[]>(volume(block_))),
        fibers_(storage_.get(), volume(block_)) {}

  void run() {
    active = this;
    for (unsigned block = 0; block < volume(grid_); ++block) {
      for (unsigned thread = 0; thread < fibers_.size(); ++thread) start(block, thread);
      do {
        resume_ready();
      } while (release_warps() || release_barrier());
    }
    active = nullptr;
  }

 private:
  void start(unsigned block, unsigned thread) {
    Fiber& fiber = fibers_[thread];
    fiber.thread = {.thread_index = unflatten(thread, block_),
                    .block_index = unflatten(block, grid_),
                    .block_size = block_,
                    .grid_size = grid_,
                    .lane = static_cast<int>(thread % shim::warp_size),
                    .sync_block = sync_block,
                    .sync_warp = sync_warp};
    fiber.state = State::ready;
    ::getcontext(&fiber.context);
    fiber.context.uc_stack = {.ss_sp = fiber.stack.data(), .ss_size = fiber.stack.size()};
    fiber.context.uc_link = &home_;
    ::makecontext(&fiber.context, thread_main, 0);
  }

  void resume_ready() {
    for (Fiber& fiber : fibers_) {
      if (fiber.state != State::ready) continue;
      current_ = &fiber;
      running_ = &fiber.thread;
      ::swapcontext(&home_, &fiber.context);
    }
  }

  // These return whether they released any thread.
  bool release_warps() {
    bool released = false;
    for (std::size_t k = 0; k < fibers_.size(); ++k) {
      if (fibers_[k].state != State::at_warp_operation) continue;
      const std::span rest = fibers_.subspan(k - fibers_[k].thread.lane);
      const std::span warp = rest.first(std::min<std::size_t>(rest.size(), shim::warp_size));
      released |= release_lanes(warp, fibers_[k].mask);
    }
    return released;
  }

  static bool release_lanes(std::span<Fiber> warp, unsigned mask) {
    shim::WarpValues values{};
    for (const Fiber& fiber : warp) {
      const int lane = fiber.thread.lane;
      if ((mask >> lane & 1) == 0 || fiber.state == State::returned) continue;
      if (fiber.state != State::at_warp_operation || fiber.mask != mask) return false;
      values.present |= 1U << lane;
      values.of_lane[lane] = fiber.value;
    }
    for (Fiber& fiber : warp) {
      if ((values.present >> fiber.thread.lane & 1) == 0) continue;
      fiber.received = values;
      fiber.state = State::ready;
    }
    return values.present != 0;
  }

  bool release_barrier() {
    votes_ = {};
    for (Fiber& fiber : fibers_) {
      if (fiber.state == State::returned) continue;
      if (fiber.state != State::at_barrier) throw std::runtime_error("the threads deadlock");
      ++(fiber.value != 0 ? votes_.yes : votes_.no);
      fiber.state = State::ready;
    }
    return votes_.yes + votes_.no != 0;
  }

  // The rest run on the fibers.
  static void thread_main() {
    active->entry_(active->arguments_, &active->running_);
    active->current_->state = State::returned;
  }
  static void wait(State state, unsigned mask, unsigned long value) {
    Fiber& self = *active->current_;
    self.state = state;
    self.mask = mask;
    self.value = value;
    ::swapcontext(&self.context, &active->home_);
  }
  static shim::BarrierVotes sync_block(bool vote) {
    wait(State::at_barrier, 0, vote ? 1 : 0);
    return active->votes_;
  }
  static shim::WarpValues sync_warp(unsigned mask, unsigned long value) {
    wait(State::at_warp_operation, mask, value);
    return active->current_->received;
  }

  static inline Scheduler* active = nullptr;

  shim::Entry entry_;
  const shim::Argument* arguments_;
  shim::Index3 grid_, block_;
  std::unique_ptr<Fiber[]> storage_;
  std::span<Fiber> fibers_;
  Fiber* current_ = nullptr;
  const shim::Thread* running_ = nullptr;
  shim::BarrierVotes votes_{};
  ucontext_t home_{};
};

}  // namespace

void run_grid(shim::Entry entry, const shim::Argument* arguments, const LaunchConfig& shape) {
  Scheduler(entry, arguments, shape).run();
}

}  // namespace jitrun::test
