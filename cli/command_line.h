// What the user typed, and the commands that act on it.
#pragma once

#include <jitrun/jitrun.hpp>

#include "cli/text.h"

namespace jitrun::cli {

struct CommandLine {
  std::string file;
  std::optional<std::string> source;  ///< The text, if the file can be read only once.
  Words values;                       ///< NAME=VALUE.
  Words spare_values;                 ///< As those, for parameters that exist and have no value.
  std::string entry;
  std::string target;
  Words options;  ///< KEY=VALUE.
  Words defines;
  Words include_dirs;
  std::string grid, block, shared, threads;
  Words saves;    ///< NAME=PATH.
  Words expects;  ///< NAME=VALUE.
  std::optional<double> rtol, atol;
  std::uint64_t seed = 0;
  bool json = false;
};

/// What `bench` adds.
struct BenchLine {
  Words blocks;
  std::string sweep;
  std::optional<std::int64_t> repeat;
};

/// What `bundle` adds.
struct BundleLine {
  std::string cpus, archs;
  std::string output, depfile;
  bool lists = false;
};

void run(const CommandLine& line);
void check(const CommandLine& line);
void bench(const CommandLine& line, const BenchLine& extra);
void inspect(const CommandLine& line, const std::string& view);
void bundle(const CommandLine& line, const BundleLine& extra);
void doctor(bool json);
void list_options();
/// `action` is info, list, prune or clear.
void manage_cache(const std::string& action, std::optional<std::int64_t> max_mb, bool json);

}  // namespace jitrun::cli
