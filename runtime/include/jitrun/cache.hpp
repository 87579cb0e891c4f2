// What a runtime's cache holds, and how well it has served.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

namespace jitrun {

struct CacheInfo {
  std::filesystem::path folder;  ///< Empty if there is nowhere to keep a disk cache.
  std::int64_t entries = 0;      ///< Compiled kernels on disk.
  std::int64_t bytes = 0;
  std::int64_t max_bytes = 0;
  // Look-ups of machine code through this runtime. Calls of loaded code are not look-ups.
  std::int64_t memory_hits = 0;
  std::int64_t disk_hits = 0;
  std::int64_t misses = 0;
};

struct CacheEntry {
  std::string id;
  std::string description;  ///< The entry, its argument types and its target.
  std::int64_t bytes = 0;
  std::chrono::system_clock::time_point last_used;
};

}  // namespace jitrun
