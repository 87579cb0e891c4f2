// What the processor's vector instructions can do.
#pragma once

#include "targets/cpu/compile/simd/ir.h"

namespace jitrun::simd {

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

}  // namespace jitrun::simd
