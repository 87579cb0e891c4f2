// Tells the host program in a source file from the code that its kernels need.
#pragma once

#include "runtime/source/outline.h"

namespace jitrun {

struct HostCode {
  // What a compiler must not see.
  std::vector<const Declaration*> declarations;
  std::vector<const Scan::Include*> includes;
  /// The names of the variables that stay, but that the host program may have meant to set.
  std::vector<const Token*> variables;
};

enum class Purpose : std::uint8_t { function, gpu_kernels, cpu_kernels };

/// `entries` are the functions to keep, by unqualified name. Source with no sign of a host program
/// loses only its other kernels and, for cpu_kernels, unused helpers if any may need a GPU.
HostCode find_host_code(const Scan& scan, const std::vector<Declaration>& outline,
                        const std::vector<std::string_view>& entries, Purpose purpose);

}  // namespace jitrun
