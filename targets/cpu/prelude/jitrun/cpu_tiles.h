// Tiles on a CPU, after Goto and van de Geijn. A thread takes a block of rows and columns. For each
// slab of the depth, it copies the block's operands to where they lie in the order of their use.
// Then it runs over the block in tiles whose states fill the vector registers.
#pragma once

#include <jitrun/cpu_scratch.h>
#include <jitrun/tiles.h>

/// Makes `tile` run on a gang that fills two registers with numbers of `bytes`, and returns its
/// lanes. That is 1 if it cannot. The compiler replaces it.
extern "C" [[gnu::const]] long __jitrun_tile_lanes(void* tile, long bytes) noexcept;

namespace jitrun::detail {

JITRUN_INLINE inline int divide_up(int count, int unit) { return (count + unit - 1) / unit; }

/// The positions of up to `Most` consecutive iterations, without a division for each use.
template <int N, int Most>
struct Positions {
  int first, count;
  Position<N> table[N > 1 ? Most : 1];

  JITRUN_INLINE Positions(const Extents<N>& loops, int first, int most)
      : first(first), count(min(most, loops.count - first)) {
    if constexpr (N > 1) {
      for (int k = 0; k < most; ++k) table[k] = loops.locate(first + k);
    }
  }
  JITRUN_INLINE Position<N> operator[](int k) const {
    return N > 1 ? table[k] : Position<N>{{first + k}};
  }
};
template <int Most, int N>
JITRUN_INLINE Positions<N, Most> positions(const Extents<N>& loops, int first, int most) {
  return {loops, first, most};
}

template <class Tiling, class Space, class Body>
struct TileJob {
  using At = typename Space::At;
  using State = typename Tiling::State;

  // Twelve registers hold states, which leaves four of AVX2's for the operands.
  static constexpr int tile_rows = State::count <= 1 ? 6 : State::count == 2 ? 3 : 2;
  // A tile's column operands then stay in the first-level cache, and a block in the second.
  static constexpr int slab = 128, largest_block = 384;
  static constexpr int row_pitch = slab + 16;  // So that rows do not contend for sets of the cache.

  using BlockRows = decltype(positions<largest_block>(Space().rows, 0, 0));
  using BlockColumns = decltype(positions<largest_block>(Space().columns, 0, 0));
  using Slab = decltype(positions<slab>(Space().depth, 0, 0));

  struct Block {
    decltype(At().batch) batch;
    BlockRows rows;
    BlockColumns columns;
    Planes<State> states;                              // [row][column]
    Planes<typename Tiling::Rows> row_operands;        // [row][depth]
    Planes<typename Tiling::Columns> column_operands;  // [column / lanes][depth][column % lanes]
  };

  Space space;
  Body body;
  int block_rows = 0, block_columns = 0;

  JITRUN_INLINE static int lanes() {
    return __jitrun_tile_lanes((void*)run_tile, max(State::widest, 4));
  }
  JITRUN_INLINE int blocks_down() const { return divide_up(space.rows.count, block_rows); }
  JITRUN_INLINE int blocks_across() const { return divide_up(space.columns.count, block_columns); }
  JITRUN_INLINE long blocks() const {
    return long(space.batches.count) * blocks_down() * blocks_across();
  }

  // The largest blocks that keep the threads equally busy. No result depends on them.
  void choose_blocks(int threads) {
    constexpr int smallest_block = 64;
    int down = divide_up(space.rows.count, largest_block);
    int across = divide_up(space.columns.count, largest_block);
    for (;; ++(block_rows > block_columns ? down : across)) {
      block_rows = divide_up(space.rows.count, down * tile_rows) * tile_rows;
      block_columns = divide_up(space.columns.count, across * lanes()) * lanes();
      const long rounds = (blocks() + threads - 1) / threads;
      const bool is_even = space.density() < 1 ? rounds >= 8 : blocks() >= 0.85 * rounds * threads;
      if (threads == 1 || is_even || max(block_rows, block_columns) <= smallest_block) return;
    }
  }

  // For one lane: the tile's rows, in one column.
  [[gnu::noinline]] static void run_tile(Body& __restrict body, const Block& __restrict block,
                                         const Slab& __restrict depth, int top, int left,
                                         int64_t pitch) {
    const Stages<Tiling, At, Body> stages{body};
    const int64_t lane = __jitrun_lane(), lanes = __jitrun_lanes(), corner = top * pitch + left;
    State states[tile_rows];
#pragma unroll
    for (int r = 0; r < tile_rows; ++r) states[r] = block.states.load(corner + r * pitch + lane);
    for (int64_t k = 0; k < depth.count; ++k) {
      const auto column = block.column_operands.load(int64_t(left) * slab + k * lanes + lane);
#pragma unroll
      for (int r = 0; r < tile_rows; ++r) {
        stages.step({block.batch, block.rows[top + r], block.columns[left + lane], depth[k]},
                    states[r], block.row_operands.load((int64_t(top) + r) * row_pitch + k), column);
      }
    }
#pragma unroll
    for (int r = 0; r < tile_rows; ++r) block.states.store(corner + r * pitch + lane, states[r]);
  }

  // Calls copy(row or column, depth, place), for panels of `width` that lie `pitch` apart.
  template <bool AlongDepth, class Copy>
  JITRUN_INLINE static void pack(int count, int depth, int width, int64_t pitch, Copy copy) {
    if constexpr (AlongDepth) {
      for (int own = 0; own < count; ++own) {
        const int64_t place = own / width * pitch + own % width;
        for (int k = 0; k < depth; ++k) copy(own, k, place + int64_t(k) * width);
      }
    } else {
      for (int k = 0; k < depth; ++k) {
        int64_t place = k * width;
        for (int first = 0; first < count; first += width, place += pitch) {
#pragma clang loop interleave(disable)
          for (int n = 0; n < min(width, count - first); ++n) copy(first + n, k, place + n);
        }
      }
    }
  }

  // Calls f(its position, the place of its state) for each element that the user's loops visit.
  template <class F>
  JITRUN_INLINE void each_element(const Block& block, F f) const {
    const int left = block.columns.first;
    for (int r = 0; r < block.rows.count; ++r) {
      const int row = block.rows.first + r;
      const int end = min(space.end_column(row) - left, block.columns.count);
#pragma clang loop interleave(disable)
      for (int c = max(space.first_column(row) - left, 0); c < end; ++c)
        f(At{block.batch, block.rows[r], block.columns[c], {}}, int64_t(r) * block_columns + c);
    }
  }

  [[gnu::noinline]] static void run_block(TileJob& __restrict job, const Block& __restrict block) {
    const Stages<Tiling, At, Body> stages{job.body};
    const BlockRows& rows = block.rows;
    const BlockColumns& columns = block.columns;
    job.each_element(block, [&](const At& at, int64_t place)
                                JITRUN_INLINE { block.states.store(place, stages.start(at)); });
    for (int front = 0; front < job.space.depth.count; front += slab) {
      const Slab depth(job.space.depth, front, min(slab, job.space.depth.count - front));
      pack<Tiling::rows_along_depth>(
          rows.count, depth.count, 1, row_pitch, [&](int r, int k, int64_t place) JITRUN_INLINE {
            block.row_operands.store(
                place, stages.load(stage::LoadRow(), {block.batch, rows[r], {}, depth[k]}));
          });
      pack<Tiling::columns_along_depth>(
          columns.count, depth.count, lanes(), slab * lanes(),
          [&](int c, int k, int64_t place) JITRUN_INLINE {
            block.column_operands.store(
                place, stages.load(stage::LoadColumn(), {block.batch, {}, columns[c], depth[k]}));
          });
      for (int left = 0; left < columns.count; left += lanes()) {
        for (int top = 0; top < rows.count; top += tile_rows) {
          const int row = rows.first + top, column = columns.first + left;
          if (job.space.shape.meets(row, row + tile_rows, column, column + lanes()))
            run_tile(job.body, block, depth, top, left, job.block_columns);
        }
      }
    }
    job.each_element(block, [&](const At& at, int64_t place)
                                JITRUN_INLINE { stages.finish(at, block.states.load(place)); });
  }

  static void run(void* erased, long first, long last, void*, int) {
    TileJob& job = *static_cast<TileJob*>(erased);
    const int height = job.block_rows, width = job.block_columns;
    Planes<State> states{nullptr, height * width};
    Planes<typename Tiling::Rows> rows{nullptr, height * row_pitch};
    Planes<typename Tiling::Columns> columns{nullptr, width * slab};
    const long state_bytes = states.length * states.bytes_each;
    const long column_bytes = columns.length * columns.bytes_each;
    const long bytes = column_bytes + state_bytes + rows.length * rows.bytes_each;
    const Scratch scratch(bytes);
    memset(scratch.data(), 0, bytes);  // What fills up a tile must not be a slow, subnormal number.
    columns.memory = scratch.data();
    states.memory = columns.memory + column_bytes;
    rows.memory = states.memory + state_bytes;

    for (long k = first; k < last; ++k) {
      const long strip = k / job.blocks_across();
      const int top = strip % job.blocks_down() * height, left = k % job.blocks_across() * width;
      if (!job.space.shape.meets(top, top + height, left, left + width)) continue;
      run_block(job, {job.space.batches.locate(strip / job.blocks_down()),
                      {job.space.rows, top, height},
                      {job.space.columns, left, width},
                      states,
                      rows,
                      columns});
    }
  }
};

/// Returns false, having done nothing, if tiles would gain nothing at these sizes.
template <int Id, class Tiling, class Space, class Body>
JITRUN_INLINE bool run_tiles(const Space& space, Body body) {
  using Job = TileJob<Tiling, Space, Body>;
  constexpr double fewest_steps = 1 << 14, steps_per_piece = 1 << 19;
  // Long rows of contiguous columns do well on lanes as they are.
  const int shallowest = !Tiling::columns_along_depth && space.columns.count >= 64 ? 16 : 8;
  const double steps = double(space.rows.count) * space.columns.count * space.depth.count;
  if (Job::lanes() == 1 || !space.is_tileable() || steps < fewest_steps ||
      space.rows.count < Job::tile_rows || space.columns.count < Job::lanes() / 2 ||
      space.depth.count < shallowest || space.density() < 0.25) {
    return false;
  }
  Job job{space, body};
  const bool is_shared = steps * space.batches.count >= 2 * steps_per_piece;
  job.choose_blocks(is_shared ? jitrun_services->threads() : 1);
  const double block_steps = double(job.block_rows) * job.block_columns * space.depth.count;
  static abi::LoopHistory history;
  const abi::CpuLoop loop{.job = &job,
                          .count = job.blocks(),
                          .grain = long(steps_per_piece / block_steps) + 1,
                          .run = Job::run,
                          .history = &history};
  jitrun_services->run_on_cpu(&loop);
  return true;
}

}  // namespace jitrun::detail
