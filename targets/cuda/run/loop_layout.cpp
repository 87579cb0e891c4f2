#include "targets/cuda/run/loop_layout.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace jitrun::cuda {
namespace {

using abi::gpu::block_size, abi::gpu::strip_size, abi::gpu::warp_size;
using abi::gpu::Loop;

long divide_up(long count, long unit) { return ((count - 1) / unit) + 1; }
double ratio(long a, long b) { return static_cast<double>(a) / static_cast<double>(b); }
long power_below(double count) {
  return static_cast<long>(std::bit_floor(static_cast<std::uint64_t>(std::clamp(count, 1.0, 1e9))));
}

// The time for tiles of one size, in steps of one element on one multiprocessor.
double time_for_tiles(const abi::gpu::Tiles& tiles, int variant, const GpuCapacity& gpu) {
  constexpr double pace_of_small_tiles = 0.72;
  const long side = 16L * abi::gpu::side_per_thread(variant);
  const auto down = static_cast<double>(divide_up(tiles.rows, side));
  const auto across = static_cast<double>(divide_up(tiles.columns, side));
  const double count = static_cast<double>(tiles.batches) *
                       std::min(down * across, (down * across * tiles.density) + (down / 2));
  return std::ceil(count / static_cast<double>(gpu.multiprocessors)) *
         static_cast<double>(side * side) /
         (variant == abi::gpu::small_tiles ? pace_of_small_tiles : 1);
}

LoopLayout lay_out_tiles(const Loop& loop, const GpuCapacity& gpu) {
  using abi::gpu::large_tiles, abi::gpu::small_tiles;
  const bool is_large =
      loop.kernels[large_tiles] != 0 &&
      time_for_tiles(loop.tiles, large_tiles, gpu) < time_for_tiles(loop.tiles, small_tiles, gpu);
  LoopLayout layout{.variant = is_large ? large_tiles : small_tiles};
  const long side = 16L * abi::gpu::side_per_thread(layout.variant);
  layout.shape.grid[0] =
      loop.tiles.batches * divide_up(loop.tiles.rows, side) * divide_up(loop.tiles.columns, side);
  layout.shape.block[0] = block_size;
  return layout;
}

class Planner {
 public:
  Planner(const Loop& loop, const GpuCapacity& gpu, long first, long last)
      : loop_(loop), gpu_(gpu), count_(last - first) {
    layout_.grid = {.first = first, .last = last};
  }

  LoopLayout run() && {
    if (loop_.in_order) {
      give_threads(1);
      layout_.grid.workers = 1;
      return layout_;
    }
    if (choose_staged_rows()) return layout_;
    choose_copies();
    if (!choose_teams()) choose_shares();
    layout_.shape.may_start_early = layout_.variant == 0 && loop_.reductions == 0 &&
                                    layout_.shape.grid[0] <= 2 * gpu_.multiprocessors;
    return layout_;
  }

 private:
  // The threads of a block then meet at their end, which only a whole block does. Each block adds
  // to the work after that, so there is one wave of them.
  bool ends_together() const { return loop_.reductions != 0 || layout_.grid.copies != 0; }
  long resident_blocks(int more_variant = 0) const {
    return gpu_.resident_blocks(layout_.variant | more_variant, layout_.shape.shared_bytes);
  }

  void set_blocks(long blocks, long workers_in_each) {
    const long most = ends_together() ? most_blocks_together() : gpu_.most_blocks;
    layout_.shape.grid[0] = std::min(blocks, most);
    layout_.grid.workers = layout_.shape.grid[0] * workers_in_each;
  }
  void give_threads(long threads) {
    // Few threads go in small blocks, which reach more of the multiprocessors.
    const double share =
        static_cast<double>(threads) / static_cast<double>(2 * gpu_.multiprocessors);
    const bool is_light = loop_.takes_strips || loop_.packet_size != 0;
    const long block = ends_together() || is_light
                           ? block_size
                           : std::clamp<long>(power_below(share), warp_size, block_size);
    layout_.shape.block[0] = block;
    set_blocks(divide_up(threads, block), block);
  }

  // Private copies.

  // An odd number of words spreads the copies over the banks.
  long copy_pitch() const {
    return (divide_up(loop_.copy_bytes, loop_.copy_alignment) | 1) * loop_.copy_alignment;
  }

  bool choose_staged_rows() {
    constexpr long shortest_row = 32;  // In bytes. A shorter one is a single sector of the cache.
    constexpr long most_bytes = 44 << 10, fewest_on_each_multiprocessor = 64;
    if (loop_.kernels[abi::gpu::with_staged_rows] == 0 || loop_.copy_bytes < shortest_row ||
        loop_.count < fewest_on_each_multiprocessor * gpu_.multiprocessors) {
      return false;
    }
    const long threads = ends_together()       ? block_size
                         : copy_pitch() <= 256 ? 4 * warp_size
                                               : warp_size;
    if (threads * copy_pitch() > most_bytes ||
        gpu_.resident_blocks(abi::gpu::with_staged_rows, threads * copy_pitch()) == 0) {
      return false;
    }
    layout_.variant = abi::gpu::with_staged_rows;
    layout_.grid.copy_pitch = static_cast<int>(copy_pitch());
    layout_.shape.block[0] = threads;
    layout_.shape.shared_bytes = threads * copy_pitch();
    set_blocks(divide_up(count_, threads), threads);
    return true;
  }

  // A block must gather several updates for each element that it then applies.
  long blocks_worth_gathering() const {
    constexpr double updates_per_byte = 1;
    const double updates =
        static_cast<double>(loop_.count) * std::max(loop_.inner_loops.trips, 1.0);
    return static_cast<long>(updates / updates_per_byte / static_cast<double>(loop_.copy_bytes));
  }
  long most_blocks_together() const {
    return layout_.grid.copies == 0 ? resident_blocks()
                                    : std::min(resident_blocks(), blocks_worth_gathering());
  }

  void choose_copies() {
    constexpr long ample_bytes = 18 << 10, most_bytes = 40 << 10, fewest_blocks = 32;
    if (loop_.kernels[abi::gpu::in_copies] == 0 || loop_.copy_bytes == 0 ||
        loop_.copy_bytes > most_bytes || loop_.count < fewest_blocks ||
        blocks_worth_gathering() < fewest_blocks) {
      return;
    }
    const long pitch = copy_pitch();
    if (gpu_.resident_blocks(abi::gpu::in_copies, std::max(pitch, ample_bytes)) == 0) return;
    layout_.variant = abi::gpu::in_copies;
    layout_.grid.copy_pitch = static_cast<int>(pitch);
    layout_.grid.copies = static_cast<int>(std::min<long>(
        power_below(static_cast<double>(ample_bytes) / static_cast<double>(pitch)), block_size));
    layout_.shape.shared_bytes = layout_.grid.copies * pitch;
  }

  // Teams.

  // One thread reads such a row sooner than a team can merge. That holds for longer if all rows are
  // alike and are read once, unless a warp's threads would all meet in one of the cache's banks.
  bool has_short_rows() const {
    constexpr double longest = 16, longest_for_one_even_pass = 56, banks = 32;
    const abi::InnerLoops& inner = loop_.inner_loops;
    return inner.trips <= longest ||
           (inner.trips <= longest_for_one_even_pass && !inner.has_passes && !inner.is_ragged &&
            inner.trips != banks);
  }

  // Along contiguous memory, a team makes the accesses coalesce. Beyond that, it is for filling a
  // GPU that the outer iterations alone would leave idle.
  long team_size() const {
    constexpr double least_share = 8;
    const abi::InnerLoops& inner = loop_.inner_loops;
    const long room = resident_blocks(abi::gpu::in_teams) * block_size;
    if (inner.is_uniform && has_short_rows() && loop_.count >= room) return 1;
    long size = power_below(std::min(inner.trips / least_share, ratio(room, loop_.count)));
    if (inner.is_contiguous) {
      // Larger shares spread the cost of merging. But then more rows are under way at once, and a
      // second pass over one finds less of it in the cache.
      const double share = inner.has_passes ? 16 : 64;
      size = std::max({size, power_below(inner.trips / share),
                       std::min<long>(power_below(inner.trips / 16), warp_size),
                       std::min(power_below(inner.trips / 2), 8L)});
    }
    return std::min({size, power_below(inner.largest_team), long{block_size}});
  }

  // Of the blocks that each team spans, all must run at once.
  long blocks_for_each_team(long x) const {
    constexpr double least_share = 24;
    const abi::InnerLoops& inner = loop_.inner_loops;
    // Meeting takes as long as a few hundred steps.
    if (inner.trips < 256 * ratio(block_size, x)) return 1;
    const double most_threads = std::min({inner.trips / least_share, inner.largest_team, 1e9});
    return std::clamp(
        static_cast<long>(most_threads) / (block_size / x), 1L,
        std::max(resident_blocks(abi::gpu::in_teams) / divide_up(loop_.count, x), 1L));
  }

  bool choose_teams() {
    constexpr double fewest_trips = 8;
    const abi::InnerLoops& inner = loop_.inner_loops;
    if (inner.trips < fewest_trips || loop_.count > gpu_.most_blocks) return false;
    const bool side_by_side = !inner.is_contiguous && inner.is_uniform && !ends_together();
    if (resident_blocks(abi::gpu::in_teams) == 0) return false;
    const long size = team_size();
    // Where a warp is not along the outer iterations, their accesses no longer coalesce.
    constexpr long smallest_team = 4;  // A block has room for no more than 64 along z.
    if (size < (side_by_side || inner.is_contiguous ? smallest_team : warp_size)) return false;

    const bool may_span = !inner.may_fail && !ends_together() && inner.largest_team > warp_size;
    long x = 1;
    if (side_by_side) {
      const bool spans =
          may_span && size * warp_size > block_size && blocks_for_each_team(warp_size) > 1;
      x = spans ? warp_size : std::clamp<long>(block_size / size, warp_size / 4, warp_size);
      x = std::min(x, static_cast<long>(std::bit_ceil<std::uint64_t>(loop_.count)));
    }
    long y = std::min(size, block_size / x);
    if (ends_together() && y > warp_size) y = y > 2L * warp_size ? block_size : warp_size;
    const long z = x * y <= warp_size ? block_size / (x * y) : 1;
    layout_.variant |= abi::gpu::in_teams;
    layout_.shape.block = {static_cast<unsigned>(x), static_cast<unsigned>(y),
                           static_cast<unsigned>(z)};
    set_blocks(divide_up(count_, x * z), x * z);
    if (may_span && x * y == block_size) layout_.shape.grid[1] = blocks_for_each_team(x);
    return true;
  }

  // Packets and strips.

  void choose_shares() {
    // With fewer iterations, packets and strips would leave much of the GPU idle.
    constexpr long fewest_to_share = 1 << 18;
    abi::gpu::Grid& grid = layout_.grid;
    if (gpu_.runs_singly || count_ != loop_.count || count_ < fewest_to_share)
      return give_threads(count_);
    if (loop_.packet_size != 0) {
      grid.packets = count_ / loop_.packet_size;
      grid.first = grid.packets * loop_.packet_size;
      return give_threads(grid.packets);
    }
    const long width = loop_.axes[loop_.depth - 1].count, height = count_ / width;
    const long strip_height = std::max(loop_.lanes_across, 1),
               strip_width = strip_size / strip_height;
    // Most of each strip must not be empty.
    if (!loop_.takes_strips || 2 * width < strip_width || 2 * height < strip_height)
      return give_threads(count_);
    const long down = divide_up(height, strip_height), across = divide_up(width, strip_width);
    grid = {.strips = down * across,
            .strips_per_line = loop_.lanes_across != 0 ? down : across,
            .copies = grid.copies,
            .copy_pitch = grid.copy_pitch};
    give_threads(grid.strips * warp_size);
  }

  const Loop& loop_;
  const GpuCapacity& gpu_;
  const long count_;
  LoopLayout layout_;
};

}  // namespace

LoopLayout lay_out(const Loop& loop, const GpuCapacity& gpu) {
  if (loop.kernels[abi::gpu::whole_blocks] != 0) {
    return {abi::gpu::whole_blocks,
            {{static_cast<unsigned>(loop.count), 1, 1}, {block_size, 1, 1}}};
  }
  return loop.tiles.batches != 0 ? lay_out_tiles(loop, gpu)
                                 : lay_out_part(loop, gpu, 0, loop.count);
}

LoopLayout lay_out_part(const Loop& loop, const GpuCapacity& gpu, long first, long last) {
  return Planner(loop, gpu, first, last).run();
}

}  // namespace jitrun::cuda
