// A file that --save writes. What it replaces stays whole until the new contents are.
#pragma once

#include "cli/elements.h"

namespace jitrun::cli {

class OutputFile {
 public:
  /// Checks that the file can be written, and writes nothing. Throws ArgumentError.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Writes under a temporary name.
  void stage(const Array& array);
  void publish();
  const std::filesystem::path& destination() const { return destination_; }

 private:
  [[noreturn]] void complain(std::string_view problem) const;

  std::filesystem::path shown_;
  std::filesystem::path destination_;  // Past any symbolic links.
  std::filesystem::path staged_;
};

}  // namespace jitrun::cli
