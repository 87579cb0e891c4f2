#include "runtime/contract/traits.h"

namespace jitrun {

const TargetTraits& traits(Target target) {
  static constexpr TargetTraits all[] = {
      /*cpu*/ {.has_fastmath_flags = true},
      /*parallel*/ {.spreads_plain_loops = true, .has_fastmath_flags = true},
      /*cuda*/ {.is_device = true, .has_warps = true, .spreads_plain_loops = true}};
  return all[static_cast<int>(target)];
}

}  // namespace jitrun
