// Tiles on a GPU. A block of 16 x 16 threads computes one tile, and each thread keeps the states of
// `Side` x `Side` elements in registers. The operands pass through shared memory, a slab of the
// depth at a time: while one slab is used, the next is on its way.
#pragma once

#include <jitrun/cuda_team.h>

namespace jitrun::detail {

template <int Side, class Tiling, class Space, class Body>
class Tile {
 public:
  JITRUN_INLINE Tile(const Space& space, Body& body, char* shared)
      : space_(space), stages_{body}, shared_(shared) {
    // Blocks that run at once take a few rows of tiles, and so share operands in the cache.
    constexpr unsigned band = 8;
    const unsigned down = (space.rows.count + side - 1) / side;
    const unsigned across = (space.columns.count + side - 1) / side;
    const unsigned tile = blockIdx.x % (down * across);
    const unsigned first = tile / (band * across) * band, within = tile % (band * across);
    const unsigned height = min(band, down - first);
    batch_ = space.batches.locate(blockIdx.x / (down * across));
    top_ = (first + within % height) * side;
    left_ = within / height * side;
  }

  JITRUN_INLINE void run() {
    if (!space_.shape.meets(top_, top_ + side, left_, left_ + side)) return;
    each_element([&](const At& at, State& state) JITRUN_INLINE { state = stages_.start(at); });
    RowFeed rows(space_.rows, top_);
    ColumnFeed columns(space_.columns, left_);
    rows.fetch(*this, 0);
    columns.fetch(*this, 0);
    const int depth = space_.depth.count;
    int front = 0, buffer = 0;
    for (;; front += slab, buffer ^= 1) {
      rows.put(row_operands(buffer));
      columns.put(column_operands(buffer));
      __syncthreads();
      if (front + slab >= depth) break;
      rows.fetch(*this, front + slab);
      columns.fetch(*this, front + slab);
#pragma unroll(Tiling::step_cost <= abi::gpu::costliest_unrolled_step ? slab : 1)
      for (int k = 0; k < slab; ++k) step(buffer, front, k);
    }
#pragma unroll 1
    for (int k = 0; k < depth - front; ++k) step(buffer, front, k);
    each_element([&](const At& at, State& state) JITRUN_INLINE { stages_.finish(at, state); });
  }

 private:
  using At = typename Space::At;
  using State = typename Tiling::State;
  using Rows = typename Tiling::Rows;
  using Columns = typename Tiling::Columns;

  static constexpr int threads = 16;  // Along each side.
  static constexpr int side = threads * Side;
  static constexpr int packet = 4;  // Operands that a thread reads from shared memory at once.
  static constexpr int slab = packet * abi::gpu::block_size / side;
  static constexpr int pitch = side + packet;  // So that a column of a slab spreads over the banks.
  static constexpr int length = slab * pitch;
  static constexpr int row_bytes = length * Planes<Rows>::bytes_each;
  static constexpr int buffer_bytes = row_bytes + length * Planes<Columns>::bytes_each;

 public:
  static constexpr int shared_bytes = 2 * buffer_bytes;

 private:
  // A thread's n-th row, or column, is thread + 16 * n, so that neighbours store side by side. In
  // shared memory, each four of a thread's lie together instead.
  JITRUN_INLINE static int slot(int thread, int n) {
    return (n / packet * threads + thread) * packet + n % packet;
  }
  JITRUN_INLINE static int my_row() { return threadIdx.x / threads; }
  JITRUN_INLINE static int my_column() { return threadIdx.x % threads; }

  JITRUN_INLINE Planes<Rows> row_operands(int buffer) const {
    return {shared_ + buffer * buffer_bytes, length};
  }
  JITRUN_INLINE Planes<Columns> column_operands(int buffer) const {
    return {shared_ + buffer * buffer_bytes + row_bytes, length};
  }

  // One thread's part in loading a side's operands: four rows, or columns, at one depth. Beyond
  // the loops' ends it loads the last ones again.
  template <class Stage, class Operands, class Own, bool AlongDepth>
  struct Feed {
    static constexpr int apart = side / packet;
    Own positions[packet];
    Operands values[packet];

    JITRUN_INLINE static int own() { return AlongDepth ? threadIdx.x / slab : threadIdx.x % apart; }
    JITRUN_INLINE static int depth() {
      return AlongDepth ? threadIdx.x % slab : threadIdx.x / apart;
    }

    template <class Loops>
    JITRUN_INLINE Feed(const Loops& loops, int first) {
#pragma unroll
      for (int n = 0; n < packet; ++n)
        positions[n] = loops.locate(min(first + own() + n * apart, loops.count - 1));
    }
    JITRUN_INLINE void fetch(const Tile& tile, int front) {
      const auto& loops = tile.space_.depth;
      At at{tile.batch_, {}, {}, loops.locate(min(front + depth(), loops.count - 1))};
#pragma unroll
      for (int n = 0; n < packet; ++n) {
        if constexpr (is_same<Stage, stage::LoadRow>) {
          at.row = positions[n];
        } else {
          at.column = positions[n];
        }
        values[n] = tile.stages_.load(Stage(), at);
      }
    }
    JITRUN_INLINE void put(Planes<Operands> to) const {
      const int first = depth() * pitch + slot(own() % threads, own() / threads);
#pragma unroll
      for (int n = 0; n < packet; ++n) to.store(first + slot(0, n * apart / threads), values[n]);
    }
  };
  using RowFeed = Feed<stage::LoadRow, Rows, decltype(At::row), Tiling::rows_along_depth>;
  using ColumnFeed =
      Feed<stage::LoadColumn, Columns, decltype(At::column), Tiling::columns_along_depth>;

  JITRUN_INLINE At at(int r, int c, int depth) const {
    return {batch_, space_.rows.locate(top_ + my_row() + r * threads),
            space_.columns.locate(left_ + my_column() + c * threads), space_.depth.locate(depth)};
  }

  JITRUN_INLINE void step(int buffer, int front, int k) {
    Rows rows[Side];
    Columns columns[Side];
#pragma unroll
    for (int n = 0; n < Side; ++n) {
      rows[n] = row_operands(buffer).load(k * pitch + slot(my_row(), n));
      columns[n] = column_operands(buffer).load(k * pitch + slot(my_column(), n));
    }
#pragma unroll
    for (int r = 0; r < Side; ++r) {
#pragma unroll
      for (int c = 0; c < Side; ++c)
        stages_.step(at(r, c, front + k), states_[r][c], rows[r], columns[c]);
    }
  }

  // Calls f(its position, its state) for each of this thread's elements that the user's loops
  // visit.
  template <class F>
  JITRUN_INLINE void each_element(F f) {
#pragma unroll
    for (int r = 0; r < Side; ++r) {
      const int row = top_ + my_row() + r * threads;
      if (row >= space_.rows.count) continue;
#pragma unroll
      for (int c = 0; c < Side; ++c) {
        const int column = left_ + my_column() + c * threads;
        if (space_.first_column(row) <= column && column < space_.end_column(row))
          f(at(r, c, 0), states_[r][c]);
      }
    }
  }

  const Space& space_;
  Stages<Tiling, At, Body> stages_;
  char* shared_;
  decltype(At::batch) batch_;
  int top_, left_;
  State states_[Side][Side] = {};
};

namespace kernels {

template <int Id, int Variant, size_t JobSize, class Body, class Job>
__global__ void __launch_bounds__(abi::gpu::block_size, 2) tiles(Job job) {
  using Mine =
      Tile<abi::gpu::side_per_thread(Variant), typename Job::Tiling, decltype(job.space), Body>;
  __shared__ __align__(16) char shared[Mine::shared_bytes];
  team::assume_none();
  Mine(job.space, job.body, shared).run();
}

}  // namespace kernels

/// As with parallel_for, this names the kernels. On the GPU itself the nest runs as written.
template <int Id, class Tiling, class Space, class Body>
bool run_tiles(const Space&, Body) {
  using Job = TileJob<Tiling, Space, Body>;
  (void)&kernels::tiles<Id, abi::gpu::small_tiles, sizeof(Job), Body, Job>;
  if constexpr (Job::has_large_tiles)
    (void)&kernels::tiles<Id, abi::gpu::large_tiles, sizeof(Job), Body, Job>;
  return false;
}

}  // namespace jitrun::detail
