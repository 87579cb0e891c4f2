// Bytes that are read in order: those of a file, or of a member of an archive.
#pragma once

#include <cstddef>
#include <span>

#include "cli/text.h"

namespace jitrun::cli {

/// Every failure is an ArgumentError that names the input.
class Input {
 public:
  explicit Input(std::string name) : name_(std::move(name)) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  /// The bytes not yet read.
  virtual std::size_t left() const = 0;
  /// Fills `bytes`.
  virtual void read(std::span<std::byte> bytes) = 0;

  const std::string& name() const { return name_; }
  [[noreturn]] void complain(std::string_view problem) const {
    refuse("cannot read {}: {}", name_, problem);
  }

 private:
  std::string name_;
};

}  // namespace jitrun::cli
