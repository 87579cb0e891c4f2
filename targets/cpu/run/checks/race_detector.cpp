// Each cell of memory remembers its last plain write, and two accesses of each other kind. A new
// access races with one of those if either writes, one of the two is plain, and nothing orders
// them.
#include "targets/cpu/run/checks/race_detector.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace jitrun::cpu {
namespace {

using enum ShadowPage::Plane;

Timestamp moment_of(Record record) { return record >> access_bits; }

constexpr bool holds_writes(ShadowPage::Plane plane) {
  return plane == writes || plane == equal_writes || plane == strong_writes ||
         plane == ShadowPage::second(strong_writes);
}

}  // namespace

RaceDetector::RaceDetector(const CheckedCall& call, const GridJob* job)
    : call_(call),
      job_(job),
      runner_(job != nullptr ? &BlockRunner::current() : nullptr),
      watching_(job != nullptr),
      order_(job != nullptr ? static_cast<int>(job->geometry.threads()) : 1),
      threads_(job != nullptr ? job->geometry.threads() : 1) {
  order_.begin_grid();
}

// The running thread's stack is not watched: the next thread reuses it, which would look like a
// race.
inline bool RaceDetector::is_watched(std::uintptr_t address) const {
  const auto top =
      reinterpret_cast<std::uintptr_t>(runner_ != nullptr ? runner_->stack_top() : stack_top_);
  const auto bottom = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return watching_ && (address < bottom || address >= top);
}

template <class Visit>
void RaceDetector::for_each_cell(std::uintptr_t address, std::uintptr_t size, Visit visit) {
  while (size != 0) {
    ShadowPage& page = shadow_.page_of(address);
    const std::uintptr_t offset = address % ShadowPage::bytes;
    const std::uintptr_t part = std::min(size, ShadowPage::bytes - offset);
    const int shift = page.fit(offset, part);
    std::size_t cell = offset >> shift;
    do {
      visit(Cell{page, cell, address - offset + (cell << shift)});
    } while (++cell < (offset + part) >> shift);
    address += part;
    size -= part;
  }
}

inline bool RaceDetector::is_plainly_ordered(Record earlier, const Access& access) const {
  const Timestamp moment = moment_of(earlier);
  return moment < access.horizon ||
         (moment >= order_.block_start() && order_.by_thread_or_barrier(moment, access.thread));
}

inline bool RaceDetector::is_ordered(Record earlier, const Access& access) const {
  const Timestamp moment = moment_of(earlier);
  return is_plainly_ordered(earlier, access) ||
         (moment >= order_.block_start() && order_.within_warp(moment, access.thread));
}

inline bool RaceDetector::conflicts(Record earlier, const Access& access) const {
  return !is_ordered(earlier, access) &&
         !order_.through_atomics(moment_of(earlier), (earlier & abi::strong) != 0, access.thread);
}

inline void RaceDetector::check(const Cell& cell, Plane plane, const Access& access) const {
  const Record earlier = cell.get(plane);
  if (conflicts(earlier, access)) [[unlikely]] {
    report_race({cell.address, access.record}, access.writes, earlier, holds_writes(plane));
  }
}

inline void RaceDetector::check_both(const Cell& cell, Plane plane, const Access& access) const {
  check(cell, plane, access);
  check(cell, ShadowPage::second(plane), access);
}

// Whether an access that `first` is not ordered with must be recorded beside it. Not if `first` is
// from an earlier block: it then races with every later write anyway, unless atomics order them.
inline bool RaceDetector::needs_second(Record first) const {
  return moment_of(first) >= order_.block_start() || order_.has_releases();
}

// Records the access. It replaces a record that is ordered before it, because whatever races with
// that one races with this one too.
inline void RaceDetector::note(const Cell& cell, Plane plane, const Access& access) const {
  const Record first = cell.get(plane);
  if (is_ordered(first, access)) {
    cell.set(plane, access.record);
  } else if (needs_second(first)) {
    cell.set(ShadowPage::second(plane), access.record);
  }
}

inline RaceDetector::Access RaceDetector::access_to(std::uintptr_t address, unsigned bits,
                                                    bool writes) const {
  const int me = thread();
  return {.record = order_.now(me) << access_bits | (bits & (abi::strong | abi::line_bits)),
          .horizon = is_shared(address) ? order_.block_start() : order_.start(),
          .thread = me,
          .writes = writes};
}

// The page of a plain access to one whole cell, if it is at hand and has seen only plain accesses.
inline ShadowPage* RaceDetector::simple_page(std::uintptr_t address, long size,
                                             unsigned bits) const {
  ShadowPage* page = shadow_.recent_page_of(address);
  const bool is_simple = page != nullptr && (bits & abi::strong) == 0 && page->is_plain() &&
                         page->is_cell(address, size);
  return is_simple ? page : nullptr;
}

// read() and write() settle the common cases without a call, and leave the rest to the general
// forms.
void RaceDetector::read(const void* pointer, long size, unsigned bits) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (!is_watched(address)) return;
  ShadowPage* page = simple_page(address, size, bits);
  if (page == nullptr || !page->has(reads)) return read_any(address, size, bits);
  const std::size_t cell = page->cell_at(address % ShadowPage::bytes);
  const Access access = access_to(address, bits, false);
  const Record write = page->get(writes, cell);
  if (moment_of(write) < access.horizon ? is_shared(address) : !is_plainly_ordered(write, access))
    return read_any(address, size, bits);

  const Record first = page->get(reads, cell);
  if (is_plainly_ordered(first, access)) return page->set(reads, cell, access.record);
  if (!needs_second(first)) return;
  if (order_.warp_met_since(moment_of(first)) || !page->has(ShadowPage::second(reads)))
    return read_any(address, size, bits);
  page->set(ShadowPage::second(reads), cell, access.record);
}

void RaceDetector::write(const void* pointer, long size, unsigned bits) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (!is_watched(address)) return;
  ShadowPage* page = simple_page(address, size, bits);
  if (page == nullptr || !page->has(writes)) return write_any(address, size, bits);
  const std::size_t cell = page->cell_at(address % ShadowPage::bytes);
  const Access access = access_to(address, bits, true);
  for (const Plane plane : {writes, reads, ShadowPage::second(reads)}) {
    if (!is_plainly_ordered(page->get(plane, cell), access)) return write_any(address, size, bits);
  }
  page->set(writes, cell, access.record);
}

void RaceDetector::read_any(std::uintptr_t address, long size, unsigned bits) {
  if (size == 0) return;
  const Access access = access_to(address, bits, false);
  const bool is_strong = (bits & abi::strong) != 0;
  Record last_write = 0;  // To any part, because a struct has padding.
  for_each_cell(address, size, [&](const Cell& cell) {
    check(cell, writes, access);
    last_write = std::max(last_write, cell.get(writes));
    if (!cell.page.is_plain()) {
      if (!is_strong) check_both(cell, strong_writes, access);
      last_write = std::max(last_write, cell.get(strong_writes));
    }
    note(cell, is_strong ? strong_reads : reads, access);
  });
  if (is_shared(address) && moment_of(last_write) < access.horizon && !unwritten_ &&
      (bits & abi::part_of_copy) == 0) {
    unwritten_ = {address, access.record};
  }
  if ((bits & abi::acquires) != 0) order_.acquire(access.thread);
}

void RaceDetector::write_any(std::uintptr_t address, long size, unsigned bits) {
  const Access access = access_to(address, bits, true);
  if ((bits & abi::strong) != 0) return write_strongly(address, size, access);
  const bool unchanged = (bits & abi::unchanged) != 0;
  for_each_cell(address, size, [&](const Cell& cell) {
    // Threads that all write one value, as to a flag, get that value whichever is last.
    if (unchanged && conflicts(cell.get(writes), access)) [[unlikely]] {
      cell.set(equal_writes, cell.get(writes));
    } else {
      check(cell, writes, access);
      check_both(cell, reads, access);
    }
    if (!cell.page.is_plain()) {
      if (!unchanged) check(cell, equal_writes, access);
      check_both(cell, strong_writes, access);
      check_both(cell, strong_reads, access);
    }
    cell.set(writes, access.record);
  });
}

void RaceDetector::write_strongly(std::uintptr_t address, long size, const Access& access) {
  for_each_cell(address, size, [&](const Cell& cell) {
    check(cell, writes, access);
    check(cell, equal_writes, access);
    check_both(cell, reads, access);
    note(cell, strong_writes, access);
  });
  order_.release(access.thread);
}

void RaceDetector::forget(const void* address, long size) {
  for_each_cell(reinterpret_cast<std::uintptr_t>(address), size,
                [](const Cell& cell) { cell.page.clear(cell.number); });
}

void RaceDetector::enter_loop(bool in_order, const void* stack_top) {
  watching_ = !in_order;
  stack_top_ = stack_top;
  order_.begin_grid();
  order_.begin_block();
  iterations_.clear();
}

void RaceDetector::begin_iteration(std::span<const long> index) {
  if (!watching_) return;
  order_.begin_block();
  iterations_.add(order_.block_start(), index);
}

void RaceDetector::begin_block() {
  const abi::Block& block = runner_->block();
  shared_ = reinterpret_cast<std::uintptr_t>(block.shared);
  shared_bytes_ = job_->kernel.shared_bytes + block.dynamic_shared_bytes;
  // A read of unwritten shared memory is reported only at the next barrier. Until then the kernel
  // may use the value as an index, so make it 0.
  std::memset(block.shared, 0, shared_bytes_);
  std::ranges::fill(threads_, BarrierState{});
  order_.begin_block();
  const long number = runner_->block_number();
  iterations_.add(order_.block_start(), {&number, 1});
}

void RaceDetector::reach_barrier(unsigned id, unsigned line) {
  if (!first_arrival_) first_arrival_ = {id, line, thread()};
  if (first_arrival_->id != id) report_barrier(thread(), line);
  threads_[thread()] = {.arrived = true};
}

void RaceDetector::pass_barrier() {
  const unsigned id = first_arrival_.value_or(Arrival{}).id;
  for (std::size_t k = 0; k < threads_.size(); ++k) {
    if (!std::exchange(threads_[k].arrived, false) && !threads_[k].given_up.holds(id))
      report_barrier(static_cast<int>(k), std::nullopt);
  }
  report_unwritten();
  first_arrival_.reset();
  order_.pass_barrier();
}

}  // namespace jitrun::cpu
