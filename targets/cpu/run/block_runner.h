// Runs blocks of a `__global__` kernel on the calling thread, one after another.
#pragma once

#include <array>
#include <exception>
#include <memory>
#include <string>

#include "runtime/dispatch/geometry.h"
#include "targets/cpu/grid_abi.h"
#include "targets/cpu/run/fiber.h"

namespace jitrun::cpu {

/// Observes the events that order the threads of a block, for racecheck. Its methods may throw.
class BlockWatcher {
 public:
  virtual ~BlockWatcher() = default;
  virtual void begin_block() = 0;
  virtual void pass_barrier() = 0;
  virtual void meet_in_warp(int warp, unsigned lanes) = 0;
  virtual void end_block() = 0;
};

/// What one call of an entry runs.
enum class Schedule {
  block,
  rows,
  threads,
  fibers,  ///< A thread, on a stack of its own.
};

/// What all the blocks of a launch have in common.
struct GridJob {
  Geometry geometry;
  const abi::GridKernel& kernel;
  const abi::Slot* arguments;
  abi::RowEntry entry;
  Schedule schedule;
  BlockWatcher* watcher = nullptr;
};

/// "(3, 1, 0)": the index of the thread or block that comes at `number`, with x changing fastest.
std::string index_text(long number, const Extents& extents);

class BlockRunner : abi::Block {
 public:
  /// This thread's. It keeps its stacks from one launch to the next.
  static BlockRunner& current();

  BlockRunner();
  /// Passes on what the kernel throws.
  void run(const GridJob& job, long first_block, long last_block);

  // These hold while a block runs.
  const GridJob& job() const { return *job_; }
  const abi::Block& block() const { return *this; }
  long block_number() const {
    return index[0] + (grid[0] * (index[1] + (long{grid[1]} * index[2])));
  }
  /// The running thread's number in its block, if each call runs one thread.
  int thread() const { return running_->number; }
  /// The running thread's local variables are all below this.
  const void* stack_top() const { return running_->stack_top; }
  /// ", in block (1, 0, 0), thread (5, 0, 0)".
  std::string position() const;

 private:
  enum class Exchange : unsigned char { ballot, shuffle };

  // A thread of the block.
  struct alignas(64) Fiber {
    Context context;
    Fiber* next;  // In the list that holds it, if it is ready or at the barrier.
    const unsigned* result;
    const void* stack_top;
    int number;
    unsigned short x, y, z;
    // The arguments and the result of the ballot or shuffle at which it waits.
    Exchange exchange;
    unsigned char source;
    unsigned mask, value, received;
  };

  // Each is a set of lanes.
  struct Warp {
    unsigned live, exchanging, converging;
    int passed_over;  // How often in a row some converging lanes were left waiting.
  };

  void prepare(const GridJob& job);
  std::byte* shared_end() const {
    return shared + job_->kernel.shared_bytes + dynamic_shared_bytes;
  }
  void check_shared_size() const;
  unsigned fill_frames(unsigned lanes, std::size_t frame_bytes);
  void run_rows();
  void run_singly();
  void run_fibers();
  static void fiber_main(void* runner);

  // In block_scheduler.cpp.
  template <auto Member>
  static unsigned suspend(abi::Block* block, unsigned a = 0, unsigned b = 0, unsigned c = 0);
  Resumption enter_block(unsigned, unsigned, unsigned, Context host);
  Resumption leave_block(unsigned, unsigned, unsigned, Context);
  Resumption at_end(unsigned, unsigned, unsigned, Context);
  Resumption at_barrier(unsigned votes, unsigned, unsigned, Context suspended);
  template <Exchange Kind>
  Resumption at_exchange(unsigned mask, unsigned value, unsigned source, Context suspended);
  Resumption at_position(unsigned position, unsigned, unsigned, Context suspended);
  Resumption resume_next();
  Resumption resume_after_idle();
  bool complete_exchange(int warp, const Fiber& member);
  void release_converging(int warp);
  void make_ready(int warp, unsigned lanes);
  [[noreturn]] void report_deadlock(int warp) const;
  Fiber& lane_of(int warp, int lane) { return fibers_[(warp * abi::warp_size) + lane]; }

  const GridJob* job_ = nullptr;
  Fiber* running_ = nullptr;
  Fiber* ready_ = nullptr;
  Fiber* at_barrier_ = nullptr;
  Fiber** barrier_end_ = &at_barrier_;
  unsigned votes_ = 0;
  unsigned last_votes_ = 0;
  int fiber_count_ = 0;
  int warp_count_ = 0;
  Context host_ = nullptr;
  std::exception_ptr failure_;

  std::array<Warp, abi::most_block_threads / abi::warp_size> warps_{};
  std::array<Fiber, abi::most_block_threads> fibers_{};
  FiberStacks stacks_;
  std::vector<std::byte> shared_memory_;
  std::vector<std::byte> frame_memory_;
};

}  // namespace jitrun::cpu
