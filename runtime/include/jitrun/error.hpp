// The exceptions that jitrun throws.
#pragma once

#include <jitrun/export.hpp>

#include <stdexcept>
#include <string>
#include <utility>

namespace jitrun {

class JITRUN_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option is unknown, has a bad value, or cannot take effect on the target.
class JITRUN_API OptionError : public Error {
 public:
  using Error::Error;
};

/// An argument does not suit its parameter. Nothing has run.
class JITRUN_API ArgumentError : public Error {
 public:
  using Error::Error;
};

/// The source does not compile. what() quotes the line; the accessors place the first error.
class JITRUN_API CompileError : public Error {
 public:
  CompileError(const std::string& message, std::string file, int line, int column)
      : Error(message), file_(std::move(file)), line_(line), column_(column) {}

  const std::string& file() const noexcept { return file_; }
  /// Lines and columns count from 1. They are 0 for an error that has no one place.
  int line() const noexcept { return line_; }
  int column() const noexcept { return column_; }

 private:
  std::string file_;
  int line_;
  int column_;
};

/// The target cannot run here. what() gives the cause and the remedy.
class JITRUN_API TargetError : public Error {
 public:
  using Error::Error;
};

/// The kernel failed while it ran. Its writable arrays hold unspecified values.
class JITRUN_API KernelError : public Error {
 public:
  using Error::Error;
};

/// A stop request ended the call. Its writable arrays hold unspecified values.
class JITRUN_API Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace jitrun
