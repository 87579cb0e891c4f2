// The command's exit statuses.
#pragma once

#include <jitrun/error.hpp>

namespace jitrun::cli {

enum class Status : int {
  success = 0,
  kernel_failed = 1,
  bad_input = 2,
  does_not_compile = 3,
  cannot_run = 4,
  unexpected_result = 5,
  interrupted = 130,
};

/// A failure that none of the library's errors stands for, or that another process met.
class Failure : public Error {
 public:
  Failure(Status status, const std::string& message) : Error(message), status(status) {}

  Status status;
};

inline Status status_of(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->status;
  if (dynamic_cast<const KernelError*>(&error) != nullptr) return Status::kernel_failed;
  if (dynamic_cast<const CompileError*>(&error) != nullptr) return Status::does_not_compile;
  if (dynamic_cast<const TargetError*>(&error) != nullptr) return Status::cannot_run;
  if (dynamic_cast<const Cancelled*>(&error) != nullptr) return Status::interrupted;
  return Status::bad_input;
}

}  // namespace jitrun::cli
