#include "targets/cpu/run/checks/ordering.h"

#include <algorithm>
#include <array>
#include <span>

namespace jitrun::cpu {

using abi::warp_size;

Ordering::Ordering(int threads)
    : acquired_(threads), warp_met_((threads + warp_size - 1) / warp_size) {}

void Ordering::begin_grid() {
  start_ = advance();
  releases_.clear();
}

void Ordering::pass_barrier() {
  barrier_ = advance();
  block_acquired_ = latest_acquire_;
}

void Ordering::meet_in_warp(int warp, unsigned lanes) {
  const Timestamp time = meeting_ = advance();
  const auto for_each_member = [&](auto visit) {
    for (int lane = 0; lane < warp_size; ++lane) {
      if ((lanes >> lane & 1) != 0) visit(lane, (warp * warp_size) + lane);
    }
  };
  if (latest_acquire_ > block_start_) {
    Timestamp latest = 0;
    for_each_member([&](int, int thread) { latest = std::max(latest, acquired_[thread]); });
    for_each_member([&](int, int thread) { acquired_[thread] = latest; });
  }
  if (lanes == ~0U) {
    warp_met_[warp] = time;
    return;
  }
  lane_met_.resize(acquired_.size() * warp_size);
  const auto heard_by = [&](std::size_t thread) {
    return std::span(lane_met_).subspan(thread * warp_size).first<warp_size>();
  };
  std::array<Timestamp, warp_size> heard{};
  for_each_member([&](int, int thread) {
    std::ranges::transform(heard, heard_by(thread), heard.begin(), std::ranges::max);
  });
  for_each_member([&](int lane, int) { heard[lane] = time; });
  for_each_member([&](int, int thread) { std::ranges::copy(heard, heard_by(thread).begin()); });
}

bool Ordering::within_warp(Timestamp earlier, int thread) const {
  const int other = thread_of(earlier);
  if (other / warp_size != thread / warp_size) return false;
  return earlier < warp_met_[thread / warp_size] ||
         (!lane_met_.empty() && earlier < lane_met_[(thread * warp_size) + (other % warp_size)]);
}

void Ordering::fence(bool across_blocks) {
  fence_ = advance();
  if (across_blocks) grid_fence_ = fence_;
}

void Ordering::publish(int thread) {
  const bool repeats = !releases_.empty() && thread_of(releases_.back().time) == thread &&
                       releases_.back().fence == fence_ && releases_.back().barrier == barrier_;
  if (!repeats)
    releases_.push_back({advance() + thread, block_start_, barrier_, fence_, grid_fence_});
}

bool Ordering::through_atomics(Timestamp earlier, bool strong, int thread) const {
  const Timestamp acquired = std::max(acquired_[thread], block_acquired_);
  if (acquired < block_start_ || acquired < earlier) return false;
  if (strong) return true;
  for (auto release = std::ranges::lower_bound(releases_, earlier, {}, &Release::time);
       release != releases_.end() && release->block_start <= earlier && release->time < acquired;
       ++release) {
    const Timestamp fence = earlier >= block_start_ ? release->fence : release->grid_fence;
    const bool same_warp = thread_of(release->time) / warp_size == thread_of(earlier) / warp_size;
    if (earlier < fence && (earlier < release->barrier || same_warp)) return true;
  }
  return false;
}

}  // namespace jitrun::cpu
