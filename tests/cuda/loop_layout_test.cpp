// Whatever a loop's sizes, its layout is one that CUDA accepts and that the kernels rely on.
#include "targets/cuda/run/loop_layout.h"

#include <bit>
#include <random>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

using jitrun::cuda::lay_out, jitrun::cuda::LoopLayout;

TEST_SUITE_BEGIN("loop_layout");

constexpr long resident = 132L * 6;
const jitrun::cuda::GpuCapacity capacity{132, INT_MAX, [](int, long) { return resident; }};

void check_team(const abi::gpu::Loop& loop, const LoopLayout& layout) {
  const auto [x, y, z] = layout.shape.block;
  const bool ends_together = loop.reductions != 0 || layout.grid.copies != 0;
  REQUIRE((std::has_single_bit(x) && x <= 32 && std::has_single_bit(y) && y >= 4 && z <= 64));
  REQUIRE((z == 1 || x * y <= 32));
  REQUIRE((x == 1 || (loop.inner_loops.is_uniform && !ends_together)));
  REQUIRE(layout.grid.workers == long{layout.shape.grid[0]} * x * z);
  REQUIRE((ends_together || layout.grid.workers >= loop.count));
  if (!layout.spans_blocks()) return;
  REQUIRE((x * y == 256 && !ends_together && !loop.inner_loops.may_fail));
  REQUIRE(layout.shape.grid[0] * layout.shape.grid[1] <= resident);
  REQUIRE(y * layout.shape.grid[1] <= loop.inner_loops.largest_team);
}

TEST_CASE("random loops") {
  std::mt19937 dice(1);
  const auto flip = [&] { return dice() % 2 == 0; };
  const auto rarely = [&] { return flip() ? flip() : false; };
  const auto up_to_power = [&](int bits) {
    return 1 + static_cast<long>(dice() % (1U << dice() % bits));
  };
  int teams = 0;
  int spanning = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const abi::gpu::Axis axis{0, 1, up_to_power(26)};
    const abi::gpu::Loop loop{.kernels = {1, 1, 1, 1},
                              .axes = &axis,
                              .depth = 1,
                              .count = axis.count,
                              .reductions = rarely() ? 1 : 0,
                              .inner_loops = {static_cast<double>(up_to_power(26)),
                                              flip() ? 1e9 : static_cast<double>(up_to_power(12)),
                                              flip(), flip(), flip(), rarely()},
                              .copy_bytes = flip() ? 0 : 4 * up_to_power(16),
                              .copy_alignment = 4};
    const LoopLayout layout = lay_out(loop, capacity);
    CAPTURE(trial);
    const auto [x, y, z] = layout.shape.block;
    REQUIRE(
        (layout.shape.grid[0] >= 1 && x * y * z <= 256 && layout.shape.shared_bytes < 48 << 10));
    if (loop.reductions != 0 || layout.grid.copies != 0) REQUIRE(x * y * z == 256);
    if ((layout.variant & abi::gpu::in_teams) == 0) continue;
    check_team(loop, layout);
    ++teams;
    spanning += static_cast<int>(layout.spans_blocks());
  }
  CHECK(teams > 1000);
  CHECK(spanning > 100);
}

TEST_CASE("short rows that fill the GPU get a thread each") {
  const auto has_teams = [](long rows, double length, bool is_uniform, bool has_passes = false,
                            bool is_ragged = false) {
    const abi::gpu::Axis axis{0, 1, rows};
    const abi::gpu::Loop loop{.kernels = {1, 1, 1, 1},
                              .axes = &axis,
                              .depth = 1,
                              .count = rows,
                              .inner_loops = {.trips = length,
                                              .largest_team = 1e9,
                                              .is_contiguous = true,
                                              .has_passes = has_passes,
                                              .is_uniform = is_uniform,
                                              .is_ragged = is_ragged}};
    return (lay_out(loop, capacity).variant & abi::gpu::in_teams) != 0;
  };
  CHECK_FALSE(has_teams(1 << 22, 8, true));
  CHECK_FALSE(has_teams(1 << 22, 16, true));
  CHECK_FALSE(has_teams(1 << 22, 50, true));
  CHECK(has_teams(1 << 22, 17, true, true));
  CHECK(has_teams(1 << 22, 50, true, false, true));
  CHECK(has_teams(1 << 22, 32, true));
  CHECK(has_teams(1 << 22, 64, true));
  CHECK(has_teams(1 << 22, 16, false));
  CHECK(has_teams(1000, 16, true));
}

TEST_CASE("a row is staged unless it is tiny or huge") {
  const auto is_staged = [](long bytes) {
    const abi::gpu::Axis axis{0, 1, 1 << 20};
    const abi::gpu::Loop loop{.kernels = {1, 0, 0, 0, 1},
                              .axes = &axis,
                              .depth = 1,
                              .count = axis.count,
                              .copy_bytes = bytes,
                              .copy_alignment = 4};
    return lay_out(loop, capacity).variant == abi::gpu::with_staged_rows;
  };
  CHECK_FALSE(is_staged(12));
  CHECK(is_staged(120));
  CHECK_FALSE(is_staged(4000));
}

}  // namespace
}  // namespace jitrun::test
