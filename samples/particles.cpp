// One time step of soft discs in a unit box, with cell lists: each disc meets only those in the
// nine cells around it.
//
//   jitrun run samples/particles.cpp discs.position=rand:100000x2 discs.velocity=zeros:100000x2 \
//       diameter=0.004 dt=0.01
//
// The lists are temporaries, which on "cuda" never leave the GPU.

struct Discs {
  ndarray<double, 2> position, velocity;  // A row of x and y for each.
};

// The discs of cell c are order[starts[c]] up to order[starts[c + 1]].
struct CellLists {
  int side;
  jitrun::array<int64_t> order;
  jitrun::array<int> starts;
};

int cell_along(double coordinate, int side) {
  return max(0, min(side - 1, int(coordinate * side)));
}

CellLists sort_into_cells(ndarray<const double, 2> position, int side) {
  auto cells = jitrun::empty<int>(position.shape(0));
  auto starts = jitrun::zeros<int>(side * side + 1);
  for (auto i : prange(cells.size())) {
    cells[i] = cell_along(position(i, 1), side) * side + cell_along(position(i, 0), side);
    atomicAdd(&starts[cells[i]], 1);
  }
  jitrun::exclusive_scan(starts, starts, 0);
  return {side, jitrun::argsort(cells), starts};
}

// Discs that overlap push each other apart, in proportion to the overlap. Returns how many pairs
// do.
[[jit]] int64_t step(Discs discs, double diameter, double dt) {
  const auto [position, velocity] = discs;
  const CellLists lists = sort_into_cells(position, max(1, int(min(1 / diameter, 4096.0))));
  int64_t contacts = 0;
  for (auto i : prange(position.shape(0))) {
    const int side = lists.side, column = cell_along(position(i, 0), side);
    const int row = cell_along(position(i, 1), side);
    for (int near = max(row - 1, 0); near <= min(row + 1, side - 1); ++near) {
      const int first = lists.starts[near * side + max(column - 1, 0)];
      const int end = lists.starts[near * side + min(column + 1, side - 1) + 1];
      for (int k = first; k < end; ++k) {
        const int64_t j = lists.order[k];
        const double dx = position(i, 0) - position(j, 0), dy = position(i, 1) - position(j, 1);
        const double distance = sqrt(dx * dx + dy * dy);
        if (distance == 0 || distance >= diameter) continue;
        velocity(i, 0) += dt * (diameter - distance) * dx / distance;
        velocity(i, 1) += dt * (diameter - distance) * dy / distance;
        contacts += i < j;
      }
    }
  }
  for (auto i : prange(position.shape(0))) {
    for (int axis = 0; axis < 2; ++axis) position(i, axis) += dt * velocity(i, axis);
  }
  return contacts;
}
