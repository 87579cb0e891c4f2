// On many processors, a fused multiply-add has twice the latency of an addition. A scalar loop in
// which each `sum += x * y` waits for the previous one is thus up to twice as fast unfused.
#pragma once

namespace llvm {
class Module;
}

namespace jitrun::codegen {

/// Keeps the back end from fusing those. For optimised IR.
void unfuse_running_sums(llvm::Module& module);

}  // namespace jitrun::codegen
