// A `__global__` kernel's parameters as the scanner reads them, and its template arguments.
//
// Clang takes seconds to parse CUDA's headers, so such source never passes through it. NVRTC
// supplies the exact types later; this is for names, and for choosing what NVRTC instantiates.
#pragma once

#include "runtime/contract/artifact.h"
#include "runtime/source/source.h"

namespace jitrun {

class KernelSignature {
 public:
  explicit KernelSignature(const Entry& entry);

  const Signature& parameters() const { return parameters_; }
  /// Whether the call's arguments must decide some template arguments.
  bool is_open() const { return !open_.empty(); }
  /// The kernel's name with every template argument, for arguments bound to parameters().
  /// Throws ArgumentError if they do not decide one.
  std::string instantiation(const Signature& bound) const;

 private:
  struct TemplateParameter {
    std::string name;
    bool has_default = false;
    std::optional<std::size_t> from{};  // The function parameter that decides it.
    bool is_rank = false;
  };

  ParameterInfo read_parameter(Tokens tokens, std::size_t index);

  Entry entry_;
  Signature parameters_;
  std::vector<TemplateParameter> open_;
};

}  // namespace jitrun
