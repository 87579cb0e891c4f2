// Solves Laplace's equation by Jacobi iteration: the steady heat of a plate whose edges are held.
//
//   jitrun run samples/jacobi.cpp plate=rand:128x128 spare=zeros:128x128 --target cuda
//
// On "cuda", the while loop runs on the host and each prange nest on the GPU. The arrays cross
// once each way, however many sweeps there are; in between, only `change` comes back.

struct Convergence {
  int sweeps;
  double change;  // The most that a cell moved in the last sweep.
};

// Sets each inner cell of `to` to the mean of its four neighbours in `from`.
void sweep(ndarray<const double, 2> from, ndarray<double, 2> to) {
  for (auto i : prange(1, from.shape(0) - 1)) {
    for (auto j : prange(1, from.shape(1) - 1)) {
      to(i, j) = (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1)) / 4;
    }
  }
}

double largest_difference(ndarray<const double, 2> a, ndarray<const double, 2> b) {
  double largest = 0;
  for (auto i : prange(a.shape(0))) {
    for (auto j : prange(a.shape(1))) largest = max(largest, fabs(a(i, j) - b(i, j)));
  }
  return largest;
}

// `plate` brings the edges and a first guess, and takes the solution away.
[[jit]]
Convergence jacobi(ndarray<double, 2> plate, ndarray<double, 2> spare, double tolerance = 1e-6,
                   int most_sweeps = 1'000'000) {
  assert(spare.shape(0) == plate.shape(0) && spare.shape(1) == plate.shape(1));
  for (auto i : prange(plate.shape(0))) {
    for (auto j : prange(plate.shape(1))) spare(i, j) = plate(i, j);
  }

  // The host has to wait for a GPU to learn the change, so it asks only every 50 sweeps.
  Convergence state{0, INFINITY};
  while (state.change > tolerance && state.sweeps < most_sweeps) {
    for (int k = 0; k < 50; k += 2) {
      sweep(plate, spare);
      sweep(spare, plate);
    }
    state = {state.sweeps + 50, largest_difference(plate, spare)};
  }
  return state;
}
