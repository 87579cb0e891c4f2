// The cache folder, which any number of processes share.
//
// An entry is written under a temporary name and renamed, so a reader sees all of it or none, and
// needs no lock. Locks are byte ranges of one file, which the kernel frees when their holder dies:
// byte 0 guards the running total kept in that file, and each key hashes to a byte of its own,
// held while it is compiled. Nothing here throws: trouble is a miss, and one warning.
#pragma once

#include <jitrun/cache.hpp>

#include <atomic>
#include <vector>

#include "runtime/cache/key.h"
#include "runtime/support/log.h"
#include "runtime/support/posix.h"

namespace jitrun {

class DiskCache {
 public:
  /// Holds one byte of the lock file, unless that cannot be had.
  class Lock {
   public:
    Lock(const Descriptor& folder, std::int64_t byte);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();
    const Descriptor& file() const { return file_; }

   private:
    Descriptor file_;
    std::int64_t byte_;
  };

  DiskCache(std::filesystem::path folder, std::int64_t max_bytes, const Log& log);

  std::optional<std::string> find(const CacheKey& key) const;
  /// Waits for whoever else is making this entry.
  Lock claim(const CacheKey& key) const;
  void store(const CacheKey& key, std::string_view payload) const;
  void mark_used(const CacheKey& key) const;

  /// Fills in what the folder can tell.
  CacheInfo info() const;
  std::vector<CacheEntry> entries() const;
  void prune(std::int64_t max_bytes) const;
  std::int64_t max_bytes() const { return max_bytes_; }

 private:
  Descriptor open_folder(bool create) const;
  void warn(std::string_view problem) const;

  std::filesystem::path folder_;
  std::int64_t max_bytes_;
  const Log& log_;
  mutable std::atomic_flag warned_;
};

}  // namespace jitrun
