// CUDA kernels against host references: cooperative groups, CUB, __half and bfloat16.

#include "tests/support/conformance.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("conformance_libraries");

// The values of thread t's group, where groups are runs of `size`.
auto group_of(const Ints& in, int t, int size) {
  return [&in, first = t / size * size](int rank) { return in.at(first + rank); };
}

CONFORMANCE_CASE("groups.cu", "one function for a block and for tiles") {
  const Ints in = random_ints(64, -99, 99);
  Ints total(1), parts(4);
  program.launch("generic_groups", {.grid = 1, .block = 64}, {in, total, parts, 16});
  CHECK(total[0] == sum_of(64, in));
  expect(parts, [&](int i) { return sum_of(16, group_of(in, 16 * i, 16)); });
}

CONFORMANCE_CASE("groups.cu", "the ranks and sizes of grids, blocks and tiles") {
  Ints out(8UL * 6 * 48);
  program.launch("group_ranks", {.grid = {3, 2}, .block = {8, 6}}, {out});
  expect(out, [](int i) {
    const int t = i / 8 % 48, b = i / 8 / 48;
    return std::array{288 + 6,       b % 3 + b / 3 * 10, t / 8 + 80 + 4800, t,
                      t % 16 + 1600, t / 16 + 300,       t % 16 / 4 + 400,  b}[i % 8];
  });
}

CONFORMANCE_CASE("groups.cu", "a tile's shuffles, votes and matches") {
  const Ints in = random_ints(64, -3, 3);
  Longs out(8UL * 64);
  program.launch("tile_exchanges", {.grid = 1, .block = 64}, {in, out});
  const auto tile = [&](int t) { return group_of(in, t, 8); };
  expect_rows(out,
              {[&](int t) { return tile(t)(3); }, [&](int t) { return in[t % 8 >= 2 ? t - 2 : t]; },
               [&](int t) { return in[t % 8 < 6 ? t + 2 : t]; }, [&](int t) { return in[t ^ 5]; },
               [&](int t) { return bits_of(8, [&](int k) { return tile(t)(k) > 0; }); },
               [&](int t) { return max_of(8, tile(t)) > 2; },
               [&](int t) { return min_of(8, tile(t)) > -3; },
               [&](int t) { return bits_of(8, [&](int k) { return tile(t)(k) == in[t]; }); }});
}

CONFORMANCE_CASE("groups.cu", "reductions and scans over tiles") {
  const Ints in = random_ints(64, -999, 999);
  Longs out(8UL * 64);
  program.launch("tile_reductions", {.grid = 1, .block = 64}, {in, out});
  const auto tile = [&](int t) { return group_of(in, t, 8); };
  const auto fold = [&](int t, auto op) {
    return std::accumulate(in.begin() + t / 8 * 8L, in.begin() + t / 8 * 8L + 8, 0, op);
  };
  expect_rows(out,
              {[&](int t) { return sum_of(32, group_of(in, t, 32)); },
               [&](int t) { return min_of(8, tile(t)); }, [&](int t) { return max_of(8, tile(t)); },
               [&](int t) { return fold(t, std::bit_xor()); },
               [&](int t) { return fold(t, std::bit_or()); },
               [&](int t) { return sum_of(t % 32 + 1, group_of(in, t, 32)); },
               [&](int t) { return sum_of(t % 8, tile(t)); },
               [&](int t) { return max_of(t % 8 + 1, tile(t)); }});
}

CONFORMANCE_CASE("groups.cu", "labeled and binary partitions") {
  const Ints in = random_ints(32, -99, 99);
  Longs out(7UL * 32);
  program.launch("partitions", {.grid = 1, .block = 32}, {in, out});
  std::array<Ints, 4> by_label;
  Ints rank;
  for (const int value : in) {
    rank.push_back(static_cast<int>(by_label[value & 3].size()));
    by_label[value & 3].push_back(value);
  }
  const auto alike = [&](int t) -> const Ints& { return by_label[in[t] & 3]; };
  const auto size = [&](int t) { return static_cast<int>(alike(t).size()); };
  expect_rows(out, {size, rank, [&](int t) { return alike(t).back(); },
                    [&](int t) { return bits_of(size(t), [&](int k) { return alike(t)[k] > 0; }); },
                    [&](int t) { return sum_of(size(t), alike(t)); },
                    [&](int t) { return sum_of(rank[t], alike(t)); },
                    [&](int t) {
                      return sum_of(32,
                                    [&](int k) { return (in[k] > 0) == (in[t] > 0) ? in[k] : 0; });
                    }});
}

CONFORMANCE_CASE("groups.cu", "one atomic for a coalesced group") {
  Ints holders(30), counter(1);
  program.launch("coalesced_tickets", {.grid = 1, .block = 90}, {holders, counter});
  std::ranges::sort(holders);
  expect(holders, [](int i) { return 3 * i; });
}

CONFORMANCE_CASE("groups.cu", "memcpy_async into shared memory") {
  Ints out(100);
  program.launch("staged_reversal", {.grid = 1, .block = 64}, {iota<int>(100), out});
  expect(out, [](int i) { return 99 - i; });
}

// The constant term of the first `count` maps x -> 3 x + in[i], composed.
unsigned composed(const Ints& in, int count) {
  unsigned x = 0;
  for (int i = 0; i < count; ++i) x = 3 * x + in[i];
  return x;
}

CONFORMANCE_CASE("cub.cu", "BlockReduce") {
  const Ints in = random_ints(160, -999, -1);
  Longs out(5);
  program.launch("block_reductions", {.grid = 1, .block = 80}, {in, out});
  expect(out, std::vector<Real>{sum_of(80, in), sum_of(37, in), sum_of(160, in), max_of(80, in),
                                static_cast<Real>(composed(in, 80))});
}

CONFORMANCE_CASE("cub.cu", "BlockReduce with ArgMax, in two dimensions") {
  const Floats in = converted<float>(random_ints(4 * 64, 0, 20));
  Ints out(4);
  program.launch("box_argmax", {.grid = 4, .block = {16, 4}}, {in, out});
  expect(out, [&](int i) {
    const auto row = in.begin() + i * 64L;
    return std::max_element(row, row + 64) - row;
  });
}

CONFORMANCE_CASE("cub.cu", "WarpReduce") {
  const Ints in = random_ints(64, 1, 999);
  Longs out(5UL * 64);
  program.launch("warp_reductions", {.grid = 1, .block = 64}, {in, out});
  const auto segment = [&](int t) {
    return t % 32 % 5 == 0 ? sum_of(std::min(5, 32 - t % 32), [&](int k) { return in[t + k]; }) : 0;
  };
  expect_rows(out, {[&](int t) { return t % 32 == 0 ? sum_of(32, group_of(in, t, 32)) : 0; },
                    [&](int t) { return t % 32 == 0 ? min_of(11, group_of(in, t, 32)) : 0; },
                    [&](int t) { return t % 8 == 0 ? sum_of(8, group_of(in, t, 8)) : 0; }, segment,
                    segment});
}

CONFORMANCE_CASE("cub.cu", "WarpScan") {
  const Ints in = random_ints(64, -9, 9);
  Longs out(5UL * 64);
  program.launch("warp_scans", {.grid = 1, .block = 64}, {in, out});
  const auto half = [&](int t) { return group_of(in, t, 16); };
  expect_rows(out, {[&](int t) { return sum_of(t % 16 + 1, half(t)); },
                    [&](int t) { return sum_of(t % 16, half(t)); },
                    [&](int t) { return sum_of(16, half(t)); },
                    [&](int t) { return std::max(-2.L, max_of(t % 16, half(t))); },
                    [&](int t) { return half(t)(9); }});
}

CONFORMANCE_CASE("cub.cu", "BlockScan") {
  const Ints in = random_ints(80, -99, 99);
  Longs out(6UL * 80);
  program.launch("block_scans", {.grid = 1, .block = 80}, {in, out});
  const auto total = [&](int) { return sum_of(80, in); };
  expect_rows(out, {[&](int t) { return sum_of(t + 1, in); }, [&](int t) { return sum_of(t, in); },
                    total, [&](int t) { return 7 + sum_of(t, in); }, total,
                    [&](int t) { return composed(in, t + 1); }});
}

CONFORMANCE_CASE("cub.cu", "BlockLoad, BlockScan with a running total, and BlockStore") {
  const Ints in = random_ints(500, -99, 99);
  Ints data = in;
  program.launch("tiled_scan", {.grid = 1, .block = 64}, {data, 500});
  expect(data, [&](int i) { return sum_of(i, in); });
}

// A floating-point format, by its definition.
struct Format {
  int digits, least_exponent, greatest_exponent;

  // `to_integer` gives the direction.
  Real round(Real x, Real (*to_integer)(Real) = rintl) const {
    if (x == 0 || !std::isfinite(x)) return x;
    const Real step = std::ldexp(1.L, std::max(std::ilogb(x), least_exponent) + 1 - digits);
    const Real rounded = to_integer(x / step) * step, limit = std::ldexp(2.L, greatest_exponent);
    if (std::abs(rounded) < limit) return rounded;
    const bool inward = to_integer(std::copysign(0.75L, x)) == 0;
    return std::copysign(inward ? limit - std::ldexp(limit, -digits) : INFINITY, x);
  }
};

constexpr Format half{11, -14, 15}, bfloat{8, -126, 127};

CONFORMANCE_CASE("narrow.cu", "axpy on half2") {
  const Floats noise = random_floats(200);
  std::vector<_Float16> x(noise.begin(), noise.begin() + 100), y(noise.begin() + 100, noise.end());
  program.launch(
      "half_axpy", {.grid = 2, .block = 32},
      {1.5, View(x.data(), DType::float16, {100}), View(y.data(), DType::float16, {100}), 50});
  expect(y, [&](int i) {
    return half.round(1.5 * half.round(noise[i]) + half.round(noise[100 + i]));
  });
}

CONFORMANCE_CASE("narrow.cu", "a dot product that shuffles half2") {
  struct alignas(4) Pair {
    _Float16 low, high;
  };
  const Ints a = random_ints(128, -4, 4), b = random_ints(128, -4, 4, 1);
  std::vector<Pair> x, y;
  for (int i = 0; i < 128; i += 2) {
    x.push_back({static_cast<_Float16>(a[i]), static_cast<_Float16>(a[i + 1])});
    y.push_back({static_cast<_Float16>(b[i]), static_cast<_Float16>(b[i + 1])});
  }
  Floats total(1);
  program.launch("half_dot", {.grid = 1, .block = 64}, {x, y, total});
  CHECK(total[0] == sum_of(128, [&](int i) { return a[i] * b[i]; }));
}

CONFORMANCE_CASE("narrow.cu", "bias and ReLU on packed bfloat16") {
  const Floats in = random_floats(256);
  Floats out(256);
  program.launch("bfloat_bias_relu", {.grid = 1, .block = 32}, {in, out, 0.3});
  expect(out, [&](int i) {
    return std::max(0.L, bfloat.round(bfloat.round(in[i]) + bfloat.round(0.3F)));
  });
}

CONFORMANCE_CASE("narrow.cu", "atomicAdd on 16-bit numbers and their pairs") {
  Floats out(7);
  program.launch("narrow_atomics", {.grid = 1, .block = 100}, {out});
  expect(out, Ints{75, 25, 100, -200, 50, 200, -100});
}

void expect_roundings(const Program& program, const char* kernel, Format format) {
  // Few digits make many ties. The exponents reach subnormals and overflow.
  const Ints digits = random_ints(4096, -(4 << format.digits), 4 << format.digits);
  const Ints exponents = random_ints(2048, format.least_exponent - format.digits - 1,
                                     std::min(format.greatest_exponent + 2, 127), 1);
  Floats in(4096), out(8UL * 4096);
  for (int i = 0; i < 4096; ++i)
    in[i] = std::ldexp(static_cast<float>(digits[i]), exponents[i / 2] - format.digits - 2);
  std::ranges::copy(Floats{INFINITY, -INFINITY, NAN, 0, 0x1.fffffep127, -0x1.fffffep127},
                    in.begin());
  program.launch(kernel, {.grid = 32, .block = 128}, {in, out});
  expect(out, [&](int i) {
    const Real x = in[i / 8], a = format.round(x), b = format.round(in[i / 8 ^ 1]);
    return std::array{a,
                      format.round(x, truncl),
                      format.round(x, floorl),
                      format.round(x, ceill),
                      format.round(x * (1 + 0x1p-40L)),
                      format.round(a + b),
                      format.round(a * b),
                      format.round(a * b + a)}[i % 8];
  });
}

CONFORMANCE_CASE("narrow.cu", "rounding to __half and bfloat16") {
  expect_roundings(program, "half_roundings", half);
  expect_roundings(program, "bfloat_roundings", bfloat);
}

}  // namespace
}  // namespace jitrun::test
