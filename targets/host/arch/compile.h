// What the compiler needs to know of the processor's architecture.
#pragma once

#include <cstdint>

#include "runtime/contract/machine.h"

namespace llvm {
class Function;
}

namespace jitrun::host {

/// The processor that we run on, as far as JITRUN_SIMD allows.
const Processor& own_processor();
/// Registers this architecture's back end with LLVM.
void register_back_end();

/// What the vector instructions can do.
struct Isa {
  unsigned vector_bytes;
  bool gathers_slowly;  ///< The microcode that mends Downfall makes a gather take 50 cycles.

  bool has_mask_registers() const { return vector_bytes == 64; }
  /// Before AVX-512, a gather is seldom quicker than loading each element.
  bool has_gather() const { return has_mask_registers() && !gathers_slowly; }
  /// Whether it can load and store just some elements of a vector.
  bool has_masked_access(std::uint64_t element_bytes) const {
    return has_mask_registers() || (vector_bytes == 32 && element_bytes >= 4);
  }
};

/// For the processor that the function is compiled for.
Isa isa_of(const llvm::Function& function);

/// How the names of the C library's vector functions start, for vectors of this size.
std::string vector_abi_prefix(unsigned vector_bytes);

}  // namespace jitrun::host
