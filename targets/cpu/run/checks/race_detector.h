// racecheck: watches one call or launch, which runs on one thread. A finding is a KernelError.
#pragma once

#include <optional>

#include "targets/cpu/check_abi.h"
#include "targets/cpu/run/block_runner.h"
#include "targets/cpu/run/checks/iteration_log.h"
#include "targets/cpu/run/checks/shadow.h"

namespace jitrun::cpu {

class CheckedCall;

class RaceDetector final : public BlockWatcher {
 public:
  /// `job` is null for a jit function.
  RaceDetector(const CheckedCall& call, const GridJob* job);

  // As in abi::Checks.
  void read(const void* pointer, long size, unsigned bits);
  void write(const void* pointer, long size, unsigned bits);
  void fence(int across_blocks) { order_.fence(across_blocks != 0); }
  void reach_barrier(unsigned id, unsigned line);
  void give_up_barriers(unsigned first, unsigned last) {
    threads_[thread()].given_up.add({first, last});
  }
  /// Freed memory may go to another thread next.
  void forget(const void* address, long size);

  /// These are for the outermost parallel loop. The locals of its body lie below `stack_top`.
  void enter_loop(bool in_order, const void* stack_top);
  void leave_loop() { watching_ = false; }
  void begin_iteration(std::span<const long> index);

  void begin_block() override;
  void pass_barrier() override;
  void meet_in_warp(int warp, unsigned lanes) override { order_.meet_in_warp(warp, lanes); }
  void end_block() override { report_unwritten(); }

 private:
  // Where a thread stands with the next barrier.
  struct BarrierState {
    bool arrived = false;
    abi::BarrierRange given_up;  // Since it last arrived at one.
  };

  struct Arrival {
    unsigned id, line;
    int thread;
  };

  struct Touch {
    std::uintptr_t address;
    Record record;
  };

  using Plane = ShadowPage::Plane;

  struct Cell {
    ShadowPage& page;
    std::size_t number;
    std::uintptr_t address;

    Record get(Plane plane) const { return page.get(plane, number); }
    void set(Plane plane, Record record) const { page.set(plane, number, record); }
  };

  // The access that is being checked.
  struct Access {
    Record record;
    // Nothing before this matters: an earlier loop, or another block's use of the shared memory.
    Timestamp horizon;
    int thread;
    bool writes;
  };

  int thread() const { return runner_ != nullptr ? runner_->thread() : 0; }
  bool is_watched(std::uintptr_t address) const;
  bool is_shared(std::uintptr_t address) const { return address - shared_ < shared_bytes_; }
  template <class Visit>
  void for_each_cell(std::uintptr_t address, std::uintptr_t size, Visit visit);
  Access access_to(std::uintptr_t address, unsigned bits, bool writes) const;
  bool is_plainly_ordered(Record earlier, const Access& access) const;
  bool is_ordered(Record earlier, const Access& access) const;
  bool conflicts(Record earlier, const Access& access) const;
  void check(const Cell& cell, Plane plane, const Access& access) const;
  void check_both(const Cell& cell, Plane plane, const Access& access) const;
  bool needs_second(Record first) const;
  void note(const Cell& cell, Plane plane, const Access& access) const;
  ShadowPage* simple_page(std::uintptr_t address, long size, unsigned bits) const;
  [[gnu::noinline]] void read_any(std::uintptr_t address, long size, unsigned bits);
  [[gnu::noinline]] void write_any(std::uintptr_t address, long size, unsigned bits);
  void write_strongly(std::uintptr_t address, long size, const Access& access);

  // In race_reports.cpp.
  std::string describe(std::uintptr_t address) const;
  std::string who(Timestamp moment) const;
  [[noreturn]] void report(unsigned line, const std::string& message) const;
  [[noreturn]] void report_race(Touch now, bool writes, Record earlier, bool wrote) const;
  [[noreturn]] void report_barrier(int absent, std::optional<unsigned> other_line) const;
  void report_unwritten() const;

  const CheckedCall& call_;
  const GridJob* job_;
  const BlockRunner* runner_;
  bool watching_;
  const void* stack_top_ = nullptr;
  std::uintptr_t shared_ = 0;
  std::uintptr_t shared_bytes_ = 0;

  Ordering order_;
  IterationLog iterations_;
  std::vector<BarrierState> threads_;
  std::optional<Arrival> first_arrival_;
  // Held back until the next barrier: a write may yet show that the real fault is a race.
  std::optional<Touch> unwritten_;
  Shadow shadow_;
};

/// A Record is a Timestamp, then the access's abi::strong bit and its line.
inline constexpr int access_bits = 16;

}  // namespace jitrun::cpu
