// Ctrl-C and its kin. They end the process at once, which stops even a serial loop or a kernel on
// the GPU, and leave no half-written file.
#pragma once

#include <string>

namespace jitrun::cli {

void handle_interrupts();

/// Has an interrupt remove this file, if it then exists.
void remove_on_interrupt(const std::string& path);

/// While it lives, an interrupt waits.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

}  // namespace jitrun::cli
