// The memory cache in front of the disk cache.
#pragma once

#include <jitrun/runtime.hpp>

#include <functional>
#include <mutex>

#include "runtime/cache/disk_cache.h"
#include "runtime/cache/recently_used.h"

namespace jitrun {

/// It holds bytes, not loaded code, so that two registrations never share a global variable.
class Store {
 public:
  Store(const RuntimeOptions& options, const Log& log);

  /// Offers what is stored under `key` to `accept`. If there is nothing, or `accept` declines,
  /// stores what `make` returns, unless that is empty. Of the processes that miss together, one
  /// calls `make`.
  Cache obtain(const CacheKey& key, const std::function<bool(std::string_view)>& accept,
               const std::function<std::string()>& make);
  /// Whether obtain() would have no need of `make`.
  bool holds(const CacheKey& key, const std::function<bool(std::string_view)>& accept);
  void count(Cache outcome) { ++counts_[static_cast<int>(outcome)]; }

  CacheInfo info() const;
  const DiskCache& disk() const { return disk_; }
  void clear();

 private:
  std::optional<Cache> find(const CacheKey& key,
                            const std::function<bool(std::string_view)>& accept);
  void remember(const CacheKey& key, std::string payload);

  DiskCache disk_;
  std::mutex mutex_;
  RecentlyUsed<std::string> memory_;
  std::atomic<std::int64_t> counts_[static_cast<int>(Cache::bundle) + 1] = {};
};

}  // namespace jitrun
