// The threads of one block take turns. Each runs until it must wait, and then hands the processor
// straight to the next that is ready. Only when none is ready does anything look at the whole
// block.
#include <jitrun/error.hpp>

#include <algorithm>
#include <bit>

#include "runtime/support/text.h"
#include "targets/cpu/run/block_runner.h"
#include "targets/host/call_scope.h"

namespace jitrun::cpu {
namespace {

// The lanes at the earliest position normally go first. After this many turns in a row, all go,
// because the early ones may be polling for a write by a later one.
constexpr int most_passed_over = 4096;

template <class Visit>
void for_each_lane(unsigned lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

int warp_of(int thread) { return thread >> 5; }
unsigned bit_of(int thread) { return 1U << (thread & 31); }

}  // namespace

template <auto Member>
unsigned BlockRunner::suspend(abi::Block* block, unsigned a, unsigned b, unsigned c) {
  const Chooser choose = [](void* runner, unsigned a, unsigned b, unsigned c, Context suspended) {
    return (static_cast<BlockRunner*>(runner)->*Member)(a, b, c, suspended);
  };
  return jitrun_suspend(static_cast<BlockRunner*>(block), a, b, c, choose);
}

BlockRunner::BlockRunner() : Block{} {
  start_gangs = [](Block* block, unsigned lanes, std::size_t frame_bytes) {
    return static_cast<BlockRunner*>(block)->fill_frames(lanes, frame_bytes);
  };
  barrier = [](Block* block, int votes) {
    return static_cast<int>(suspend<&BlockRunner::at_barrier>(block, votes));
  };
  ballot = [](Block* block, unsigned mask, int predicate) {
    return suspend<&BlockRunner::at_exchange<Exchange::ballot>>(block, mask, predicate);
  };
  shuffle = [](Block* block, unsigned mask, unsigned value, int source) {
    return suspend<&BlockRunner::at_exchange<Exchange::shuffle>>(block, mask, value, source);
  };
  converge = [](Block* block, unsigned position) {
    return suspend<&BlockRunner::at_position>(block, position);
  };
}

void BlockRunner::run_fibers() {
  ready_ = at_barrier_ = nullptr;
  barrier_end_ = &at_barrier_;
  votes_ = 0;
  for (int number = fiber_count_; number-- > 0;) {
    Fiber& fiber = fibers_[number];
    fiber.context = stacks_.start(number, fiber_main, this);
    fiber.result = &fiber.received;
    fiber.next = std::exchange(ready_, &fiber);
  }
  for (int warp = 0; warp < warp_count_; ++warp) {
    const int missing = std::max(0, ((warp + 1) * abi::warp_size) - fiber_count_);
    warps_[warp] = {.live = ~0U >> missing};
  }
  suspend<&BlockRunner::enter_block>(this);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// After a failure, the block's other fibers are never resumed, and their stacks are not unwound.
void BlockRunner::fiber_main(void* runner) {
  auto& self = *static_cast<BlockRunner*>(runner);
  const Fiber& fiber = *self.running_;
  const GridJob& job = *self.job_;
  try {
    job.entry(job.arguments, &self, fiber.x, fiber.x + 1, fiber.y, fiber.z);
    suspend<&BlockRunner::at_end>(&self);
  } catch (...) {
    self.failure_ = std::current_exception();
  }
  suspend<&BlockRunner::leave_block>(&self);
}

inline Resumption BlockRunner::resume_next() {
  Fiber* fiber = ready_;
  if (fiber == nullptr) [[unlikely]] {
    return resume_after_idle();
  }
  running_ = fiber;
  ready_ = fiber->next;
  return {fiber->context, *fiber->result};
}

Resumption BlockRunner::enter_block(unsigned, unsigned, unsigned, Context host) {
  host_ = host;
  return resume_next();
}

Resumption BlockRunner::leave_block(unsigned, unsigned, unsigned, Context) { return {host_, 0}; }

Resumption BlockRunner::at_end(unsigned, unsigned, unsigned, Context) {
  warps_[warp_of(thread())].live &= ~bit_of(thread());
  return resume_next();
}

Resumption BlockRunner::at_barrier(unsigned votes, unsigned, unsigned, Context suspended) {
  Fiber* fiber = running_;
  fiber->context = suspended;
  fiber->result = &last_votes_;
  votes_ += votes;
  *barrier_end_ = fiber;
  barrier_end_ = &fiber->next;
  return resume_next();
}

template <BlockRunner::Exchange Kind>
Resumption BlockRunner::at_exchange(unsigned mask, unsigned value, unsigned source,
                                    Context suspended) {
  Fiber& fiber = *running_;
  // A lane that is not in its own mask is undefined in CUDA. Here it gets 0 without waiting.
  if ((mask & bit_of(fiber.number)) == 0) return {suspended, 0};
  fiber.context = suspended;
  fiber.result = &fiber.received;
  fiber.exchange = Kind;
  fiber.mask = mask;
  fiber.value = value;
  fiber.source = source % abi::warp_size;
  Warp& warp = warps_[warp_of(fiber.number)];
  warp.exchanging |= bit_of(fiber.number);
  if ((mask & warp.live & ~warp.exchanging) == 0) complete_exchange(warp_of(fiber.number), fiber);
  return resume_next();
}

Resumption BlockRunner::at_position(unsigned position, unsigned, unsigned, Context suspended) {
  Fiber& fiber = *running_;
  fiber.context = suspended;
  fiber.result = &fiber.received;
  fiber.value = position;
  warps_[warp_of(fiber.number)].converging |= bit_of(fiber.number);
  return resume_next();
}

// Puts the lanes at the front of the ready list, so that a warp runs on while its stacks are
// cached.
void BlockRunner::make_ready(int warp, unsigned lanes) {
  Fiber* const rest = ready_;
  Fiber** end = &ready_;
  for_each_lane(lanes, [&](int lane) {
    *end = &lane_of(warp, lane);
    end = &(*end)->next;
  });
  *end = rest;
}

bool BlockRunner::complete_exchange(int warp, const Fiber& member) {
  Warp& state = warps_[warp];
  const unsigned lanes = member.mask & state.live;
  if ((lanes & ~state.exchanging) != 0) return false;
  bool agree = true;
  unsigned votes = 0;
  for_each_lane(lanes, [&](int lane) {
    const Fiber& fiber = lane_of(warp, lane);
    agree &= fiber.exchange == member.exchange && (fiber.mask & state.live) == lanes;
    votes |= static_cast<unsigned>(fiber.value != 0) << lane;
  });
  if (!agree) return false;
  for_each_lane(lanes, [&](int lane) {
    Fiber& fiber = lane_of(warp, lane);
    if (member.exchange == Exchange::ballot) {
      fiber.received = votes;
    } else {
      fiber.received = (lanes & bit_of(fiber.source)) != 0 ? lane_of(warp, fiber.source).value : 0;
    }
  });
  state.exchanging &= ~lanes;
  make_ready(warp, lanes);
  if (job_->watcher != nullptr) job_->watcher->meet_in_warp(warp, lanes);
  return true;
}

// The lanes that are furthest behind go on, as on a GPU that keeps a warp in step.
void BlockRunner::release_converging(int warp) {
  Warp& state = warps_[warp];
  const bool release_all = ++state.passed_over > most_passed_over;
  do {
    unsigned earliest = abi::last_position;
    unsigned lanes = 0;
    for_each_lane(state.converging, [&](int lane) {
      const unsigned position = lane_of(warp, lane).value;
      if (position < earliest) lanes = 0;
      earliest = std::min(earliest, position);
      if (position == earliest) lanes |= bit_of(lane);
    });
    for_each_lane(lanes, [&](int lane) { lane_of(warp, lane).received = lanes; });
    state.converging &= ~lanes;
    make_ready(warp, lanes);
  } while (release_all && state.converging != 0);
  if (state.converging == 0) state.passed_over = 0;
}

Resumption BlockRunner::resume_after_idle() {
  int stuck = -1;
  for (int warp = warp_count_; warp-- > 0;) {
    const Warp& state = warps_[warp];
    // Lanes that have returned since may be all that an exchange was waiting for.
    bool moved = false;
    for_each_lane(state.exchanging,
                  [&](int lane) { moved |= complete_exchange(warp, lane_of(warp, lane)); });
    if (state.exchanging != 0) stuck = warp;
    if (moved || state.converging == 0) continue;
    host::CallScope::current().check_stop();  // It may be polling for ever.
    release_converging(warp);
  }
  if (ready_ != nullptr) return resume_next();
  if (stuck >= 0) report_deadlock(stuck);
  if (barrier_end_ == &at_barrier_) return {host_, 0};

  if (job_->watcher != nullptr) job_->watcher->pass_barrier();
  *barrier_end_ = nullptr;
  barrier_end_ = &at_barrier_;
  ready_ = at_barrier_;
  last_votes_ = std::exchange(votes_, 0);
  return resume_next();
}

void BlockRunner::report_deadlock(int warp) const {
  const Warp& state = warps_[warp];
  const Fiber* lanes = fibers_.data() + std::ptrdiff_t{warp} * abi::warp_size;
  const auto describe = [&](const Fiber& fiber) {
    const std::string thread = index_text(fiber.number, job_->geometry.block);
    if ((state.exchanging & bit_of(fiber.number)) == 0)
      return fmt::format("thread {} waits at __syncthreads", thread);
    return fmt::format("thread {} waits in a {} with mask {:#010x}", thread,
                       fiber.exchange == Exchange::shuffle ? "shuffle" : "vote or __syncwarp",
                       fiber.mask);
  };
  const Fiber& waiter = lanes[std::countr_zero(state.exchanging)];
  const Fiber* absent = &waiter;
  for_each_lane(waiter.mask & state.live, [&](int lane) {
    const bool came = (state.exchanging & bit_of(lane)) != 0 &&
                      lanes[lane].exchange == waiter.exchange && lanes[lane].mask == waiter.mask;
    if (!came && absent == &waiter) absent = &lanes[lane];
  });
  raise<KernelError>("{}: deadlock in block {}: {}, but {}", host::CallScope::current().entry.name,
                     index_text(block_number(), job_->geometry.grid), describe(waiter),
                     describe(*absent));
}

}  // namespace jitrun::cpu
