#include "tests/support/conformance.h"

namespace jitrun::test {
namespace {

// SplitMix64, because the standard distributions differ between libraries.
std::uint64_t random_word(int index, int seed) {
  std::uint64_t z = (index + 1 + (static_cast<std::uint64_t>(seed) << 32)) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

bool agrees(Real actual, Real expected, Tolerance tolerance) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return true;
  return std::isfinite(expected) &&
         std::abs(actual - expected) <=
             std::max<Real>(tolerance.absolute, tolerance.relative * std::abs(expected));
}

}  // namespace

void Program::launch(const char* kernel, const LaunchConfig& config,
                     const std::vector<Arg>& args) const {
  const Function function = module.function(kernel);
  if (function.target() == Target::cuda && !has_gpu()) {
    function.compile(args);
    throw Skipped();
  }
  function.launch(config, args);
}

void conform(const char* file, void (*body)(const Program&)) {
  const std::filesystem::path path = test_data("conformance") / file;
  on_every_target([&](Target target) { body({load_file(path, with_target(target))}); });
  INFO("with racecheck and boundscheck");
  on_targets({Target::cpu}, [&](Target target) {
    body({load_file(path, with_target(target, {{"racecheck", true}, {"boundscheck", true}}))});
  });
}

Ints random_ints(int count, int low, int high, int seed) {
  Ints values(count);
  const auto range = static_cast<std::uint64_t>(std::int64_t{high} - low + 1);
  for (int i = 0; i < count; ++i) values[i] = static_cast<int>(low + random_word(i, seed) % range);
  return values;
}

Floats random_floats(int count, int seed) {
  Floats values = converted<float>(random_ints(count, -(1 << 23) + 1, (1 << 23) - 1, seed));
  for (float& value : values) value *= 0x1p-23F;
  return values;
}

Real sum_of(int count, Indexed term) {
  Real sum = 0;
  for (int i = 0; i < count; ++i) sum += term(i);
  return sum;
}

Real max_of(int count, Indexed term) {
  Real greatest = -INFINITY;
  for (int i = 0; i < count; ++i) greatest = std::max(greatest, term(i));
  return greatest;
}

Real min_of(int count, Indexed term) {
  return -max_of(count, [&](int i) { return -term(i); });
}

unsigned bits_of(int count, Indexed term) {
  return static_cast<unsigned>(sum_of(count, [&](int i) { return term(i) != 0 ? 1U << i : 0; }));
}

void expect_each(int count, Indexed actual, Indexed expected, Tolerance tolerance,
                 std::source_location place) {
  std::string differences;
  for (int i = 0, wrong = 0; i < count && wrong < 4; ++i) {
    if (agrees(actual(i), expected(i), tolerance)) continue;
    differences += fmt::format("\n[{}] is {:.20g}, not {:.20g}", i, actual(i), expected(i));
    ++wrong;
  }
  INFO("from line ", place.line(), differences);
  CHECK((count > 0 && differences.empty()));
}

void expect_rows(const Longs& actual, std::initializer_list<Indexed> expected,
                 std::source_location place) {
  const int threads = static_cast<int>(actual.size() / expected.size());
  int row = 0;
  for (const Indexed& reference : expected) {
    CAPTURE(row);
    expect_each(threads, [&](int t) { return actual[row * threads + t]; }, reference, {}, place);
    ++row;
  }
}

}  // namespace jitrun::test
