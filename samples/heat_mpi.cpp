// Heat diffusion on a torus, split by rows over MPI ranks that exchange halos.
//
//   mpirun -n 4 sample-heat-mpi [TARGET [SIZE [STEPS]]]
//
// All ranks ask for the same kernel at the same moment. They share a disk cache, so one compiles
// it and the others wait for that. On "cuda", a rank's rows stay on its GPU, and only its edges
// cross to the host. At the end, rank 0 solves the whole grid alone and compares.
#include <jitrun/jitrun.hpp>

#include <mpi.h>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "no_gpu.h"

namespace {

// `halo` holds the rows just above and below this slab. `edges` takes its new first and last.
constexpr const char* source = R"(
  void diffuse(ndarray<const double, 2> now, ndarray<const double, 2> halo,
               ndarray<double, 2> next, ndarray<double, 2> edges) {
    const int64_t rows = now.shape(0), columns = now.shape(1);
    for (auto i : prange(rows)) {
      for (auto j : prange(columns)) {
        const double above = i > 0 ? now(i - 1, j) : halo(0, j);
        const double below = i < rows - 1 ? now(i + 1, j) : halo(1, j);
        const double left = now(i, j > 0 ? j - 1 : columns - 1);
        const double right = now(i, j < columns - 1 ? j + 1 : 0);
        next(i, j) = 0.2 * (now(i, j) + above + below + left + right);
      }
    }
    for (auto j : prange(columns)) {
      edges(0, j) = next(0, j);
      edges(1, j) = next(rows - 1, j);
    }
  })";

struct Problem {
  std::string target;
  int size;  // Of each side of the grid.
  int steps;
};

// The ranks that share a problem, and this process's place among them.
struct Team {
  explicit Team(MPI_Comm comm) : comm(comm) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
  }

  int first_row(int of_rank, int rows) const {
    return static_cast<int>(std::int64_t{rows} * of_rank / ranks);
  }
  std::int64_t sum(std::int64_t value) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, comm);
    return value;
  }

  MPI_Comm comm;
  int rank = 0;
  int ranks = 1;
};

struct Slab {
  std::vector<double> heat;
  int compiles = 0;
  std::int64_t bytes_moved = 0;
};

// Asks for one GPU after another, until there is no such GPU.
int count_gpus() {
  for (int count = 0;; ++count) {
    try {
      jitrun::jit(source, {{"target", "cuda"}, {"device", count}}).device();
    } catch (const jitrun::TargetError&) {
      return count;
    }
  }
}

int rank_within_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int rank = Team(node).rank;
  MPI_Comm_free(&node);
  return rank;
}

// Rough everywhere, so that a wrong halo shows wherever the grid is cut.
std::vector<double> initial_heat(int first_row, int end_row, int columns) {
  std::vector<double> heat;
  for (int i = first_row; i < end_row; ++i) {
    for (int j = 0; j < columns; ++j) heat.push_back(((31 * i) + (17 * j) + (i * j)) % 101);
  }
  return heat;
}

void exchange(const Team& team, std::span<const double> edges, std::span<double> halo) {
  const int columns = static_cast<int>(edges.size() / 2);
  const int above = (team.rank + team.ranks - 1) % team.ranks;
  const int below = (team.rank + 1) % team.ranks;
  const auto shift = [&](const double* row, int to, double* into, int from) {
    MPI_Sendrecv(row, columns, MPI_DOUBLE, to, 0, into, columns, MPI_DOUBLE, from, 0, team.comm,
                 MPI_STATUS_IGNORE);
  };
  shift(edges.data(), above, &halo[columns], below);
  shift(&edges[columns], below, halo.data(), above);
}

Slab solve(const Problem& problem, const Team& team, const jitrun::Function& diffuse, int gpu) {
  const int columns = problem.size;
  const int first = team.first_row(team.rank, problem.size);
  const int end = team.first_row(team.rank + 1, problem.size);
  Slab slab{initial_heat(first, end, columns)};

  const auto place =
      diffuse.target() == jitrun::Target::cuda ? jitrun::Place::device : jitrun::Place::host;
  auto now = jitrun::Array::empty(jitrun::DType::float64, {end - first, columns}, place, gpu);
  auto next = jitrun::Array::empty(jitrun::DType::float64, now.shape(), place, gpu);
  now.copy_from(slab.heat);

  // These two stay on the host, for MPI. jitrun copies them as each call needs.
  std::vector<double> edges(slab.heat.begin(), slab.heat.begin() + columns);
  edges.insert(edges.end(), slab.heat.end() - columns, slab.heat.end());
  std::vector<double> halo(edges.size());

  for (int step = 0; step < problem.steps; ++step) {
    exchange(team, edges, halo);
    const jitrun::Report report = diffuse(now, jitrun::View(halo.data(), {2, columns}), next,
                                          jitrun::View(edges.data(), {2, columns}))
                                      .report();
    slab.compiles += report.cache == jitrun::Cache::miss ? 1 : 0;
    slab.bytes_moved += report.bytes_moved;
    std::swap(now, next);
  }
  now.copy_to(slab.heat);
  return slab;
}

// Only rank 0 receives the grid.
std::vector<double> gather(const Team& team, const std::vector<double>& slab, int size) {
  std::vector<int> starts(team.ranks);
  std::vector<int> counts(team.ranks);
  for (int rank = 0; rank < team.ranks; ++rank) {
    starts[rank] = team.first_row(rank, size) * size;
    counts[rank] = (team.first_row(rank + 1, size) * size) - starts[rank];
  }
  std::vector<double> grid(team.rank == 0 ? starts.back() + counts.back() : 0);
  MPI_Gatherv(slab.data(), counts[team.rank], MPI_DOUBLE, grid.data(), counts.data(), starts.data(),
              MPI_DOUBLE, 0, team.comm);
  return grid;
}

bool holds(const char* claim, bool is_true) {
  std::cout << claim << ": " << (is_true ? "yes" : "NO") << '\n';
  return is_true;
}

int run(const Problem& problem, const Team& world) {
  // Without fused multiply-adds, the bits do not depend on where a vector loop happens to end.
  jitrun::Options options{{"target", problem.target}, {"fma", false}};
  int gpu = 0;
  if (jitrun::jit(source, options).target() == jitrun::Target::cuda) {
    const int gpus = jitrun::available(jitrun::Target::cuda) ? count_gpus() : 0;
    if (world.sum(gpus == 0 ? 1 : 0) != 0) {
      if (world.rank == 0) std::cerr << "Target \"cuda\" needs a usable GPU on every node.\n";
      return status_without_gpu();
    }
    gpu = rank_within_node() % gpus;  // NOLINT(clang-analyzer-core.DivideZero): the sum saw none
    options.push_back({"device", gpu});
  }
  const jitrun::Function diffuse = jitrun::jit(source, options);

  const Slab slab = solve(problem, world, diffuse, gpu);
  const std::vector<double> grid = gather(world, slab.heat, problem.size);
  const std::int64_t compiles = world.sum(slab.compiles);
  const std::int64_t bytes_moved = world.sum(slab.bytes_moved);
  if (world.rank != 0) return 0;

  std::cout << "ranks: " << world.ranks << ", on " << diffuse.target() << " (" << diffuse.device()
            << ")\ncompiles: " << compiles
            << "\nbytes to and from GPUs in a step: " << bytes_moved / problem.steps << '\n';
  const auto total = [](const auto& heat) { return std::reduce(heat.begin(), heat.end()); };
  const double initial_total = total(initial_heat(0, problem.size, problem.size));
  const Slab alone = solve(problem, Team(MPI_COMM_SELF), diffuse, gpu);

  // There is none if an earlier run left the kernel in the cache.
  bool all_right = holds("at most one compile", compiles <= 1);
  all_right &= holds("the same bits as one rank", grid == alone.heat);
  all_right &= holds("heat is conserved", std::abs((total(grid) / initial_total) - 1) < 1e-9);
  return all_right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const Team world(MPI_COMM_WORLD);
  constexpr long largest_size = 40'000;  // MPI counts elements in an int.
  constexpr long most_steps = 1'000'000'000;
  const long size = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 1024;
  const long steps = argc > 3 ? std::strtol(argv[3], nullptr, 10) : 200;

  int status = 2;
  if (argc <= 4 && size >= 2L * world.ranks && size <= largest_size && steps >= 1 &&
      steps <= most_steps) {
    try {
      status = run({.target = argc > 1 ? argv[1] : "cpu",
                    .size = static_cast<int>(size),
                    .steps = static_cast<int>(steps)},
                   world);
    } catch (const std::exception& error) {
      // One write, so that the ranks' messages do not mingle.
      std::cerr << "rank " + std::to_string(world.rank) + ": " + error.what() + '\n';
      MPI_Abort(MPI_COMM_WORLD, 1);  // The others may be waiting for this rank's halo.
    }
  } else if (world.rank == 0) {
    std::cerr << "usage: sample-heat-mpi [TARGET [SIZE [STEPS]]]\nSIZE is from two rows a rank to "
              << largest_size << ", and STEPS from 1 to " << most_steps << ".\n";
  }
  MPI_Finalize();
  return status;
}
