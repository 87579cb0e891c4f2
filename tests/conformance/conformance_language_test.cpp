// CUDA kernels against host references: indices, variables, C++, atomics and warp operations.

#include "tests/support/conformance.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("conformance_language");

// What a kernel with one parameter leaves there, from one block of `threads`.
template <class T = int>
std::vector<T> output_of(const Program& program, const char* kernel, int threads, int rows = 1) {
  std::vector<T> out(static_cast<std::size_t>(threads) * rows);
  program.launch(kernel, {.grid = 1, .block = threads}, {out});
  return out;
}

CONFORMANCE_CASE("language.cu", "indices in three dimensions") {
  Ints out(24UL * 105);
  program.launch("indices", {.grid = {2, 3, 4}, .block = {7, 5, 3}}, {out});
  expect(out, [](int i) {
    const int t = i % 105, b = i / 105;
    return t % 7 + t / 7 % 5 * 10 + t / 35 * 100 + b % 2 * 1000 + b / 2 % 3 * 10'000 +
           b / 6 * 100'000;
  });
}

CONFORMANCE_CASE("language.cu", "members and locals named as the built-in variables") {
  expect(output_of(program, "builtin_names_reused", 5), Ints(5, 67));
}

CONFORMANCE_CASE("language.cu", "variables keep their values between launches") {
  program.launch("variables", {.grid = 1, .block = 40}, {});
  program.module.set("factor", 3);
  for (int k = 0; k < 2; ++k) program.launch("variables", {.grid = 1, .block = 40}, {});
  Ints products(40);
  unsigned long long launches = 0;
  program.module.get("products", products);
  program.module.get("launches", launches);
  expect(products, [](int i) { return 6 * std::array{2, 3, 5, 7, 11, 13, 17, 19}[i % 8]; });
  CHECK(launches == 103);
}

CONFORMANCE_CASE("language.cu", "each thread has its own copy of the parameters") {
  struct Polynomial {
    char degree;
    std::array<double, 5> coefficients;
  };
  Doubles out(40);
  program.launch("changed_parameters", {.grid = 1, .block = 40},
                 {Polynomial{2, {5, 0, 2}}, out, 3});
  expect(out, [](int t) { return 5 + 2 * (t + 3) * (t + 3) + std::pow(t + 3, t % 3); });
}

CONFORMANCE_CASE("language.cu", "recursion") {
  const auto factorial = [](int n) { return std::round(std::tgamma(n + 1)); };
  expect(output_of(program, "recursion", 36),
         [&](int t) { return factorial(t / 6 + t % 6) / factorial(t / 6) / factorial(t % 6); });
}

CONFORMANCE_CASE("language.cu", "divergent calls through pointers and virtual functions") {
  expect(output_of(program, "function_pointers", 40),
         [](int t) { return std::array{2 * t, t * t, -t}[t % 3]; });
  expect(output_of(program, "virtual_calls", 40), [](int t) { return t % 2 == 1 ? t * t : t; });
}

CONFORMANCE_CASE("language.cu", "a loop made of gotos, with an assert that holds") {
  expect(output_of(program, "collatz", 10), Ints{0, 1, 7, 2, 5, 8, 16, 3, 19, 6});
}

CONFORMANCE_CASE("language.cu", "barriers in branches that whole blocks take") {
  Ints data = iota<int>(200);
  program.launch("uniform_branches", {.grid = 4, .block = 50}, {data});
  expect(data, [](int i) {
    const int block = i / 50, t = i % 50;
    return block * 50 + (block % 2 == 0 ? 49 - t : (t + block) % 50);
  });
}

CONFORMANCE_CASE("language.cu", "the heap") {
  expect(output_of(program, "heap", 40), [](int t) { return 3 * (t ^ 1); });
}

CONFORMANCE_CASE("language.cu", "the clocks advance") {
  expect(output_of(program, "clocks", 4), Ints(4, 1));
}

CONFORMANCE_CASE("language.cu", "every atomic, contended by a grid") {
  Ints ints{0, 99, 0, 0xfff, 0, 0, 0, 0};
  auto longs = converted<unsigned long long>(ints);
  std::vector<unsigned> counters(3);
  std::vector<unsigned short> shorts(2);
  Floats floats(2);
  program.launch("atomics", {.grid = 6, .block = 50}, {ints, longs, counters, shorts, floats});
  int squares = 0;
  for (int i = 0; i < 300; ++i) squares ^= i * i;
  for (Ints cells : {ints, converted<int>(longs)}) {
    cells[6] += std::exchange(cells[7], 0);  // Whatever the order, the exchanges lose no value.
    expect(cells, Ints{44'850, 5, 299, 0xf00, 0xfffff, squares, 44'850, 0});
  }
  expect(counters, std::vector<unsigned>{300 % 17, 17 - 300 % 17, 0U - 900});
  expect(shorts, Ints{150, 150});
  expect(floats, Floats{150, 2.5});
}

CONFORMANCE_CASE("language.cu", "block-scoped atomics on shared memory") {
  Ints out(7);
  program.launch("block_atomics", {.grid = 1, .block = 40}, {out});
  expect(out, Ints{220, -9, 1521, 1000 & ~63, 1000 | 63, 1000 ^ 40, 4});
}

CONFORMANCE_CASE("warps.cu", "every shuffle at every width") {
  for (const int width : {1, 2, 4, 8, 16, 32}) {
    for (const int operand : {0, 1, 3, 9, 16, 31}) {
      INFO("width ", width, ", operand ", operand);
      Longs out(5UL * 64);
      program.launch("shuffles", {.grid = 1, .block = 64}, {out, operand, width});
      const auto start = [&](int t) { return t / width * width; };
      expect_rows(out, {[&](int t) { return start(t) + operand % width; },
                        [&](int t) { return start(t) + (3 * t - operand + 32) % width; },
                        [&](int t) { return t - operand >= start(t) ? t - operand : t; },
                        [&](int t) { return t + operand < start(t) + width ? t + operand : t; },
                        [&](int t) { return (t ^ operand) < start(t) + width ? t ^ operand : t; }});
    }
  }
}

CONFORMANCE_CASE("warps.cu", "shuffles of every type") {
  expect_rows(
      output_of<long long>(program, "shuffled_types", 32, 6),
      {[](int t) { return -(t ^ 1); }, [](int t) { return 0x80000000L + (t ^ 1); },
       [](int t) { return -0x100000001L * (t ^ 1); }, [](int t) { return 0x100000001L * (t ^ 1); },
       [](int t) { return t ^ 1; }, [](int t) { return (1L << 50) + (t ^ 1); }});
}

CONFORMANCE_CASE("warps.cu", "votes, with a partial warp") {
  Ints in = random_ints(107, -1, 1);
  std::fill_n(in.begin() + 32, 32, 0);
  std::fill_n(in.begin() + 96, 11, 2);
  Longs out(4UL * 107);
  program.launch("votes", {.grid = 1, .block = 107}, {in, out});
  const auto ballot = [&](int t) {
    return bits_of(t < 96 ? 32 : 11, [&](int lane) { return in[t / 32 * 32 + lane]; });
  };
  expect_rows(out, {ballot, [](int t) { return t / 32 != 1; }, [](int t) { return t / 32 == 3; },
                    [](int t) { return t / 32 % 2; }});
}

CONFORMANCE_CASE("warps.cu", "a full mask, where lanes have returned or never existed") {
  const auto stays = [](int t) { return t % 5 != 0 && t < 44; };
  const auto ballot = [&](int t) {
    return stays(t) ? bits_of(32, [&](int lane) { return stays(t / 32 * 32 + lane); }) : 0;
  };
  expect_rows(output_of<long long>(program, "absent_lanes", 44, 3),
              {ballot, stays, [&](int t) { return stays(t) ? t / 32 * 32 + 1 : 0; }});
}

CONFORMANCE_CASE("warps.cu", "matches") {
  Ints in = random_ints(64, -3, 3);
  std::fill_n(in.begin() + 32, 32, 7);
  Longs out(5UL * 64);
  program.launch("matches", {.grid = 1, .block = 64}, {in, out});
  const auto peers = [&](int t) {
    return bits_of(32, [&](int lane) { return in[t / 32 * 32 + lane] == in[t]; });
  };
  expect_rows(out, {peers, peers, peers, [](int t) { return t < 32 ? 0 : ~0U; },
                    [](int t) { return t >= 32; }});
}

CONFORMANCE_CASE("warps.cu", "reductions over any mask") {
  const Ints in = random_ints(64, -9999, 9999);
  for (const unsigned mask : {~0U, 0x0000ffffU, 0x80000001U, 0x5a3c0910U}) {
    CAPTURE(mask);
    Longs out(7UL * 64);
    program.launch("masked_reductions", {.grid = 1, .block = 64}, {in, out, mask});
    const auto fold = [&](long long (*op)(long long, long long)) {
      return [&, op](int t) {
        long long result = in[t];
        for (int u = t / 32 * 32; u < t / 32 * 32 + 32; ++u) {
          if (u != t && (mask >> u % 32 & 1) == (mask >> t % 32 & 1)) result = op(result, in[u]);
        }
        return result;
      };
    };
    const auto least_unsigned =
        fold([](auto a, auto b) { return unsigned(a) < unsigned(b) ? a : b; });
    expect_rows(out, {fold([](auto a, auto b) { return a + b; }),
                      fold([](auto a, auto b) { return std::min(a, b); }),
                      fold([](auto a, auto b) { return std::max(a, b); }),
                      [&](int t) { return static_cast<unsigned>(least_unsigned(t)); },
                      fold([](auto a, auto b) { return a & b & 0xffffffff; }),
                      fold([](auto a, auto b) { return (a | b) & 0xffffffff; }),
                      fold([](auto a, auto b) { return (a ^ b) & 0xffffffff; })});
  }
}

CONFORMANCE_CASE("warps.cu", "halves of a warp shuffle in different branches, then meet") {
  expect(output_of<long long>(program, "divergent_halves", 64),
         [](int t) { return t % 32 < 16 ? t / 32 * 32 + 20 : t / 32 * 512 + 120; });
}

CONFORMANCE_CASE("warps.cu", "quarters of a warp shuffle in loops of different lengths") {
  expect(output_of<long long>(program, "uneven_loops", 64),
         [](int t) { return t / 8 * 8 + (t + t % 32 / 8 + 1) % 8; });
}

CONFORMANCE_CASE("warps.cu", "__syncwarp orders shared memory") {
  expect(output_of<long long>(program, "exchange_in_shared", 64),
         [](int t) { return t / 32 * 32 + (t + 5 * (3 + t / 32)) % 32; });
}

CONFORMANCE_CASE("warps.cu", "the warps of a block with three dimensions") {
  Longs out(96);
  program.launch("warps_of_a_box", {.grid = 1, .block = {6, 4, 4}}, {out});
  expect(out, [](int t) { return t ^ 21; });
}

CONFORMANCE_CASE("warps.cu", "one atomic for the lanes of __activemask") {
  Ints holders(30), counter(1);
  program.launch("tickets", {.grid = 1, .block = 90}, {holders, counter});
  std::ranges::sort(holders);
  expect(holders, [](int i) { return 3 * i; });
}

}  // namespace
}  // namespace jitrun::test
