#include "runtime/cache/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <thread>

#include "runtime/cache/entry.h"
#include "runtime/support/limits.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::system_clock;

constexpr std::size_t id_size = 32;
constexpr std::int64_t total_byte = 0;

// Whoever can write a file can make us run their code.
bool is_private(const Descriptor& file) {
  struct stat status{};
  return ::fstat(file.get(), &status) == 0 && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
         (status.st_uid == ::geteuid() || status.st_uid == 0);
}

// Missing parents are private too: whoever can write one can swap the folders in it.
bool make_private_folders(const fs::path& path) {
  const auto make = [&] { return ::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
  return make() || (errno == ENOENT && path.has_relative_path() &&
                    make_private_folders(path.parent_path()) && make());
}

Descriptor open_in(const Descriptor& folder, const std::string& name, int flags) {
  return Descriptor(
      ::openat(folder.get(), name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
}

// Empty if it cannot be read, or is larger than any that we write.
std::string read_entry(const Descriptor& file) {
  struct stat status{};
  const bool is_plausible = ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) &&
                            std::cmp_less_equal(status.st_size, limits::cache_entry_bytes);
  return is_plausible ? read_all(file).value_or("") : "";
}

// The kernel's own "now" ticks too coarsely to order uses.
void touch(const Descriptor& folder, const std::string& name) {
  timespec times[2] = {{0, UTIME_OMIT}, {}};
  ::clock_gettime(CLOCK_REALTIME, &times[1]);
  ::utimensat(folder.get(), name.c_str(), times, AT_SYMLINK_NOFOLLOW);
}

bool set_lock(const Descriptor& file, short type, std::int64_t byte) {
  struct flock range{};
  range.l_type = type;
  range.l_start = byte;
  range.l_len = 1;
  return ::fcntl(file.get(), F_OFD_SETLK, &range) == 0;
}

struct OwnFile {
  std::string name;
  std::int64_t bytes;
  Clock::time_point used;

  std::string_view kind() const { return std::string_view(name).substr(id_size + 1); }
};

// The files whose names show them to be ours, the most recently used first.
std::vector<OwnFile> own_files(const Descriptor& folder) {
  std::vector<OwnFile> files;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      folder ? ::opendir(folder.path().c_str()) : nullptr, ::closedir);
  while (const dirent* item = listing ? ::readdir(listing.get()) : nullptr) {
    const std::string_view name = item->d_name;
    struct stat status{};
    if (name.find_first_not_of("0123456789abcdef") != id_size ||
        !is_one_of(name.substr(id_size), ".kernel .manifest .module .prelude .timings .partial") ||
        ::fstatat(folder.get(), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode)) {
      continue;
    }
    const auto used = std::chrono::seconds(status.st_mtim.tv_sec) +
                      std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    files.push_back({std::string(name), status.st_size, Clock::time_point(used)});
  }
  std::ranges::sort(files, std::greater(), &OwnFile::used);
  return files;
}

// Returns the bytes that remain. The caller holds the total's lock, as every writer does, so any
// partial file is a dead writer's.
std::int64_t evict(const Descriptor& folder, std::int64_t max_bytes) {
  std::int64_t kept = 0;
  bool full = max_bytes == 0;
  for (const OwnFile& file : own_files(folder)) {
    const bool abandoned = file.kind() == "partial";
    full |= !abandoned && kept + file.bytes > max_bytes;
    if (!(full || abandoned) || ::unlinkat(folder.get(), file.name.c_str(), 0) != 0) {
      kept += file.bytes;
    }
  }
  return kept;
}

std::optional<std::int64_t> read_total(const DiskCache::Lock& lock) {
  std::int64_t pair[2] = {};  // The total and its complement, so that damage shows.
  const bool whole = ::pread(lock.file().get(), pair, sizeof pair, 0) == sizeof pair;
  return whole && pair[0] == ~pair[1] ? std::optional(pair[0]) : std::nullopt;
}

void write_total(const DiskCache::Lock& lock, std::int64_t total) {
  const std::int64_t pair[2] = {total, ~total};
  std::ignore = ::pwrite(lock.file().get(), pair, sizeof pair, 0);
}

}  // namespace

DiskCache::Lock::Lock(const Descriptor& folder, std::int64_t byte)
    : file_(open_in(folder, "jitrun.lock", O_RDWR | O_CREAT)), byte_(byte) {
  // A holder that is stopped, not dead, must not hold us for ever. Going on without the lock
  // risks only repeated work.
  constexpr double patience_ms = 30'000;
  const Stopwatch waiting;
  while (file_ && !set_lock(file_, F_WRLCK, byte) && (errno == EAGAIN || errno == EACCES) &&
         waiting.milliseconds() < patience_ms) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

// Closing would not do: a child forked meanwhile shares the open file, and its lock.
DiskCache::Lock::~Lock() {
  if (file_) set_lock(file_, F_UNLCK, byte_);
}

DiskCache::DiskCache(fs::path folder, std::int64_t max_bytes, const Log& log)
    : folder_(std::move(folder)), max_bytes_(max_bytes), log_(log) {}

void DiskCache::warn(std::string_view problem) const {
  if (warned_.test_and_set()) return;
  log_.write(LogLevel::warning, "warning: compiled code is not being kept on disk: {}", problem);
}

Descriptor DiskCache::open_folder(bool create) const {
  if (folder_.empty()) {
    if (create) warn("none of JITRUN_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
    return Descriptor();
  }
  const auto open = [&] { return Descriptor(::open(folder_.c_str(), O_DIRECTORY | O_CLOEXEC)); };
  Descriptor folder = open();
  if (!folder && create) {
    if (make_private_folders(folder_)) folder = open();
    if (!folder) warn(fmt::format("cannot make {}: {}", folder_.string(), last_error()));
  }
  if (folder && !is_private(folder)) {
    warn(
        fmt::format("other users can write to {}. Make it yours, with mode 700", folder_.string()));
    return Descriptor();
  }
  return folder;
}

std::optional<std::string> DiskCache::find(const CacheKey& key) const {
  const Descriptor folder = open_folder(false);
  const std::string name = key.file_name();
  const Descriptor file = open_in(folder, name, O_RDONLY);
  if (!file || !is_private(file)) return std::nullopt;
  const std::string bytes = read_entry(file);
  const auto contents = decode_entry(bytes);
  if (!contents || contents->key != key.text()) {
    log_.write(LogLevel::info, "ignoring {}, which is damaged or of another version", name);
    return std::nullopt;
  }
  touch(folder, name);
  return std::string(contents->payload);
}

DiskCache::Lock DiskCache::claim(const CacheKey& key) const {
  return {open_folder(true), 1 + std::stol(key.file_name().substr(0, 15), nullptr, 16)};
}

void DiskCache::mark_used(const CacheKey& key) const { touch(open_folder(false), key.file_name()); }

void DiskCache::store(const CacheKey& key, std::string_view payload) const {
  const Descriptor folder = open_folder(true);
  const std::string bytes = encode_entry({key.text(), payload});
  const auto size = static_cast<std::int64_t>(bytes.size());
  if (!folder || size > max_bytes_ || bytes.size() > limits::cache_entry_bytes) return;

  // The total goes up first: if we die below, it errs towards an early recount.
  const Lock lock(folder, total_byte);
  std::optional<std::int64_t> total = read_total(lock);
  if (!total || *total + size > max_bytes_) {
    const std::int64_t headroom = total ? max_bytes_ / 16 : 0;  // So that recounts are rare.
    total = evict(folder, std::max<std::int64_t>(max_bytes_ - size - headroom, 0));
  }
  write_total(lock, *total + size);

  const std::string name = key.file_name();
  const std::string partial = name.substr(0, id_size) + ".partial";
  ::unlinkat(folder.get(), partial.c_str(), 0);
  const Descriptor file = open_in(folder, partial, O_WRONLY | O_CREAT | O_EXCL);
  if (file && write_all(file, bytes) &&
      ::renameat(folder.get(), partial.c_str(), folder.get(), name.c_str()) == 0) {
    touch(folder, name);
  } else {
    warn(fmt::format("cannot write to {}: {}", folder_.string(), last_error()));
    ::unlinkat(folder.get(), partial.c_str(), 0);
  }
}

CacheInfo DiskCache::info() const {
  CacheInfo info{.folder = folder_, .max_bytes = max_bytes_};
  for (const OwnFile& file : own_files(open_folder(false))) {
    info.entries += static_cast<int>(file.kind() == CacheKey::kernel);
    info.bytes += file.bytes;
  }
  return info;
}

std::vector<CacheEntry> DiskCache::entries() const {
  const Descriptor folder = open_folder(false);
  std::vector<CacheEntry> entries;
  for (const OwnFile& file : own_files(folder)) {
    if (file.kind() != CacheKey::kernel) continue;
    const std::string bytes = read_entry(open_in(folder, file.name, O_RDONLY));
    const auto contents = decode_entry(bytes);
    const std::string_view key = contents ? contents->key : "(damaged, or of another version)";
    entries.push_back({file.name.substr(0, id_size), std::string(key.substr(0, key.find('\n'))),
                       file.bytes, file.used});
  }
  return entries;
}

void DiskCache::prune(std::int64_t max_bytes) const {
  const Descriptor folder = open_folder(false);
  if (!folder) return;
  const Lock lock(folder, total_byte);
  write_total(lock, evict(folder, max_bytes));
}

}  // namespace jitrun
