// Ways around code that LLVM 22 gets wrong.
#pragma once

namespace llvm {
class Module;
}

namespace jitrun::native {

void avoid_vectorizer_errata(llvm::Module& module);
void avoid_back_end_errata(llvm::Module& module);

}  // namespace jitrun::native
