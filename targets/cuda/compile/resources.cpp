// ptxas reports on each kernel, and then on the functions that it calls:
//
//   ptxas info    : Compiling entry function '_Z1kPi' for 'sm_90'
//   ptxas info    : Function properties for _Z1kPi
//   ptxas         .     400 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
//   ptxas info    : Used 31 registers, used 1 barriers, 396 bytes smem
#include "targets/cuda/compile/resources.h"

#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun::cuda {
namespace {

// All have 65,536 registers, dealt to warps in units of 256 from equal partitions.
struct Multiprocessor {
  int capability;
  int warps, blocks;
  int shared_kibibytes;
  int partitions = 4;
};

constexpr Multiprocessor multiprocessors[] = {
    {50, 64, 32, 64},   {52, 64, 32, 96},   {53, 64, 32, 64},   {60, 64, 32, 64, 2},
    {61, 64, 32, 96},   {62, 64, 32, 64},   {70, 64, 32, 96},   {72, 64, 32, 96},
    {75, 32, 16, 64},   {80, 64, 32, 164},  {86, 48, 16, 100},  {87, 48, 16, 164},
    {88, 48, 16, 100},  {89, 48, 24, 100},  {90, 64, 32, 228},  {100, 64, 32, 228},
    {101, 48, 24, 228}, {103, 64, 32, 228}, {110, 48, 24, 228}, {120, 48, 24, 100},
    {121, 48, 24, 100}};

int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

// Of all the numbers in `text` that stand before `label`.
int sum_of(std::string_view text, std::string_view label) {
  int sum = 0;
  for (auto end = text.find(label); end != std::string_view::npos;
       end = text.find(label, end + 1)) {
    const std::size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
    if (begin < end) sum += std::stoi(std::string(text.substr(begin, end - begin)));
  }
  return sum;
}

}  // namespace

Resources read_resources(std::string_view log, std::string_view symbol) {
  constexpr std::string_view heading = "Compiling entry function";
  log.remove_prefix(std::min(log.find(fmt::format("{} '{}'", heading, symbol)), log.size()));
  log = log.substr(0, log.find(heading, 1));
  return {.registers = sum_of(log, " registers"),
          .spill_stores = sum_of(log, " bytes spill stores"),
          .spill_loads = sum_of(log, " bytes spill loads"),
          .stack = sum_of(log, " bytes stack frame"),
          .shared = sum_of(log, " bytes smem")};
}

std::optional<double> occupancy(int capability, const Resources& kernel, int threads) {
  const auto* unit = std::ranges::find(multiprocessors, capability, &Multiprocessor::capability);
  if (unit == std::end(multiprocessors)) return std::nullopt;
  const int warps = round_up(threads, 32) / 32;
  const int registers = round_up(32 * std::max(kernel.registers, 1), 256);
  const int room = (65536 / unit->partitions / registers) * unit->partitions;
  // From sm_80, the system keeps 1 KiB of each block's shared memory.
  const int shared = capability >= 80 ? round_up(kernel.shared + 1024, 128)
                                      : round_up(std::max(kernel.shared, 1), 256);
  const int blocks = std::min(
      {unit->blocks, std::min(unit->warps, room) / warps, unit->shared_kibibytes * 1024 / shared});
  return static_cast<double>(blocks * warps) / unit->warps;
}

}  // namespace jitrun::cuda
