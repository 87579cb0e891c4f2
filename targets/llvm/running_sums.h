// A fused multiply-add takes many processors as long as two additions. So a scalar loop in which
// each `sum += x * y` waits for the last is up to twice as fast with the product apart.
#pragma once

namespace llvm {
class Module;
}

namespace jitrun::codegen {

/// Keeps the back end from fusing those. For optimised IR.
void unfuse_running_sums(llvm::Module& module);

}  // namespace jitrun::codegen
