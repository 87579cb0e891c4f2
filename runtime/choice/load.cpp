#include "runtime/choice/load.h"

#include <cmath>

#include "runtime/access.h"
#include "runtime/contract/traits.h"

namespace jitrun::choice {
namespace {

constexpr double ns_per_operation = 0.15, ns_per_byte = 0.03;
// How often a loop is taken to run if no array's extent explains it.
constexpr double unknown_trips = 32;
constexpr double ns_to_share = 8'000;
// Up to here, a parallel loop's time may be mostly that of waking the threads.
constexpr double most_ns_to_share = 25'000;
constexpr double ns_to_reach_gpu = 30'000, ns_per_byte_there_and_back = 0.06, gpu_speedup = 200;

std::uint64_t magnitude(const Arg& arg) {
  const auto of = [&]<class T>(T value) {
    std::memcpy(&value, Access::value(arg), sizeof value);
    return value > 0 ? static_cast<std::uint64_t>(value) : 0;
  };
  switch (Access::type(arg).dtype) {
    case DType::int32:
    case DType::uint32: return of(std::int32_t());
    case DType::int64:
    case DType::uint64: return of(std::int64_t());
    default: return 0;
  }
}

void add(Load& load, const Arg& arg) {
  constexpr std::uint64_t largest_count = std::uint64_t{1} << 40;  // A larger one is a seed.
  if (Access::kind(arg) == Access::ArgKind::value)
    load.count = std::max(load.count, magnitude(arg) < largest_count ? magnitude(arg) : 0);
  if (Access::kind(arg) != Access::ArgKind::array) return;
  const View& view = Access::view(arg);
  const auto elements = static_cast<std::uint64_t>(view.size());
  load.bytes += elements * view.type().size;
  load.is_on_gpu |= view.on_device();
  if (elements > load.elements)
    std::tie(load.elements, load.rank) = std::pair(elements, view.rank());
}

}  // namespace

Load load_of(std::span<const Arg> args, const CallOptions& options) {
  Load load{.is_on_gpu = options.stream.handle() != nullptr};
  for (const Arg& arg : args) add(load, arg);
  if (options.out) load.is_on_gpu |= Access::view(*options.out).on_device();
  return load;
}

Load load_of(std::span<const Arg> args, const LaunchConfig& config) {
  Load load = load_of(args, CallOptions{.stream = config.stream});
  const auto volume = [](const Dim3& extents) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(extents.x, 1)) * extents.y * extents.z;
  };
  load.elements = config.n.value_or(volume(config.grid) * volume(config.block));
  load.count = std::max(load.count, load.elements);
  return load;
}

double Model::serial_time(const Load& load) const {
  // The outermost loops go through the largest array or, if all are small, up to a count.
  const bool is_counted = !has_outer_loops_ && load.size() > load.bytes + 1;
  const int explained = has_outer_loops_ ? 0 : is_counted ? 1 : std::max(load.rank, 1);
  const double elements = !has_outer_loops_ && workload_.depth == 0
                              ? 1
                              : static_cast<double>(is_counted ? load.count : load.elements);
  const double operations = workload_.operations * elements *
                            std::pow(unknown_trips, std::clamp(workload_.depth - explained, 0, 2));
  return 1 + std::max(operations * ns_per_operation, static_cast<double>(load.bytes) * ns_per_byte);
}

double Model::serial_time(Target target, double measured) const {
  if (target == Target::cpu) return measured;
  return std::max(measured, (measured - most_ns_to_share) * threads_);
}

double Model::time(Target target, const Load& load, double serial_time) const {
  if (target == Target::cpu) return serial_time;
  if (!traits(target).is_device) return ns_to_share + (serial_time / threads_);
  return ns_to_reach_gpu + (static_cast<double>(load.bytes) * ns_per_byte_there_and_back) +
         (serial_time / gpu_speedup);
}

}  // namespace jitrun::choice
