// jitrun-random: compares jitrun with g++, on the programs of a range of seeds.
#include <jitrun/jitrun.hpp>

#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>

#include "tests/random/trial.h"

namespace jitrun::test {
namespace {

constexpr const char* usage = R"(usage: jitrun-random KIND FIRST_SEED COUNT [FLAG]...

Runs each random program under jitrun, and as g++ -O0 compiles it, and compares the bits.
JITRUN_SIMD=sse4, avx2 or avx512 caps the instruction set; adding ,always widens every loop.
JITRUN_NUM_THREADS is 4 unless it is set.

Kinds:
  loops     a prange loop with a large body: arithmetic, control flow, atomics
  plain     plain loops that may have dependences, some of them well hidden
  captures  a prange loop that uses the objects around it, their addresses and their types
  kernels   a __global__ kernel with barriers and warp operations
  nests     nested loops for teams, tiles and gathered atomics; transposes; many loops in a row
  splits    nests that are split or exchanged, and ones like them that must not be

Flags:
  --reduce  cut each failing program down, and print it
  --print   print each program, and run nothing
  --lanes   count the programs that run on SIMD lanes
  --cuda    run on a GPU, not on cpu and parallel. The programs leave out what CUDA lacks
  --nvrtc   as --cuda, but only compile, which needs no GPU
)";

constexpr std::uint64_t batch_size = 100;  // Programs that share a run of g++.

struct Generator {
  std::string_view name;
  Program (*generate)(std::uint64_t seed, Target target);
  int parallel_eighths;  // How many programs in eight run on `parallel` and not on `cpu`.
};

constexpr Generator generators[] = {{"loops", random_loop, 4},
                                    {"plain", random_plain_loop, 7},
                                    {"captures", random_capturing_loop, 4},
                                    {"kernels", random_kernel, 2},
                                    {"nests", random_nest, 6},
                                    {"splits", random_split, 8}};

struct Request {
  const Generator* generator = nullptr;
  std::uint64_t first = 0, count = 0;
  bool reduces = false, prints = false, uses_cuda = false;
  Trial trial;

  Program program(std::uint64_t seed) const {
    const bool is_parallel = std::cmp_less(seed % 8, generator->parallel_eighths);
    const Target on_cpu = is_parallel ? Target::parallel : Target::cpu;
    return generator->generate(seed, uses_cuda ? Target::cuda : on_cpu);
  }
};

Request parse(std::span<const std::string> words) {
  if (words.size() < 3) throw std::invalid_argument("too few arguments");
  Request request{.generator = std::ranges::find(generators, words[0], &Generator::name),
                  .first = std::stoull(words[1]),
                  .count = std::stoull(words[2])};
  if (request.generator == std::end(generators)) throw std::invalid_argument(words[0]);
  for (const std::string& flag : words.subspan(3)) {
    if (flag == "--reduce") {
      request.reduces = true;
    } else if (flag == "--print") {
      request.prints = true;
    } else if (flag == "--lanes") {
      request.trial.asks_for_lanes = true;
    } else if (flag == "--cuda") {
      request.uses_cuda = true;
    } else if (flag == "--nvrtc") {
      request.uses_cuda = request.trial.only_compiles = true;
    } else {
      throw std::invalid_argument(flag);
    }
  }
  return request;
}

struct Tally {
  int failed = 0, refused = 0, widened = 0;
  int up_to_proof = 0, proven = 0;  // Programs with only plain loops, on a target that proves.

  void add(const Program& program, const Verdict& verdict) {
    failed += verdict.is_failure();
    refused += verdict.kind == Verdict::Kind::refused;
    widened += verdict.is_widened;
    if (program.has_only_plain_loops && program.target != Target::cpu) {
      ++up_to_proof;
      proven += verdict.has_parallel_loop;
    }
  }

  void print(const Request& request) const {
    fmt::print("{} of {} programs failed", failed, request.count);
    if (request.uses_cuda) fmt::print("; {} were refused", refused);
    if (up_to_proof != 0)
      fmt::print("; {} of {} with no prange had a loop proven parallel", proven, up_to_proof);
    if (request.trial.asks_for_lanes) fmt::print("; {} ran on SIMD lanes", widened);
    fmt::print("\n");
  }
};

const char* word_for(Verdict::Kind kind) {
  constexpr const char* words[] = {"agrees",  "is refused", "is invalid",
                                   "differs", "throws",     "crashes"};
  return words[static_cast<int>(kind)];
}

// Children inherit the loaded compiler and its precompiled prelude.
void warm_up(bool kernels) {
  const char* source = kernels ? "__global__ void run(int) {}" : "void run(int) {}";
  jit(source, {{"fma", false}, {"cache", false}}).compile({1});
}

void reduce_and_print(Program program, const Trial& trial, Verdict verdict) {
  const auto still_fails = [&] {
    const Verdict now = judge({&program, 1}, {.only_compiles = trial.only_compiles}).front();
    if (now.kind == verdict.kind) verdict = now;
    return now.kind == verdict.kind;
  };
  // Nearly any cut keeps a program invalid.
  if (verdict.kind != Verdict::Kind::invalid) {
    shrink(program.body, still_fails);
    shrink(program.helpers, still_fails);
  }
  fmt::print("// {}\n{}\n", verdict.detail, program.source());
}

void run_batch(std::span<const Program> programs, const Request& request, Tally& tally) {
  const std::vector<Verdict> verdicts = judge(programs, request.trial);
  for (std::size_t k = 0; k < programs.size(); ++k) {
    const Program& program = programs[k];
    const Verdict& verdict = verdicts[k];
    tally.add(program, verdict);
    if (!verdict.is_failure()) continue;
    fmt::print("// Seed {} {} on {}: {}\n", program.seed, word_for(verdict.kind),
               name(program.target), verdict.detail);
    if (request.reduces) reduce_and_print(program, request.trial, verdict);
    std::fflush(stdout);
  }
}

int run(const Request& request) {
  const std::uint64_t end = request.first + request.count;
  if (request.prints) {
    for (std::uint64_t seed = request.first; seed < end; ++seed) {
      const Program program = request.program(seed);
      fmt::print("// Seed {}, for {}\n{}\n", seed, name(program.target), program.source());
    }
    return 0;
  }

  ::setenv("JITRUN_NUM_THREADS", "4", /*replace=*/0);
  warm_up(request.generator->generate == random_kernel);
  Tally tally;
  for (std::uint64_t seed = request.first; seed < end;) {
    std::vector<Program> batch;
    while (seed < end && batch.size() < batch_size) batch.push_back(request.program(seed++));
    run_batch(batch, request, tally);
  }
  tally.print(request);
  return tally.failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace jitrun::test

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return jitrun::test::run(jitrun::test::parse(words));
} catch (const std::invalid_argument&) {
  std::fputs(jitrun::test::usage, stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
