// A file to read.
#pragma once

#include "cli/data/input.h"

namespace jitrun::cli {

class InputFile final : public Input {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::string& path);
  ~InputFile() override;

  /// Throws for a pipe, which cannot tell.
  std::size_t left() const override;
  /// Uses several threads if the bytes are many. Not for a pipe.
  void read(std::span<std::byte> bytes) override;
  /// Sets where read() goes on from.
  void seek(std::size_t position) { position_ = position; }
  std::string read_all();

 private:
  int descriptor_;
  std::size_t position_ = 0;
};

}  // namespace jitrun::cli
