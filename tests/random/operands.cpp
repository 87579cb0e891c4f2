#include "tests/random/operands.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tests/random/dice.h"

namespace jitrun::test {
namespace {

using Contents = Operand::Contents;
using Form = Operand::Form;

std::int64_t count_of(const Dim3& extent) { return extent.x * extent.y * extent.z; }

shim::Argument layout_from_extents(const Operand& operand, const Sizes& sizes) {
  long shape[] = {1, 1, 1};
  std::ranges::transform(operand.extents, shape, [&](Extent extent) { return extent.in(sizes); });
  const auto [x, y, z] = shape;
  if (operand.form < Form::matrix) return {.shape = {x * y * z, 1}, .strides = {operand.stride}};
  if (operand.is_column_major) return {.shape = {x, y}, .strides = {1, x}};
  return {.shape = {x, y, z}, .strides = {y * z, z, 1}};
}

// All but its address. What has fewer than two dimensions has an extent of 1 in the others.
shim::Argument layout_of(const Operand& operand, const LaunchConfig& shape) {
  const std::int64_t rows = count_of(shape.grid), columns = count_of(shape.block);
  const std::int64_t n = rows * columns, margin = operand.margin;
  if (operand.form == Form::scalar) return {.shape = {1, 1}};
  if (!operand.extents.empty()) return layout_from_extents(operand, Sizes::of(shape));
  if (operand.form != Form::matrix) {
    const std::int64_t length = operand.length != 0 ? operand.length : (n * operand.width) + margin;
    return {.shape = {length, 1}, .strides = {operand.stride}};
  }
  if (margin == 0) return {.shape = {n, operand.width}, .strides = {operand.width, 1}};
  return {.shape = {rows + margin, columns + margin}, .strides = {columns + margin, 1}};
}

// Mostly small, so that comparisons go both ways, and often about to wrap.
std::uint64_t random_bits(Dice& dice, const Type& type) {
  if (type.dtype == DType::bool_) return dice.bits() & 1;
  if (type.is_floating()) {
    using Limits = std::numeric_limits<double>;
    const double value =
        dice.percent(90)
            ? dice.between(-200, 900) / dice.pick({1.0, 4.0, 77.0})
            : dice.pick({-0.0, 1e-41, 3e9, 1e38, -Limits::infinity(), Limits::quiet_NaN()});
    return type.size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                          : std::bit_cast<std::uint64_t>(value);
  }
  if (dice.percent(45)) return dice.between(-4, 20);
  if (dice.percent(50)) return dice.bits();
  return (std::uint64_t{1} << (8 * std::min(type.size, 8) - 1)) - dice.between(0, 9);
}

void repeat_start(std::span<std::byte> bytes, std::size_t period) {
  for (std::size_t at = period; at < bytes.size(); at += period) {
    std::memcpy(&bytes[at], bytes.data(), std::min(period, bytes.size() - at));
  }
}

// A long array repeats itself, to save time. The period is a prime, which no stride keeps step
// with.
void fill_randomly(std::span<std::byte> bytes, const Type& type, Dice& dice) {
  const int size = std::min(type.size, 8);
  const int repeats = dice.pick({0, 0, 0, 90});  // With long runs, whole vectors branch one way.
  std::uint64_t bits = random_bits(dice, type);
  const std::size_t period = std::min<std::size_t>(bytes.size(), 509 * size);
  for (std::size_t at = 0; at < period; at += size) {
    std::memcpy(&bytes[at], &bits, size);
    if (!dice.percent(repeats)) bits = random_bits(dice, type);
  }
  repeat_start(bytes, period);
}

void store_whole_number(std::byte* element, const Type& type, std::int64_t value) {
  auto bits = static_cast<std::uint64_t>(value);
  if (type.dtype == DType::float32) bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type.dtype == DType::float64) bits = std::bit_cast<std::uint64_t>(static_cast<double>(value));
  std::memcpy(element, &bits, type.size);
}

// The period is longer than any row, so that a row's extreme may lie anywhere in it.
void fill_within_bounds(std::span<std::byte> bytes, const Operand& operand, Dice& dice) {
  const int size = operand.type.size;
  const std::size_t period = std::min<std::size_t>(bytes.size(), 300'007 * size);
  for (std::size_t at = 0; at < period; at += size) {
    store_whole_number(&bytes[at], operand.type, dice.between(operand.low, operand.high));
  }
  repeat_start(bytes, period);
}

void permute(std::span<std::int32_t> values, int stride, Dice& dice) {
  for (int k = 0; k * stride < std::ssize(values); ++k) {
    values[k * stride] = k;
    std::swap(values[k * stride], values[dice.between(0, k) * stride]);
  }
}

std::string show(const std::byte* element, const Type& type) {
  std::uint64_t bits[2] = {};
  std::memcpy(bits, element, type.size);
  if (!type.is_floating()) {
    return type.size > 8 ? fmt::format("{:#x} {:#x}", bits[0], bits[1])
                         : fmt::format("{:#x}", bits[0]);
  }
  const double value = type.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits[0]))
                                      : std::bit_cast<double>(bits[0]);
  return std::isnan(value) ? "NaN" : fmt::format("{}", value);
}

bool is_zero(const std::byte* element, const Type& type) {
  const std::string text = show(element, type);
  return text == "0" || text == "-0";
}

}  // namespace

Operands::Operands(std::vector<Operand> operands, std::uint64_t seed, const LaunchConfig& shape)
    : operands_(std::move(operands)) {
  for (const Operand& operand : operands_) add(operand, seed, shape);
}

void Operands::add(const Operand& operand, std::uint64_t seed, const LaunchConfig& shape) {
  const std::int64_t rows = count_of(shape.grid), columns = count_of(shape.block);
  const std::int64_t n = rows * columns, size = operand.type.size,
                     stride = std::abs(operand.stride);
  Dice dice(std::accumulate(operand.name.begin(), operand.name.end(), (seed << 12) + n,
                            [](std::uint64_t hash, char c) { return (hash * 131) + c; }));
  shim::Argument layout = layout_of(operand, shape);
  const auto [x, y, z] = layout.shape;
  const std::int64_t length = x * y * (operand.form == Form::cube ? z : 1);
  const std::int64_t last = length != 0 ? (length - 1) * stride * size : 0;

  // The array that it lies within may have been dropped from the program.
  const auto host = std::ranges::find(operands_, operand.within, &Operand::name);
  const bool has_own_memory = host == operands_.end();
  const FencedMemory& memory = memory_.emplace_back(
      has_own_memory && length != 0 ? last + size : 0,
      dice.percent(25) ? FencedMemory::Fence::before : FencedMemory::Fence::after);
  switch (operand.contents) {
    case Contents::random: fill_randomly(memory.as(), operand.type, dice); break;
    case Contents::permutation: permute(memory.as<std::int32_t>(), stride, dice); break;
    case Contents::count: memory.as<std::int64_t>()[0] = n; break;
    case Contents::columns: memory.as<std::int32_t>()[0] = columns; break;
    case Contents::bounded: fill_within_bounds(memory.as(), operand, dice); break;
    case Contents::extent:
      store_whole_number(memory.as().data(), operand.type, operand.extents[0].in(Sizes::of(shape)));
      break;
    case Contents::zeros: break;
  }
  std::byte* lowest = has_own_memory
                          ? memory.as().data()
                          : &memory_[host - operands_.begin()].as()[operand.offset * size];
  layout.data = lowest + (operand.stride < 0 ? last : 0);
  shim_args_.push_back(layout);

  const ElementType element(operand.type.dtype, size, std::min<int>(size, 8));
  if (operand.form == Form::scalar) {
    args_.emplace_back(layout.data, element);
  } else if (operand.form == Form::cube) {
    args_.emplace_back(View(layout.data, element, {x, y, z}));
  } else if (operand.is_column_major) {
    args_.emplace_back(View(layout.data, element, {x, y}, {size, x * size}));
  } else if (operand.form == Form::matrix) {
    args_.emplace_back(View(layout.data, element, {x, y}));
  } else {
    args_.emplace_back(View(layout.data, element, {length}, {operand.stride * size}));
  }
}

std::string Operands::difference_from(const Operands& expected, bool ignores_sign_of_zero) const {
  std::string scalars, difference;
  for (std::size_t k = 0; k < operands_.size(); ++k) {
    const Operand& operand = operands_[k];
    const std::span got = memory_[k].as(), wanted = expected.memory_[k].as();
    const Type& type = operand.type;
    if (operand.form == Form::scalar) {
      scalars += fmt::format(" {}={}", operand.name, show(got.data(), type));
    }
    if (std::memcmp(got.data(), wanted.data(), got.size()) == 0) continue;
    for (std::size_t at = 0; difference.empty() && at < got.size(); at += type.size) {
      if (std::memcmp(&got[at], &wanted[at], type.size) == 0) continue;
      if (show(&got[at], type) == show(&wanted[at], type)) continue;
      if (ignores_sign_of_zero && is_zero(&got[at], type) && is_zero(&wanted[at], type)) continue;
      difference = fmt::format("element {} of the memory of {} is {}, not {}", at / type.size,
                               operand.name, show(&got[at], type), show(&wanted[at], type));
    }
  }
  return difference.empty() ? "" : difference + ", with" + scalars;
}

}  // namespace jitrun::test
