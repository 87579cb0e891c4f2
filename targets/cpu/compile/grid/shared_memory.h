// Gives `__shared__` variables, which Clang takes for thread-local ones, places in a block's
// memory.
#pragma once

#include <llvm/IR/Module.h>

namespace jitrun::cpu {

struct SharedLayout {
  struct Variable {
    std::string name;
    std::uint64_t offset;
    std::uint64_t size;  ///< 0 for `extern __shared__`.
    std::uint64_t element_size;
  };

  std::vector<Variable> variables;
  std::uint64_t bytes = 0;  ///< Where the dynamic memory starts.
};

/// As in CUDA, a `__shared__` variable's constructor does not run.
void skip_shared_constructors(llvm::Module& module);

/// The `__shared__` variable whose address `value` is, or null.
const llvm::GlobalVariable* shared_variable(const llvm::Value& value);
bool uses_shared_variable(const llvm::Instruction& instruction);
/// A variable's name as the source has it, without the function or namespace around it.
std::string plain_name(const llvm::GlobalVariable& variable);

/// The size of what an array of any rank holds, or else of `type` itself. At least 1.
std::uint64_t element_size(const llvm::DataLayout& layout, llvm::Type* type);

/// Replaces each variable with an offset from primitive::shared. Returns each thread's layout.
std::vector<SharedLayout> place_shared_variables(llvm::Module& module,
                                                 llvm::ArrayRef<llvm::Function*> threads);

}  // namespace jitrun::cpu
