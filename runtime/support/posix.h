// Files and descriptors.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace jitrun {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) noexcept : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const noexcept { return fd_; }
  explicit operator bool() const noexcept { return fd_ >= 0; }
  /// A name by which libraries that want a path can open it.
  std::string path() const;

 private:
  int fd_;
};

/// These return nothing, or false, and leave the cause in errno.
std::optional<std::string> read_all(const Descriptor& file);
std::optional<std::string> read_regular_file(const std::filesystem::path& path);
bool write_all(const Descriptor& file, std::string_view bytes);
/// A reader sees the old file or the new one, whole.
bool replace_file(const std::filesystem::path& path, std::string_view bytes);

/// A file that holds `bytes` and lives in memory only. Throws TargetError.
Descriptor memory_file(const char* label, std::string_view bytes);

/// errno as text.
std::string last_error();

/// The file that the code at `address` was loaded from.
std::filesystem::path library_of(const void* address);
/// Text that changes when the library at `path` does, found without loading it.
std::optional<std::string> library_identity(const std::filesystem::path& path);

}  // namespace jitrun
