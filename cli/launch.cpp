#include "cli/launch.h"

#include <algorithm>

#include "cli/data/numbers.h"

namespace jitrun::cli {
namespace {

// The numbers in "16,16" or "TILExTILE", where TILE is a -D macro.
std::vector<std::int64_t> read_counts(const CommandLine& line, std::string text,
                                      std::string_view flag) {
  Words defines = line.defines;
  // The longest name first, or N would be found in Nx.
  std::ranges::sort(defines, std::greater{}, [](const std::string& d) { return d.find('='); });
  for (const std::string_view define : defines) {
    const std::size_t equals = define.find('=');
    if (equals == std::string_view::npos) continue;
    text = substitute(text, define.substr(0, equals), define.substr(equals + 1));
  }
  std::vector<std::int64_t> counts;
  for (const std::string_view part : split_list(text, ",x")) {
    counts.push_back(read_count(part, fmt::format("Each number in {}", flag)));
  }
  return counts;
}

Dim3 read_extents(const CommandLine& line, const std::string& text, std::string_view flag) {
  if (text.empty()) return {};
  std::vector<std::int64_t> extents = read_counts(line, text, flag);
  if (extents.size() > 3) refuse("{} takes X, X,Y or X,Y,Z, not {}.", flag, text);
  extents.resize(3, 1);
  return {extents[0], extents[1], extents[2]};
}

// A product such as 4xblock, so that one command line serves every block size.
std::int64_t read_shared(const CommandLine& line) {
  if (line.shared.find(',') != std::string::npos) {
    refuse("--shared takes a number of bytes or a product such as 4xblock, not {}.", line.shared);
  }
  const std::string text =
      line.block.empty() ? line.shared : substitute(line.shared, "block", line.block);
  std::int64_t bytes = 1;
  for (const std::int64_t factor : read_counts(line, text, "--shared")) {
    if (__builtin_mul_overflow(bytes, factor, &bytes)) refuse("--shared {} is too large.", text);
  }
  return bytes;
}

std::int64_t blocks_for(std::int64_t threads, std::int64_t block) {
  if (block == 0) refuse("Each extent of --block must be 1 or more.");
  return (threads / block) + static_cast<int>(threads % block != 0);
}

}  // namespace

std::optional<LaunchConfig> launch_of(const CommandLine& line, const Function& function) {
  if ((line.grid + line.block + line.shared + line.threads).empty()) return std::nullopt;
  if (!function.is_global()) {
    refuse("{} is not a __global__ kernel, so it takes no --grid, --block, --shared or --n.",
           function.entry());
  }
  LaunchConfig config{.grid = read_extents(line, line.grid, "--grid"),
                      .block = read_extents(line, line.block, "--block")};
  const Dim3 threads = read_extents(line, line.threads, "--n");
  if (!line.shared.empty()) config.shared = read_shared(line);
  if (threads ? static_cast<bool>(config.grid) : !config.grid || !config.block) {
    refuse("A launch takes both --grid and --block, or else --n.");
  }
  if (!threads) return config;
  if (threads.y == 1 && threads.z == 1) {
    config.n = threads.x;
  } else if (const Dim3& block = config.block) {
    config.grid = {blocks_for(threads.x, block.x), blocks_for(threads.y, block.y),
                   blocks_for(threads.z, block.z)};
  } else {
    refuse("With more than one dimension, --n needs --block.");
  }
  return config;
}

}  // namespace jitrun::cli
