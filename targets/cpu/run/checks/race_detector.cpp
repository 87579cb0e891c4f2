// Each cell of memory remembers its last write and two reads. An access races with one of those if
// either writes, one of the two is plain, and nothing orders them.
#include "targets/cpu/run/checks/race_detector.h"

#include <algorithm>
#include <cstring>

#include "targets/cpu/check_abi.h"

namespace jitrun::cpu {
namespace {

using enum ShadowPage::Plane;

Moment moment_of(Record record) { return record >> access_bits; }
Record make_record(Moment moment, unsigned access) {
  return moment << access_bits | (access & (abi::strong | abi::line_bits));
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

// A thread's locals are where those of the next will be.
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
      visit(page, cell, address - offset + (cell << shift));
    } while (++cell < (offset + part) >> shift);
    address += part;
    size -= part;
  }
}

// Nothing before `horizon` matters: an earlier loop, or another block's use of the shared memory.
inline bool RaceDetector::is_ordered(Record earlier, Moment horizon, int thread) const {
  const Moment moment = moment_of(earlier);
  return moment < horizon ||
         (moment >= order_.block_start() && order_.within_block(moment, thread));
}

inline bool RaceDetector::conflicts(Record earlier, Record now, Moment horizon, int thread) const {
  return !is_ordered(earlier, horizon, thread) && (earlier & now & abi::strong) == 0 &&
         !order_.through_atomics(moment_of(earlier), (earlier & abi::strong) != 0, thread);
}

void RaceDetector::read(const void* pointer, long size, unsigned access) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (!is_watched(address) || size == 0) return;
  const int me = thread();
  const bool shared = is_shared(address);
  const Moment horizon = shared ? order_.block_start() : order_.start();
  const Record now = make_record(order_.now(me), access);
  bool written = false;  // Any part will do, because a struct has padding.
  for_each_cell(address, size, [&](ShadowPage& page, std::size_t cell, std::uintptr_t at) {
    const Record write = page.get(writes, cell);
    if (conflicts(write, now, horizon, me)) [[unlikely]] {
      report_race({at, now}, false, write, true);
    }
    written |= moment_of(write) >= horizon;
    // Whatever races with a read that this one follows, races with this one too. And a plain read
    // from an earlier block races with any write, unless atomics come to order it.
    const Record first = page.get(reads, cell);
    if (is_ordered(first, horizon, me)) {
      page.set(reads, cell, now);
    } else if (moment_of(first) >= order_.block_start() || (first & abi::strong) != 0 ||
               order_.has_releases()) {
      page.set(other_reads, cell, now);
    }
  });
  if (shared && !written && !unwritten_) unwritten_ = {address, now};
  if ((access & abi::acquires) != 0) order_.acquire(me);
}

void RaceDetector::write(const void* pointer, long size, unsigned access) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (!is_watched(address)) return;
  const int me = thread();
  const Moment horizon = is_shared(address) ? order_.block_start() : order_.start();
  const Record now = make_record(order_.now(me), access);
  for_each_cell(address, size, [&](ShadowPage& page, std::size_t cell, std::uintptr_t at) {
    const Record write = page.get(writes, cell);
    page.set(writes, cell, now);
    if (conflicts(write, now, horizon, me)) [[unlikely]] {
      // Threads that all write one value, as to a flag, get that value whichever is last.
      if ((access & abi::unchanged) != 0 && (write & abi::strong) == 0) return;
      report_race({at, now}, true, write, true);
    }
    for (const ShadowPage::Plane plane : {reads, other_reads}) {
      const Record read = page.get(plane, cell);
      if (conflicts(read, now, horizon, me)) [[unlikely]] {
        report_race({at, now}, true, read, false);
      }
    }
  });
  if ((access & abi::strong) != 0) order_.release(me);
}

void RaceDetector::forget(const void* address, long size) {
  for_each_cell(reinterpret_cast<std::uintptr_t>(address), size,
                [](ShadowPage& page, std::size_t cell, std::uintptr_t) {
                  for (const ShadowPage::Plane plane : {writes, reads, other_reads}) {
                    if (page.get(plane, cell) != 0) page.set(plane, cell, 0);
                  }
                });
}

// A loop within an iteration runs in order, and is a part of that iteration.
void RaceDetector::enter_loop(bool in_order, const void* stack_top) {
  if (++loop_depth_ > 1) return;
  watching_ = !in_order;
  stack_top_ = stack_top;
  order_.begin_grid();
  order_.begin_block();
  roster_.clear();
}

void RaceDetector::leave_loop() {
  if (--loop_depth_ == 0) watching_ = false;
}

void RaceDetector::begin_iteration(std::span<const long> index) {
  if (loop_depth_ > 1 || !watching_) return;
  order_.begin_block();
  roster_.add(order_.block_start(), index);
}

void RaceDetector::begin_block() {
  const abi::Block& block = runner_->block();
  shared_ = reinterpret_cast<std::uintptr_t>(block.shared);
  shared_bytes_ = job_->kernel.shared_bytes + block.dynamic_shared_bytes;
  // Until it is reported, what nothing wrote may be used as an index.
  std::memset(block.shared, 0, shared_bytes_);
  std::ranges::fill(threads_, Standing::expected);
  order_.begin_block();
  const long number = runner_->block_number();
  roster_.add(order_.block_start(), {&number, 1});
}

void RaceDetector::reach_barrier(unsigned id, unsigned line) {
  if (!first_arrival_) first_arrival_ = {id, line, thread()};
  if (first_arrival_->id != id) report_barrier(thread(), line);
  threads_[thread()] = Standing::arrived;
}

void RaceDetector::pass_barrier() {
  const auto absent = std::ranges::find(threads_, Standing::expected);
  if (absent != threads_.end())
    report_barrier(static_cast<int>(absent - threads_.begin()), std::nullopt);
  report_unwritten();
  std::ranges::replace(threads_, Standing::arrived, Standing::expected);
  first_arrival_.reset();
  order_.pass_barrier();
}

}  // namespace jitrun::cpu
