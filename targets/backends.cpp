// Which back end runs each target.
#include "runtime/contract/backend.h"
#include "runtime/support/from_host.h"
#include "targets/cpu/run/cpu_backend.h"
#include "targets/cuda/run/cuda_backend.h"

namespace jitrun {

const Backend& backend(Target target) {
  return target == Target::cuda ? cuda::backend() : cpu::backend();
}

bool available(Target target) {
  target = from_host(target);
  Settings settings;
  settings.target = target;
  try {
    backend(target).device_name(settings);
    backend(target).machine(settings);
    return true;
  } catch (const TargetError&) {
    return false;
  }
}

std::vector<Fact> survey(Target target) { return backend(from_host(target)).survey(); }

}  // namespace jitrun
