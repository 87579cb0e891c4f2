// A `__global__` kernel's parameters as declared, and the template arguments that a call decides.
#pragma once

#include "runtime/dispatch/source.h"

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
  Entry entry_;
  Signature parameters_;
  std::span<const TemplateParameter> open_;
};

}  // namespace jitrun
