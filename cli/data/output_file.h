// A file that --save writes. What it replaces stays whole until the new contents are.
#pragma once

#include "cli/data/elements.h"

namespace jitrun::cli {

class OutputFile {
 public:
  /// Checks that the file can be written, and leaves nothing behind. Throws ArgumentError.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Throws ArgumentError if the format cannot hold an array of this type and shape.
  void check_fit(const Array& array) const;
  /// What to tell the user if the format changes this array's values, and otherwise nothing.
  std::string note_on(const Array& array) const;
  /// Writes under a temporary name.
  void stage(const Array& array);
  void publish();
  const std::filesystem::path& destination() const { return destination_; }

 private:
  struct Format;

  [[noreturn]] void complain(std::string_view problem) const;
  const Format& find_format() const;
  std::FILE* create() const;

  std::filesystem::path shown_;
  const Format& format_;
  std::filesystem::path destination_;  // Past any symbolic links.
  std::filesystem::path staged_;
};

}  // namespace jitrun::cli
