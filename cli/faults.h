// Turns the crash of a kernel into a message that names the array that it ran off.
#pragma once

#include <csignal>

#include "cli/data/elements.h"

namespace jitrun::cli {

/// While it lives, a crash on any thread is reported as the kernel's, and the process exits.
class FaultWatch {
 public:
  /// `arrays` are from guarded_array().
  FaultWatch(const std::string& entry, const std::vector<Named>& arrays);
  FaultWatch(const FaultWatch&) = delete;
  FaultWatch& operator=(const FaultWatch&) = delete;
  ~FaultWatch();

  /// Throws KernelError if the kernel wrote beside an array, short of the unmapped pages.
  void check_margins() const;

  /// From now on, the report of a crash is left here and not printed.
  static void report_to(std::span<char> text);

 private:
  static void on_fault(int number, siginfo_t* details, void* context);
  /// Takes no memory. False if the address is near no array.
  bool describe_access(const char* verb, const std::byte* address, std::span<char> text) const;

  const std::string& entry_;
  const std::vector<Named>& arrays_;
  Words types_;
};

}  // namespace jitrun::cli
