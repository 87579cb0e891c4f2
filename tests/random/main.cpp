// jitrun-random: compares optimised code with unoptimised, on the programs of a range of seeds.
#include <jitrun/jitrun.hpp>

#include <fmt/format.h>
#include <algorithm>

#include "tests/random/trial.h"

namespace jitrun::test {
namespace {

constexpr const char* usage = R"(usage: jitrun-random loops|kernels FIRST_SEED COUNT [FLAG]...

Runs each random program with the default options and with opt=0, and compares the bits.
JITRUN_SIMD=sse4, avx2 or avx512 caps the instruction set.

  --reduce  cut each failing program down, and print it
  --print   print each program, and run nothing
  --lanes   count the programs that run on SIMD lanes
  --cuda    compare kernels with a GPU's results
)";

const char* word_for(Verdict::Kind kind) {
  constexpr const char* words[] = {"agrees", "is invalid", "differs", "throws", "crashes"};
  return words[static_cast<int>(kind)];
}

// Children inherit the loaded compiler and its precompiled prelude.
void warm_up(bool kernels) {
  const char* source = kernels ? "__global__ void run(int) {}" : "void run(int) {}";
  for (const int opt : {0, 3})
    jit(source, {{"opt", opt}, {"fma", false}, {"cache", false}}).compile({1});
}

void reduce_and_print(Program program, const Trial& trial, Verdict verdict) {
  const auto still_fails = [&] {
    const Verdict now = judge(program, {trial.target});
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

int run(const std::vector<std::string>& words) {
  const auto has = [&](const char* flag) { return std::ranges::count(words, flag) != 0; };
  const std::size_t flags = has("--reduce") + has("--print") + has("--lanes") + has("--cuda");
  const bool kernels = has("kernels");
  const bool loops = has("loops") && !has("--cuda");
  if (words.size() != 3 + flags || (!kernels && !loops)) {
    throw std::invalid_argument("these are not the arguments");
  }
  const std::uint64_t first = std::stoull(words[1]), count = std::stoull(words[2]);
  if (!has("--print")) warm_up(kernels);

  int failures = 0, widened = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const Program program = kernels ? random_kernel(seed) : random_loop(seed);
    if (has("--print")) {
      fmt::print("// Seed {}\n{}\n", seed, program.source());
      continue;
    }
    const Target on_cpu = seed % 4 == 3 ? Target::parallel : Target::cpu;
    const Trial trial{has("--cuda") ? Target::cuda : on_cpu, has("--lanes")};
    const Verdict verdict = judge(program, trial);
    widened += verdict.is_widened;
    if (verdict.kind == Verdict::Kind::agrees) continue;
    ++failures;
    fmt::print("// Seed {} {} on {}: {}\n", seed, word_for(verdict.kind), name(trial.target),
               verdict.detail);
    if (has("--reduce")) reduce_and_print(program, trial, verdict);
    std::fflush(stdout);
  }
  if (!has("--print")) fmt::print("{} of {} programs failed\n", failures, count);
  if (has("--lanes")) fmt::print("{} ran on SIMD lanes\n", widened);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace jitrun::test

int main(int argc, char** argv) try {
  return jitrun::test::run({argv + 1, argv + argc});
} catch (const std::invalid_argument&) {
  std::fputs(jitrun::test::usage, stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
