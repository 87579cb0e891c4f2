// A file that is read once, from its start. Every failure is an ArgumentError that names it.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace jitrun::cli {

class InputFile {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// The bytes not yet read. Throws for a pipe, which cannot tell.
  std::size_t left() const;
  /// Fills `bytes`, on several threads if they are many. Not for a pipe.
  void read(std::span<std::byte> bytes);
  std::string read_all();

  [[noreturn]] void complain(std::string_view problem) const;

 private:
  std::string path_;
  int descriptor_;
  std::size_t position_ = 0;
};

}  // namespace jitrun::cli
