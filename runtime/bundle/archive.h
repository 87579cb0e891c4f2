// The container that a bundle is: named parts, each with a checksum. docs/bundles.md has the
// format.
#pragma once

#include <jitrun/error.hpp>

#include <map>
#include <vector>

#include "runtime/support/posix.h"

namespace jitrun::bundle {

/// what() says what is wrong with the file, as the rest of a sentence that starts with its name.
class Unreadable : public Error {
 public:
  using Error::Error;
};

using Parts = std::map<std::string, std::string, std::less<>>;

std::string encode_archive(const Parts& parts);
bool is_archive(std::string_view bytes);

/// Reads a part only when it is asked for. Every method may throw Unreadable.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& path);

  std::optional<std::string> find(std::string_view name) const;
  /// For a part that must be there.
  std::string at(std::string_view name) const;
  std::vector<std::string> names_in(std::string_view folder) const;

  std::size_t size() const { return size_; }
  void verify() const;

 private:
  struct Extent {
    std::size_t offset = 0, size = 0;
    std::string checksum;
  };

  std::string read(std::size_t offset, std::size_t size) const;
  std::string read_checked(const Extent& extent) const;

  Descriptor file_;
  std::size_t size_ = 0;
  std::string start_;  // For a small file, all of it.
  std::size_t end_of_parts_ = 0;
  std::map<std::string, Extent, std::less<>> index_;
};

}  // namespace jitrun::bundle
