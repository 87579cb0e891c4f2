#include "runtime/cache/store.h"

#include "runtime/support/text.h"

namespace jitrun {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t memory_bytes = 16 << 20;
constexpr std::size_t memory_entries = 256;

fs::path cache_folder(fs::path chosen) {
  if (chosen.empty()) chosen = environment("JITRUN_CACHE_DIR").value_or("");
  if (chosen.empty()) {
    const fs::path xdg = environment("XDG_CACHE_HOME").value_or("");
    const auto home = environment("HOME");
    if (!xdg.is_absolute() && !home) return {};
    chosen = (xdg.is_absolute() ? xdg : fs::path(home.value_or("")) / ".cache") / "jitrun";
  }
  std::error_code ignored;
  chosen = fs::absolute(chosen, ignored);
  return chosen.has_filename() ? chosen : chosen.parent_path();
}

std::int64_t cache_cap(std::optional<std::int64_t> chosen) {
  if (!chosen) return environment_count("JITRUN_CACHE_MAX_MB").value_or(1024) << 20;
  if (*chosen < 0) raise<OptionError>("cache_max_bytes cannot be {}.", *chosen);
  return *chosen;
}

}  // namespace

Store::Store(const RuntimeOptions& options, const Log& log)
    : disk_(cache_folder(options.cache_dir), cache_cap(options.cache_max_bytes), log),
      memory_(memory_bytes) {}

Cache Store::obtain(const CacheKey& key, const std::function<bool(std::string_view)>& accept,
                    const std::function<std::string()>& make) {
  if (const auto hit = find(key, accept)) return *hit;
  const DiskCache::Lock claim = disk_.claim(key);
  if (const auto hit = find(key, accept)) return *hit;
  std::string payload = make();
  if (payload.empty()) return Cache::off;
  disk_.store(key, payload);
  remember(key, std::move(payload));
  return Cache::miss;
}

// It leaves the memory cache as it is, so that a call still reports where the code came from.
bool Store::holds(const CacheKey& key, const std::function<bool(std::string_view)>& accept) {
  std::unique_lock lock(mutex_);
  const auto held = memory_.find(key.file_name());
  lock.unlock();
  if (held && accept(*held)) return true;
  const auto stored = disk_.find(key);
  return stored && accept(*stored);
}

std::optional<Cache> Store::find(const CacheKey& key,
                                 const std::function<bool(std::string_view)>& accept) {
  std::unique_lock lock(mutex_);
  const auto held = memory_.find(key.file_name());
  lock.unlock();
  if (held && accept(*held)) {
    disk_.mark_used(key);
    return Cache::memory;
  }
  auto stored = disk_.find(key);
  if (!stored || !accept(*stored)) return std::nullopt;
  remember(key, *std::move(stored));
  return Cache::disk;
}

void Store::remember(const CacheKey& key, std::string payload) {
  const std::size_t weight = std::max(payload.size(), memory_bytes / memory_entries);
  const std::scoped_lock lock(mutex_);
  memory_.put(key.file_name(), std::make_shared<const std::string>(std::move(payload)), weight);
}

CacheInfo Store::info() const {
  CacheInfo info = disk_.info();
  info.memory_hits = counts_[static_cast<int>(Cache::memory)];
  info.disk_hits = counts_[static_cast<int>(Cache::disk)];
  info.misses = counts_[static_cast<int>(Cache::miss)];
  return info;
}

void Store::clear() {
  disk_.prune(0);
  const std::scoped_lock lock(mutex_);
  memory_.clear();
}

}  // namespace jitrun
