// From a rewritten program to a shared object.
#pragma once

#include <llvm/IR/LLVMContext.h>

#include "frontend/frontend.h"
#include "targets/llvm/optimizer.h"
#include "targets/llvm/pass.h"

namespace jitrun::codegen {

/// What LLVM's vectoriser made of one innermost loop.
struct VectorizerNote {
  std::string function;
  std::string file;
  int line;
  int lanes;           ///< 1 if it was left scalar.
  std::string reason;  ///< Why, in LLVM's words.
};

/// One program's IR, from Clang through a target's pipeline to machine code. Throws Rejection.
class CodeGenerator {
 public:
  CodeGenerator(const Request& request, const frontend::Dialect& dialect,
                const frontend::Program& program, bool vectorize);
  ~CodeGenerator();

  Optimizer& optimizer() { return optimizer_; }

  void run(std::span<const Pass> pipeline);
  /// As run(), but also asks LLVM's vectoriser what it did. Its notes have lines only with the
  /// option `lineinfo`.
  std::vector<VectorizerNote> run_with_notes(std::span<const Pass> pipeline);

  std::string shared_object();
  /// For Listing::ir or Listing::assembly.
  std::string listing(Listing listing);

  std::vector<HostFunction> host_functions;  ///< Those that shared_object() calls.

 private:
  std::string emit(bool as_text);
  void check() const;

  const Request& request_;
  std::string label_;
  std::string error_;  // The first that LLVM reports.
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  Optimizer optimizer_;
};

}  // namespace jitrun::codegen
