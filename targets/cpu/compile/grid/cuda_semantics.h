// Gives CUDA's meaning to what C++ leaves open, and drops assumptions that hold only on a GPU.
#pragma once

namespace llvm {
class Module;
}

namespace jitrun::cpu {

/// For IR in which nothing has been inlined.
void follow_cuda(llvm::Module& module);

}  // namespace jitrun::cpu
