// From a rewritten program to a shared object for this processor.
#pragma once

#include "frontend/frontend.h"

namespace jitrun::native {

class Optimizer;

/// What LLVM's vectoriser made of one innermost loop.
struct VectorizerNote {
  std::string function;
  std::string file;
  int line;
  int lanes;           ///< 1 if it was left scalar.
  std::string reason;  ///< Why, in LLVM's words.
};

/// What a target adds to the common pipeline.
struct Pipeline {
  bool vectorize = true;
  std::function<void(llvm::Module&)> before_optimizing{};
  std::function<void(llvm::Module&, Optimizer&)> before_vectorizing{};
  std::function<void(llvm::Module&)> after_optimizing{};
  /// If it asks for the IR or the assembly, that is all that is made.
  Inspection* inspection = nullptr;
  /// Where to collect these. They have lines only with the option `lineinfo`.
  std::vector<VectorizerNote>* notes = nullptr;
};

/// Throws Rejection.
std::string compile_shared_object(const Request& request, const frontend::Dialect& dialect,
                                  const frontend::Program& program, const Pipeline& pipeline);

}  // namespace jitrun::native
