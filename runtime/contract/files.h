// The files that one registered source sees. Each is read once and then kept, so every compile
// of that source, and its cache key, see the same bytes.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace jitrun {

struct SourceFile {
  std::string path;
  std::string text;
};

/// Paths are absolute or relative to the source's folder, which keeps that out of cache keys.
class Files {
 public:
  using Texts = std::map<std::string, std::string, std::less<>>;

  /// Stands first on the include path and holds the in-memory headers.
  static constexpr std::string_view memory_folder = "<memory>";

  /// The path of source that came as text.
  static constexpr std::string_view unnamed = "<source>";

  /// `path` is the main file as the user named it, from `working_folder`. The files in `on_disk`
  /// count as read already.
  Files(std::filesystem::path working_folder, const std::filesystem::path& path, std::string text,
        Texts in_memory, const Texts& on_disk = {});

  const std::string& main() const { return main_; }
  const std::filesystem::path& folder() const { return folder_; }
  const std::filesystem::path& working_folder() const { return working_folder_; }
  std::filesystem::path full_path() const { return (folder_ / main_).lexically_normal(); }
  /// With the main file.
  const Texts& in_memory() const { return in_memory_; }

  /// The text, without a byte-order mark and with "\n" line ends; null if there is no such file.
  const std::string* read(std::string_view path) const;
  /// Gives the text of a file that read() has not found.
  void supply(std::string_view path, std::string text) const;
  /// One spelling for the many by which a file may be reached.
  static std::string identity(std::string_view path);
  /// The path as the user would write it.
  std::string display_name(const std::string& path) const;

 private:
  std::string main_;
  std::filesystem::path shown_folder_;
  std::filesystem::path working_folder_;
  std::filesystem::path folder_;
  Texts in_memory_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::optional<std::string>> on_disk_;
};

}  // namespace jitrun
