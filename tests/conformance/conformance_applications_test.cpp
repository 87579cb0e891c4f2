// CUDA kernels against host references: neural networks and simulations.

#include <complex>
#include <numbers>

#include "tests/support/conformance.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("conformance_applications");

Floats scaled(Floats values, float factor) {
  for (float& value : values) value *= factor;
  return values;
}

Real softmax_at(int i, const Floats& in, int cols) {
  return 1 / sum_of(cols, [&](int j) {
           return std::exp(static_cast<Real>(in[i / cols * cols + j]) - in[i]);
         });
}

Real normal_cdf(Real x) { return std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; }

CONFORMANCE_CASE("learning.cu", "softmax by a block, and in one pass by a warp") {
  const Floats in = scaled(random_floats(5 * 150), 8);
  const auto expected = [&](int i) { return softmax_at(i, in, 150); };
  Floats by_block(in.size()), by_warp(in.size());
  program.launch("block_softmax", {.grid = 5, .block = 96}, {in, by_block, 150});
  expect(by_block, expected, {.relative = 1e-5});
  program.launch("online_softmax", {.grid = 2, .block = 128}, {in, by_warp, 5, 150});
  expect(by_warp, expected, {.relative = 1e-5});
}

CONFORMANCE_CASE("learning.cu", "layer norm by Welford's method") {
  const Floats in = random_floats(4 * 70), gain = random_floats(70, 1), bias = random_floats(70, 2);
  Floats out(in.size());
  program.launch("layer_norm", {.grid = 4, .block = 32}, {in, gain, bias, out, 70});
  const auto expected = [&](int i) {
    const auto row = [&](int j) { return in[i / 70 * 70 + j]; };
    const Real mean = sum_of(70, row) / 70;
    const Real variance = sum_of(70, [&](int j) { return std::pow(row(j) - mean, 2); }) / 70;
    return (in[i] - mean) / std::sqrt(variance + 1e-5) * gain[i % 70] + bias[i % 70];
  };
  expect(out, expected, {1e-5});
}

CONFORMANCE_CASE("learning.cu", "RMS norm with an operator on float4") {
  const Floats in = random_floats(3 * 256);
  Floats data = in;
  program.launch("rms_norm", {.grid = 3, .block = 64}, {data});
  const auto expected = [&](int i) {
    return in[i] * 16 /
           std::sqrt(sum_of(256, [&](int j) { return std::pow(in[i / 256 * 256 + j], 2); }));
  };
  expect(data, expected, {1e-5});
}

CONFORMANCE_CASE("learning.cu", "activations chosen by a divergent switch") {
  const Floats in = scaled(random_floats(200), 6);
  Floats out(200);
  program.launch("activate", {.grid = 2, .block = 128}, {in, out, 200});
  const auto expected = [&](int i) {
    const Real x = in[i];
    return std::array{x * normal_cdf(x),
                      x / 2 * (1 + std::tanh(std::sqrt(2 / pi) * (x + 0.044715 * x * x * x))),
                      x / (1 + std::exp(-x)), std::log(1 + std::exp(x))}[i % 4];
  };
  expect(out, expected, {1e-5});
}

CONFORMANCE_CASE("learning.cu", "cross entropy") {
  const Floats logits = scaled(random_floats(9 * 50), 4);
  const Ints labels = random_ints(9, 0, 49);
  Floats loss(1);
  program.launch("cross_entropy", {.grid = 9, .block = 64}, {logits, labels, loss, 50});
  const auto of_row = [&](int i) { return -std::log(softmax_at(i * 50 + labels[i], logits, 50)); };
  expect(loss, [&](int) { return sum_of(9, of_row) / 9; }, {1e-5});
}

CONFORMANCE_CASE("learning.cu", "causal attention over tiles") {
  const Floats q = random_floats(64 * 8), k = random_floats(64 * 8, 1),
               v = random_floats(64 * 8, 2);
  Floats out(60UL * 8);
  program.launch("attention", {.grid = 2, .block = 32}, {q, k, v, out, 60});
  const auto expected = [&](int i) {
    const auto weight = [&](int j) {
      return std::exp(sum_of(8, [&](int d) { return q[i / 8 * 8 + d] * k[j * 8 + d]; }));
    };
    return sum_of(i / 8 + 1, [&](int j) { return weight(j) * v[j * 8 + i % 8]; }) /
           sum_of(i / 8 + 1, weight);
  };
  expect(out, expected, {1e-5});
}

CONFORMANCE_CASE("learning.cu", "a rotary embedding") {
  const Floats in = random_floats(6 * 40);
  Floats data = in;
  program.launch("rotary_embedding", {.grid = 6, .block = 20}, {data});
  const auto expected = [&](int i) {
    const int position = i / 40, pair = i % 40 / 2;
    const auto z = std::complex<double>(in[i & ~1], in[i | 1]) *
                   std::polar(1.0, position * std::pow(100, -pair / 20.0));
    return i % 2 == 0 ? z.real() : z.imag();
  };
  expect(data, expected, {1e-5});
}

CONFORMANCE_CASE("learning.cu", "an embedding's gradient by float atomics") {
  const Ints tokens = random_ints(40, 0, 6);
  const Floats upstream = random_floats(40 * 24);
  Floats table(7UL * 24);
  program.launch("embedding_gradient", {.grid = 40, .block = 24}, {tokens, upstream, table});
  const auto expected = [&](int i) {
    return sum_of(40, [&](int t) { return tokens[t] == i / 24 ? upstream[t * 24 + i % 24] : 0; });
  };
  expect(table, expected, {1e-5});
}

CONFORMANCE_CASE("learning.cu", "max pooling with a struct parameter") {
  struct Pooling {
    int height, width;
    short window, stride;
    bool rectify;
  };
  const Floats in = random_floats(9 * 14);
  Floats out(5UL * 7);
  program.launch("max_pool", {.grid = 1, .block = {7, 5}}, {in, out, Pooling{9, 14, 3, 2, true}});
  expect(out, [&](int i) {
    return max_of(9, [&](int k) {
      return std::max(0.F,
                      in[std::min(i / 7 * 2 + k / 3, 8) * 14 + std::min(i % 7 * 2 + k % 3, 13)]);
    });
  });
}

CONFORMANCE_CASE("learning.cu", "an 8-bit dot product") {
  const Floats x = random_floats(256), y = random_floats(256, 1);
  Ints total(1);
  program.launch("quantized_dot", {.grid = 1, .block = 64}, {x, y, total});
  const auto byte = [](float value) { return std::clamp(std::lrint(value * 128), -127L, 127L); };
  CHECK(total[0] == sum_of(256, [&](int i) { return byte(x[i]) * byte(y[i]); }));
}

CONFORMANCE_CASE("simulation.cu", "a convolution with a halo and __constant__ taps") {
  const Floats in = random_floats(21 * 37), taps = random_floats(25, 1);
  Floats out(in.size());
  if (program.module.function("convolve").target() == Target::cuda) need_gpu();
  program.module.set("taps", taps);
  program.launch("convolve", {.grid = {3, 3}, .block = {16, 8}}, {in, out, 21, 37});
  const auto expected = [&](int i) {
    return sum_of(25, [&](int k) {
      return taps[k] *
             in[std::clamp(i / 37 + k / 5 - 2, 0, 20) * 37 + std::clamp(i % 37 + k % 5 - 2, 0, 36)];
    });
  };
  expect(out, expected, {1e-5});
}

CONFORMANCE_CASE("simulation.cu", "a barrier after the threads past the end have returned") {
  const Ints in = random_ints(141, -99, 99);
  Ints out(141);
  program.launch("differences", {.grid = 4, .block = 64}, {in, out, 141});
  expect(out, [&](int i) { return in[i] - (i > 0 ? in[i - 1] : 0); });
}

CONFORMANCE_CASE("simulation.cu", "a stencil in three dimensions") {
  const auto coordinates = [](int i) { return std::array{i % 11, i / 11 % 7, i / 77}; };
  Doubles u(11UL * 7 * 6), out(u.size());
  for (int i = 0; i < std::ssize(u); ++i) {
    const auto [x, y, z] = coordinates(i);
    u[i] = x * x * y + y * y * z + z * z * z;
  }
  program.launch("laplacian", {.grid = {3, 3, 2}, .block = {4, 3, 5}}, {u, out, 11, 7, 6});
  expect(out, [&](int i) {
    const auto [x, y, z] = coordinates(i);
    return x % 10 != 0 && y % 6 != 0 && z % 5 != 0 ? 2 * y + 8 * z : 0;
  });
}

CONFORMANCE_CASE("simulation.cu", "relaxation until a block agrees that it has settled") {
  const auto harmonic = [](int i) { return i % 10 * (i % 10) - i / 10 * (i / 10); };
  Doubles plate(100);
  for (int i = 0; i < 100; ++i) plate[i] = i % 10 % 9 == 0 || i / 10 % 9 == 0 ? harmonic(i) : 0;
  program.launch("relax", {.grid = 1, .block = {10, 10}}, {plate});
  expect(plate, harmonic, {1e-6});
}

CONFORMANCE_CASE("simulation.cu", "a glider crosses the corner of a torus") {
  std::vector<unsigned> rows(32), expected(32);
  const std::array<unsigned, 3> glider{0b010, 0b100, 0b111};
  for (int y = 0; y < 3; ++y) {
    rows[28 + y] = glider[y] << 28;
    expected[1 + y] = glider[y] << 1;
  }
  program.launch("life", {.grid = 1, .block = 32}, {rows, 5 * 4});
  expect(rows, expected);
}

CONFORMANCE_CASE("simulation.cu", "edit distance by a wavefront in shared memory") {
  const auto a = converted<std::uint8_t>(random_ints(48, 0, 3));
  const auto b = converted<std::uint8_t>(random_ints(48, 0, 3, 1));
  Ints out(48), expected, row = iota<int>(49);
  for (const std::uint8_t letter : a) {
    const Ints above = row;
    ++row[0];
    for (int j = 1; j <= 48; ++j)
      row[j] = std::min(
          {row[j - 1] + 1, above[j] + 1, above[j - 1] + static_cast<int>(letter != b[j - 1])});
    expected.push_back(row[48]);
  }
  program.launch("edit_distances", {.grid = 1, .block = 48}, {a, b, out});
  expect(out, expected);
}

CONFORMANCE_CASE("simulation.cu", "cheapest paths by a wavefront in registers") {
  const Ints cost = random_ints(32 * 20, 1, 9);
  Ints out(32), total = cost;
  for (int i = 1; i < 32 * 20; ++i)
    total[i] += std::min(i >= 20 ? total[i - 20] : 9999, i % 20 > 0 ? total[i - 1] : 9999);
  program.launch("cheapest_paths", {.grid = 1, .block = 32}, {cost, out, 20});
  expect(out, [&](int row) { return total[row * 20 + 19]; });
}

CONFORMANCE_CASE("simulation.cu", "Floyd and Warshall's shortest paths round a ring") {
  Ints lengths(15UL * 15, 999);
  for (int i = 0; i < 15; ++i) {
    lengths[i * 15 + i] = 0;
    lengths[i * 15 + (i + 1) % 15] = 2;
    lengths[i * 15 + (i + 14) % 15] = 3;
  }
  program.launch("all_shortest_paths", {.grid = 1, .block = {15, 15}}, {lengths});
  expect(lengths, [](int i) {
    const int ahead = (i % 15 - i / 15 + 15) % 15;
    return std::min(2 * ahead, 3 * (15 - ahead));
  });
}

CONFORMANCE_CASE("simulation.cu", "a breadth-first search") {
  const Ints edges = random_ints(3 * 300, 0, 299);
  Ints depth(300, -1), frontier(300), next(300), size{1};
  depth[0] = 0;
  Ints expected = depth, queue{0};
  for (std::size_t at = 0; at < queue.size(); ++at) {
    for (const int node : std::span(edges).subspan(3UL * queue[at], 3)) {
      if (expected[node] >= 0) continue;
      expected[node] = expected[queue[at]] + 1;
      queue.push_back(node);
    }
  }
  for (int level = 1; size[0] > 0; ++level, frontier.swap(next)) {
    const int count = std::exchange(size[0], 0);
    program.launch("expand_frontier", {.block = 32, .n = count},
                   {edges, depth, frontier, count, next, size, level});
  }
  expect(depth, expected);
}

CONFORMANCE_CASE("simulation.cu", "gravity between tiles of float4 bodies") {
  struct alignas(16) Body {
    std::array<float, 3> at;
    float mass;
  };
  const Floats noise = random_floats(4 * 120);
  std::vector<Body> bodies(120);
  std::memcpy(bodies.data(), noise.data(), 120 * sizeof(Body));
  std::vector<std::array<float, 3>> out(120);
  program.launch("gravity", {.grid = 3, .block = 40, .shared = 40 * 16}, {bodies, out});
  const auto expected = [&](int i) {
    return sum_of(120, [&](int j) {
      const auto gap = [&](int axis) { return bodies[j].at[axis] - bodies[i / 3].at[axis]; };
      const Real squared = sum_of(3, [&](int axis) { return gap(axis) * gap(axis); }) + 0.0625;
      return bodies[j].mass * gap(i % 3) / std::pow(squared, 1.5L);
    });
  };
  expect_each(360, [&](int i) { return out[i / 3][i % 3]; }, expected, {1e-4});
}

CONFORMANCE_CASE("simulation.cu", "Mandelbrot counts, with products that are never fused") {
  Ints counts(18UL * 40);
  program.launch("mandelbrot", {.grid = 18, .block = 40}, {counts});
  expect(counts, [](int i) {
    const int row = i / 40;
    float x = 0, y = 0;
    for (int count = 0; count < 200; ++count) {
      const volatile float xx = x * x, yy = y * y, xy = 2 * x * y;
      if (xx + yy > 4) return count;
      y = xy + static_cast<float>(row) / 16;
      x = xx - yy + (static_cast<float>(i % 40) / 16 - 2);
    }
    return 200;
  });
}

CONFORMANCE_CASE("simulation.cu", "a Fourier transform with cuComplex") {
  struct alignas(8) Complex {
    float x, y;
  };
  const Floats in = random_floats(256);
  std::vector<Complex> signal(128);
  std::memcpy(signal.data(), in.data(), 128 * sizeof(Complex));
  program.launch("fft", {.grid = 1, .block = 64}, {signal});
  const auto expected = [&](int i) {
    return sum_of(128, [&, k = i / 2](int j) {
      const auto z =
          std::complex<Real>(in[2UL * j], in[2 * j + 1]) * std::polar(1.L, -pi * j * k / 64);
      return i % 2 == 0 ? z.real() : z.imag();
    });
  };
  expect_each(256, [&](int i) { return i % 2 == 0 ? signal[i / 2].x : signal[i / 2].y; }, expected,
              {1e-4});
}

CONFORMANCE_CASE("simulation.cu", "arithmetic on cuDoubleComplex") {
  struct alignas(16) Complex {
    double x, y;
  };
  const Floats x = random_floats(40), y = random_floats(40, 1);
  std::vector<Complex> data(40);
  for (int i = 0; i < 40; ++i) data[i] = {x[i], y[i]};
  program.launch("complex_fraction", {.grid = 1, .block = 40}, {data});
  const auto error = [&](int i) {
    const std::complex<double> z(x[i], y[i]), got(data[i].x, data[i].y);
    return std::abs(got - (z * z + conj(z)) / (z + std::complex(3.0, -std::abs(z))));
  };
  expect_each(40, error, Ints(40), {1e-15});
}

CONFORMANCE_CASE("simulation.cu", "Black-Scholes prices") {
  const Doubles spot = converted<double>(random_ints(50, 60, 140));
  Doubles price(50);
  program.launch("call_prices", {.grid = 1, .block = 50}, {spot, price, 100, 0.05, 0.25, 4});
  const auto expected = [&](int i) {
    const Real d = 2 * std::log(spot[i] / 100) + 0.65;
    return spot[i] * normal_cdf(d) - 100 * std::exp(-0.2) * normal_cdf(d - 0.5);
  };
  expect(price, expected, {1e-12});
}

}  // namespace
}  // namespace jitrun::test
