// What the user typed, and the commands that act on it.
#pragma once

#include <jitrun/jitrun.hpp>

#include <string>
#include <vector>

namespace jitrun::cli {

struct CommandLine {
  std::string file;
  std::vector<std::string> values;  ///< NAME=VALUE.
  std::string entry;
  std::string target;
  std::vector<std::string> options;  ///< KEY=VALUE.
  std::vector<std::string> defines;
  std::vector<std::string> include_dirs;
  std::string grid, block, shared, threads;
  std::vector<std::string> saves;  ///< NAME=PATH.
  std::uint64_t seed = 0;
  bool json = false;
  std::string show;
};

void run(const CommandLine& line);
void check(const CommandLine& line);
void inspect(const CommandLine& line);
void list_options();
/// `action` is info, list, prune or clear.
void manage_cache(const std::string& action, std::optional<std::int64_t> max_mb, bool json);

}  // namespace jitrun::cli
