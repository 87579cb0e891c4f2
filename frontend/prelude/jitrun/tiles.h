// A nest that reuses its operands as a matrix product does, in the form that a target can tile.
//
// The compiler cuts the nest's body into stages, which are all one lambda:
//
//   body(stage, at, state, rows, columns)
//
// For each row and column, Start makes the state, Step updates it for each depth in order, and
// Finish stores it. LoadRow and LoadColumn compute the operands of Step, which touches no memory.
// So a target may load each operand once for many elements, and may run Step for elements that only
// fill up a tile.
#pragma once

#include <jitrun/space.h>

// After that lambda's parameters. The two compilers insist on opposite orders.
#ifdef __CUDACC_RTC__
#define JITRUN_INLINE_MUTABLE mutable JITRUN_INLINE
#else
#define JITRUN_INLINE_MUTABLE JITRUN_INLINE mutable
#endif

namespace jitrun::detail {

namespace stage {
struct Start {};
struct LoadRow {};
struct LoadColumn {};
struct Step {};
struct Finish {};
}  // namespace stage

/// A few numbers: the state of one element, or the operands of one row or column.
template <class... T>
struct Values {
  static constexpr int count = 0, widest = 1;

  template <int Place = 0, class F>
  JITRUN_INLINE void each(const F&) {}
};
template <class T, class... Rest>
struct Values<T, Rest...> {
  using Tail = Values<Rest...>;
  static constexpr int count = 1 + Tail::count;
  static constexpr int widest = int(sizeof(T)) > Tail::widest ? int(sizeof(T)) : Tail::widest;

  T first;
  Tail rest;

  /// Calls f(number, its place).
  template <int Place = 0, class F>
  JITRUN_INLINE void each(const F& f) {
    f(first, Place);
    rest.template each<Place + 1>(f);
  }
};

template <int Place, class V>
JITRUN_INLINE auto& item(V& values) {
  if constexpr (Place == 0) {
    return values.first;
  } else {
    return item<Place - 1>(values.rest);
  }
}

/// An array of Values, with one plane for each of their numbers.
template <class V>
struct Planes {
  static constexpr int bytes_each = V::count * V::widest;

  char* memory;
  int length;

  JITRUN_INLINE V load(int64_t at) const {
    V values;
    values.each([&]<class T>(T& number, int place) JITRUN_INLINE { number = plane<T>(place)[at]; });
    return values;
  }
  JITRUN_INLINE void store(int64_t at, V values) const {
    values.each([&]<class T>(T& number, int place) JITRUN_INLINE { plane<T>(place)[at] = number; });
  }

  template <class T>
  JITRUN_INLINE T* plane(int place) const {
    return reinterpret_cast<T*>(memory + place * V::widest * length);
  }
};

/// `RowsAlongDepth` says that neighbours in depth, and not in row, are neighbours in memory for
/// the rows' operands. `StepCost` is about the operations in Step.
template <class StateValues, class RowValues, class ColumnValues, bool RowsAlongDepth,
          bool ColumnsAlongDepth, int StepCost>
struct Tiling {
  using State = StateValues;
  using Rows = RowValues;
  using Columns = ColumnValues;
  static constexpr bool rows_along_depth = RowsAlongDepth, columns_along_depth = ColumnsAlongDepth;
  static constexpr int step_cost = StepCost;
};

/// The iteration that each of N loops is at.
template <int N>
struct Position {
  int digits[N > 0 ? N : 1];
};

inline constexpr int longest_tiled = 1 << 30;

/// N loops, counted as one. A count beyond `longest_tiled` is cut to that.
template <int N>
struct Extents {
  Position<N> counts;
  int count;

  JITRUN_INLINE Position<N> locate(unsigned k) const {
    Position<N> position;
    if constexpr (N > 1) {
      for (int loop = N - 1; loop > 0; --loop) {
        position.digits[loop] = k % unsigned(counts.digits[loop]);
        k /= unsigned(counts.digits[loop]);
      }
    }
    position.digits[0] = k;
    return position;
  }
};

template <class... Count>
JITRUN_INLINE Extents<sizeof...(Count)> extents(Count... count) {
  int64_t total = 1;
  ((total = min(total * min(count, longest_tiled), longest_tiled)), ...);
  return {{{int(count)...}}, int(total)};
}

template <class Index, long Step>
JITRUN_INLINE Index index_at(const Axis<Index, Step>& loop, int iteration) {
  if constexpr (Step == 1) {  // Without a wrapping sum, the optimiser sees a plain induction.
    return static_cast<Index>(loop.first + iteration);
  } else {
    return loop.index(iteration);
  }
}

/// Every row has every column.
struct Everywhere {
  JITRUN_INLINE bool meets(int, int, int, int) const { return true; }
  JITRUN_INLINE int first_of(int) const { return 0; }
  JITRUN_INLINE int end_of(int) const { return longest_tiled; }
};

/// Row r has the columns from first + r * FirstSlope, up to end + r * EndSlope. None is empty.
template <int FirstSlope, int EndSlope>
struct Band {
  int first, end;

  /// Whether the rows from `top` up to `bottom` have any column from `left` up to `right`.
  JITRUN_INLINE bool meets(int top, int bottom, int left, int right) const {
    return first_of(FirstSlope < 0 ? bottom - 1 : top) < right &&
           end_of(EndSlope > 0 ? bottom - 1 : top) > left;
  }
  JITRUN_INLINE int first_of(int row) const { return first + row * FirstSlope; }
  JITRUN_INLINE int end_of(int row) const { return end + row * EndSlope; }
};

template <class Row, class Column, int FirstSlope, int EndSlope>
struct Slanted {
  Axis<Row, 1> rows;
  Axis<Column, 1> columns;
  Band<FirstSlope, EndSlope> band;
};

/// The bounding box of a loop whose bounds move with the row. In the first row, they are `first`
/// and `end`.
template <class Column, int FirstSlope, int EndSlope, class Row>
JITRUN_INLINE Slanted<Row, Column, FirstSlope, EndSlope> slanted(Axis<Row, 1> rows, int64_t first,
                                                                 int64_t end) {
  constexpr int widening = EndSlope - FirstSlope;
  if (first >= end) {
    const int64_t empty = widening > 0 ? (first - end) / max(widening, 1) + 1 : rows.count;
    if (empty >= rows.count) return {};
    rows = {rows.index(empty), 1, rows.count - empty};
    first += empty * FirstSlope;
    end += empty * EndSlope;
  }
  if (widening < 0) rows.count = min(rows.count, (end - first - 1) / max(-widening, 1) + 1);
  const int64_t left = first + min(FirstSlope, 0) * (rows.count - 1);
  const int64_t right = end + max(EndSlope, 0) * (rows.count - 1);
  return {rows, {Column(left), 1, right - left}, {int(first - left), int(end - left)}};
}

template <int B, int R, int C, int D, class Shape>
struct TileSpace {
  struct At {
    Position<B> batch;
    Position<R> row;
    Position<C> column;
    Position<D> depth;
  };

  Extents<B> batches;
  Extents<R> rows;
  Extents<C> columns;
  Extents<D> depth;
  Shape shape;

  /// Whether no loop is empty or too long.
  JITRUN_INLINE bool is_tileable() const {
    return min(min(batches.count, rows.count), min(columns.count, depth.count)) > 0 &&
           max(max(batches.count, rows.count), max(columns.count, depth.count)) < longest_tiled;
  }
  JITRUN_INLINE int first_column(int row) const { return shape.first_of(row); }
  JITRUN_INLINE int end_column(int row) const { return min(shape.end_of(row), columns.count); }
  /// The share of the bounding box that the loops visit.
  JITRUN_INLINE double density() const {
    const int middle = rows.count / 2;
    return double(end_column(middle) - first_column(middle)) / columns.count;
  }
};

template <int B, int R, int C, int D, class Shape>
JITRUN_INLINE TileSpace<B, R, C, D, Shape> tile_space(Extents<B> batches, Extents<R> rows,
                                                      Extents<C> columns, Extents<D> depth,
                                                      Shape shape) {
  return {batches, rows, columns, depth, shape};
}

/// The stages of `body`, each with only the arguments that it uses.
template <class Tiling, class At, class Body>
struct Stages {
  using State = typename Tiling::State;
  using Rows = typename Tiling::Rows;
  using Columns = typename Tiling::Columns;

  Body& body;

  JITRUN_INLINE State start(const At& at) const { return run(stage::Start(), at).state; }
  JITRUN_INLINE Rows load(stage::LoadRow side, const At& at) const { return run(side, at).rows; }
  JITRUN_INLINE Columns load(stage::LoadColumn side, const At& at) const {
    return run(side, at).columns;
  }
  JITRUN_INLINE void step(const At& at, State& state, Rows rows, Columns columns) const {
    body(stage::Step(), at, state, rows, columns);
  }
  JITRUN_INLINE void finish(const At& at, State state) const { run(stage::Finish(), at, state); }

  struct All {
    State state;
    Rows rows;
    Columns columns;
  };
  template <class Stage>
  JITRUN_INLINE All run(Stage stage, const At& at, State state = {}) const {
    All all{state, {}, {}};
    body(stage, at, all.state, all.rows, all.columns);
    return all;
  }
};

}  // namespace jitrun::detail
