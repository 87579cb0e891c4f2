// From a rewritten program to a shared object for this processor.
#pragma once

#include "frontend/frontend.h"

namespace jitrun::native {

/// What a target adds to the common pipeline.
struct Pipeline {
  bool vectorize = true;
  std::function<void(llvm::Module&)> before_optimizing{};
  std::function<void(llvm::Module&)> after_optimizing{};
};

/// Throws Rejection.
std::string compile_shared_object(const Request& request, const frontend::Dialect& dialect,
                                  const frontend::Program& program, const Pipeline& pipeline);

}  // namespace jitrun::native
