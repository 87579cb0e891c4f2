// CUDA kernels against host references: linear algebra, reductions, scans, sorts and histograms.

#include <set>

#include "tests/support/conformance.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("conformance_algorithms");

// Element i of the product of a (any x k) and b (k x n).
Real product_at(int i, Indexed a, Indexed b, int n, int k) {
  return sum_of(k, [&](int j) { return a(i / n * k + j) * b(j * n + i % n); });
}

CONFORMANCE_CASE("matrices.cu", "saxpy with a grid-stride loop") {
  const Floats x = random_floats(1000), before = random_floats(1000, 1);
  Floats y = before;
  program.launch("strided_saxpy", {.grid = 3, .block = 50}, {1000, 3, x, y});
  expect(y, [&](int i) { return std::fma(3.F, x[i], before[i]); });
}

CONFORMANCE_CASE("matrices.cu", "plain and tiled products whose sides are no multiple of 16") {
  const Floats a = random_floats(37 * 41), b = random_floats(41 * 29, 1);
  for (const char* kernel : {"plain_product", "tiled_product"}) {
    Floats c(37UL * 29);
    program.launch(kernel, {.grid = {2, 3}, .block = {16, 16}}, {a, b, c, 37, 29, 41});
    expect(c, [&](int i) { return product_at(i, a, b, 29, 41); }, {1e-5});
  }
}

CONFORMANCE_CASE("matrices.cu", "a register-blocked product with float4 loads") {
  const Floats a = random_floats(96 * 32), b = random_floats(32 * 64, 1);
  Floats c(96UL * 64);
  program.launch("register_product", {.grid = {2, 3}, .block = 64}, {a, b, c, 64, 32});
  expect(c, [&](int i) { return product_at(i, a, b, 64, 32); }, {1e-5});
}

CONFORMANCE_CASE("matrices.cu", "a batch of double-buffered products, from a template") {
  const Ints a = random_ints(3 * 576, -99, 99), b = random_ints(3 * 576, -99, 99, 1);
  Ints c(a.size());
  program.launch("buffered_product<int, 8>", {.grid = {3, 3, 3}, .block = {8, 8}}, {a, b, c, 24});
  expect(c, [&](int i) {
    return product_at(i, a, [&](int j) { return b[i / 576 * 576 + j]; }, 24, 24);
  });
}

CONFORMANCE_CASE("matrices.cu", "a transpose through a padded tile") {
  const Floats in = iota<float>(50UL * 70);
  Floats out(in.size());
  program.launch("transpose", {.grid = {3, 2}, .block = {32, 8}}, {in, out, 50, 70});
  expect(out, [&](int i) { return i % 50 * 70 + i / 50; });
}

CONFORMANCE_CASE("matrices.cu", "a matrix times a vector, with a warp for each row") {
  const Floats a = random_floats(10 * 75), x = random_floats(75, 1);
  Floats y(10);
  program.launch("warp_per_row", {.grid = 3, .block = {32, 4}}, {a, x, y, 10, 75});
  expect(y, [&](int i) { return product_at(i, a, x, 1, 75); }, {1e-5});
}

CONFORMANCE_CASE("matrices.cu", "a sparse matrix times a vector, with four lanes for each row") {
  Ints starts{0};
  for (const int length : random_ints(43, 0, 13)) starts.push_back(starts.back() + length);
  const Ints columns = random_ints(starts.back(), 0, 29);
  const Floats values = random_floats(starts.back()), x = random_floats(30, 1);
  Floats y(43);
  program.launch("sparse_product", {.grid = 3, .block = 64}, {starts, columns, values, x, y, 43});
  const auto row = [&](int i) {
    return sum_of(starts[i + 1] - starts[i],
                  [&](int k) { return values[starts[i] + k] * x[columns[starts[i] + k]]; });
  };
  expect(y, row, {1e-5});
}

CONFORMANCE_CASE("matrices.cu", "a Cholesky factorisation in dynamic shared memory") {
  const Floats noise = random_floats(144);
  const auto lower = [&](int i) { return i / 12 == i % 12 ? 3 : i / 12 > i % 12 ? noise[i] : 0; };
  const auto upper = [&](int i) { return lower(i % 12 * 12 + i / 12); };
  Doubles matrix(144);
  for (int i = 0; i < 144; ++i)
    matrix[i] = static_cast<double>(product_at(i, lower, upper, 12, 12));
  program.launch("cholesky", {.grid = 1, .block = {12, 12}, .shared = 144 * 8}, {matrix});
  expect(matrix, lower, {1e-13});
}

CONFORMANCE_CASE("matrices.cu", "a tridiagonal system by cyclic reduction") {
  const Floats x = random_floats(100);
  Floats d(100);
  for (int i = 0; i < 100; ++i) d[i] = 4 * x[i] - (i > 0 ? x[i - 1] : 0) - (i < 99 ? x[i + 1] : 0);
  program.launch("tridiagonal", {.grid = 1, .block = 100, .shared = 1600}, {d});
  expect(d, x, {1e-5});
}

// Checks that sums[i] is the sum of the i-th run of `length` numbers of `in`.
void expect_sums(const Ints& sums, const Ints& in, int length) {
  expect(sums, [&](int i) {
    return sum_of(std::min(length, static_cast<int>(in.size()) - i * length),
                  [&](int k) { return in[i * length + k]; });
  });
}

CONFORMANCE_CASE("reductions.cu", "a tree reduction with interleaved addresses") {
  const Ints in = random_ints(500, -999, 999);
  Ints sums(4);
  program.launch("interleaved_sums", {.grid = 4, .block = 128}, {in, sums, 500});
  expect_sums(sums, in, 128);
}

CONFORMANCE_CASE("reductions.cu", "a dot product with barriers in a helper") {
  const Doubles x = converted<double>(random_floats(999));
  const Doubles y = converted<double>(random_floats(999, 1));
  Doubles total(1);
  program.launch("dot", {.grid = 5, .block = 77, .shared = 77 * 8}, {x, y, total, 999});
  expect(total, [&](int) { return product_at(0, x, y, 1, 999); }, {1e-12});
}

CONFORMANCE_CASE("reductions.cu", "an unrolled reduction whose last warp uses __syncwarp") {
  const Ints in = random_ints(1536, -999, 999);
  Ints sums(3);
  program.launch("unrolled_sums<256>", {.grid = 3, .block = 256}, {in, sums});
  expect_sums(sums, in, 512);
}

CONFORMANCE_CASE("reductions.cu", "a shuffle reduction in blocks of up to 1024") {
  const Ints in = random_ints(10'000, -999, 999);
  for (const int block : {32, 96, 1024}) {
    Ints total(1);
    program.launch("shuffled_sum", {.grid = 2, .block = block}, {in, total, 2500});
    expect_sums(total, in, 10'000);
  }
}

CONFORMANCE_CASE("reductions.cu", "a last-block reduction, twice") {
  for (const int seed : {0, 1}) {
    const Ints in = random_ints(4450, -999, 999, seed);
    Ints partial(70), total(1);
    program.launch("last_block_sum", {.grid = 70, .block = 64}, {in, partial, total, 4450});
    expect_sums(total, in, 4450);
  }
}

CONFORMANCE_CASE("reductions.cu", "argmax by a butterfly, with ties") {
  const Floats in = converted<float>(random_ints(600, 0, 40));
  Ints where(6);
  program.launch("row_argmax", {.grid = 6, .block = 32}, {in, where, 100});
  expect(where, [&](int i) {
    const auto row = in.begin() + i * 100L;
    return std::max_element(row, row + 100) - row;
  });
}

CONFORMANCE_CASE("reductions.cu", "a kernel's own atomicMax, by a compare-and-swap loop") {
  const Floats in = random_floats(700);
  Floats out{-9};
  program.launch("greatest", {.grid = 6, .block = 128}, {in, out, 700});
  CHECK(out[0] == max_of(700, in));
}

CONFORMANCE_CASE("reductions.cu", "the count, and and or forms of the barrier") {
  Ints in(210), out(9);
  std::fill(in.begin() + 70, in.begin() + 183, 5);
  program.launch("barrier_votes", {.grid = 3, .block = 70}, {in, out});
  expect(out, Ints{0, 0, 0, 70, 1, 1, 43, 0, 1});
}

CONFORMANCE_CASE("reductions.cu", "barriers after ever more threads have returned") {
  const Ints in = random_ints(512, -999, 999);
  Ints sums(2);
  program.launch("shrinking_sum", {.grid = 2, .block = 256}, {in, sums});
  expect_sums(sums, in, 256);
}

CONFORMANCE_CASE("reductions.cu", "column sums along a block's y") {
  const Ints in = random_ints(50 * 21, 0, 2'000'000'000);
  Longs sums(21);
  program.launch("column_sums", {.grid = 3, .block = {8, 16}}, {in, sums, 50, 21});
  expect(sums, [&](int j) { return sum_of(50, [&](int i) { return in[i * 21 + j]; }); });
}

CONFORMANCE_CASE("reductions.cu", "persistent blocks that share a queue") {
  const Ints in = random_ints(23 * 64, -999, 999);
  Ints sums(23), next(1);
  program.launch("queued_row_sums", {.grid = 4, .block = 64}, {in, sums, next, 23});
  expect_sums(sums, in, 64);
}

Ints sorted(Ints values) {
  std::ranges::sort(values);
  return values;
}

CONFORMANCE_CASE("ordering.cu", "a scan between two buffers") {
  const Ints in = random_ints(200, -99, 99);
  Ints data = in;
  program.launch("doubling_scan", {.grid = 1, .block = 200, .shared = 1600}, {data});
  expect(data, [&](int i) { return sum_of(i + 1, in); });
}

CONFORMANCE_CASE("ordering.cu", "a work-efficient scan") {
  const Ints in = random_ints(256, -99, 99);
  Ints data = in;
  program.launch("sweeping_scan", {.grid = 1, .block = 128}, {data});
  expect(data, [&](int i) { return sum_of(i, in); });
}

CONFORMANCE_CASE("ordering.cu", "a scan by shuffles, over three launches") {
  const Ints in = random_ints(1000, -99, 99);
  Ints data = in, totals(11);
  program.launch("scan_blocks", {.grid = 11, .block = 96}, {data, totals, 1000});
  program.launch("scan_blocks", {.grid = 1, .block = 32}, {totals, nullptr, 11});
  program.launch("add_totals", {.grid = 11, .block = 96}, {data, totals, 1000});
  expect(data, [&](int i) { return sum_of(i + 1, in); });
}

CONFORMANCE_CASE("ordering.cu", "a segmented scan") {
  Ints data = random_ints(96, -3, 20), expected = data;
  for (int i = 0; i < 96; ++i) expected[i] += i % 32 != 0 && data[i] >= 0 ? expected[i - 1] : 0;
  program.launch("segmented_scan", {.grid = 1, .block = 96}, {data});
  expect(data, expected);
}

CONFORMANCE_CASE("ordering.cu", "compaction by ballot") {
  const Ints in = random_ints(333, -50, 50);
  Ints out(333), count(1), expected = in;
  std::erase_if(expected, [](int value) { return value <= 0; });
  program.launch("keep_positive", {.grid = 6, .block = 64}, {in, out, count, 333});
  out.resize(count[0]);
  CHECK(sorted(out) == sorted(expected));
}

CONFORMANCE_CASE("ordering.cu", "bitonic sorts, in shared memory and by shuffles") {
  Ints many = random_ints(512, -999, 999), few = random_ints(32, -9, 9);
  const Ints many_sorted = sorted(many), few_sorted = sorted(few);
  program.launch("bitonic_sort", {.grid = 1, .block = 512, .shared = 2048}, {many});
  expect(many, many_sorted);
  program.launch("warp_sort", {.grid = 1, .block = 32}, {few});
  expect(few, few_sorted);
}

CONFORMANCE_CASE("ordering.cu", "an odd-even sort that stops by vote") {
  Ints data = random_ints(99, -999, 999);
  const Ints expected = sorted(data);
  program.launch("odd_even_sort", {.grid = 1, .block = 50}, {data, 99});
  expect(data, expected);
}

CONFORMANCE_CASE("ordering.cu", "a radix sort whose scan is a noinline helper") {
  Ints data = random_ints(128, 0, 1023);
  const Ints expected = sorted(data);
  program.launch("radix_sort", {.grid = 1, .block = 128}, {data, 10});
  expect(data, expected);
}

CONFORMANCE_CASE("ordering.cu", "a merge by binary search") {
  const Ints a = sorted(random_ints(130, 0, 99)), b = sorted(random_ints(77, 20, 120, 1));
  Ints out(207), expected(207);
  std::ranges::merge(a, b, expected.begin());
  program.launch("merge", {.grid = 4, .block = 64}, {a, 130, b, 77, out});
  expect(out, expected);
}

CONFORMANCE_CASE("ordering.cu", "a median filter in a local array") {
  const Ints in = random_ints(58, -99, 99);
  Ints out(50);
  program.launch("medians_of_nine", {.grid = 1, .block = 50}, {in, out});
  expect(out, [&](int i) { return sorted({in.begin() + i, in.begin() + i + 9})[4]; });
}

CONFORMANCE_CASE("ordering.cu", "histograms by global atomics, shared atomics and matching") {
  const auto in = converted<std::uint8_t>(random_ints(1500, 200, 270));
  for (const char* kernel : {"global_histogram", "shared_histogram", "matched_histogram"}) {
    std::vector<unsigned> bins(256);
    program.launch(kernel, {.grid = 16, .block = 96}, {in, bins, 1500});
    expect(bins, [&](int b) { return std::ranges::count(in, b); });
  }
}

CONFORMANCE_CASE("ordering.cu", "insertion into a hash table") {
  const Ints keys = random_ints(400, 1, 220);
  std::vector<unsigned long long> table(256);
  Ints distinct(1);
  program.launch("insert_keys", {.grid = 7, .block = 64}, {keys, table, distinct, 400});
  std::erase(table, 0);
  const std::set<int> expected(keys.begin(), keys.end());
  CHECK(sorted(converted<int>(table)) == Ints(expected.begin(), expected.end()));
  CHECK(distinct[0] == expected.size());
}

}  // namespace
}  // namespace jitrun::test
