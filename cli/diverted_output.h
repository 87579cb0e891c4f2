// Keeps what a kernel prints out of a report on standard output.
#pragma once

#include <unistd.h>
#include <cstdio>

namespace jitrun::cli {

/// While it lives, standard output goes to `descriptor`.
class DivertedOutput {
 public:
  explicit DivertedOutput(int descriptor) : saved_(::dup(STDOUT_FILENO)) { divert(descriptor); }
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput() {
    divert(saved_);
    if (saved_ >= 0) ::close(saved_);
  }

 private:
  static void divert(int descriptor) {
    std::fflush(stdout);
    if (descriptor >= 0) ::dup2(descriptor, STDOUT_FILENO);
  }

  int saved_;
};

}  // namespace jitrun::cli
