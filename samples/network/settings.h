// What the command line asks for.
#pragma once

#include <jitrun/target.hpp>

#include <filesystem>
#include <limits>
#include <vector>

struct Settings {
  std::filesystem::path folder;
  std::vector<jitrun::Target> targets;  ///< If empty, each that can run here.
  int epochs = 2;
  int batch = 128;
  int examples = std::numeric_limits<int>::max();
  bool check = false;
  bool json = false;
  bool help = false;
};

extern const char* const usage;

/// Throws jitrun::ArgumentError.
Settings read_settings(int argc, char** argv);
