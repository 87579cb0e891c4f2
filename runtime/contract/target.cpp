#include <jitrun/target.hpp>

#include <ostream>

#include "runtime/support/from_host.h"

namespace jitrun {

std::string_view name(Target target) noexcept {
  constexpr std::string_view names[] = {"cpu", "parallel", "cuda", "auto"};
  return names[static_cast<int>(from_host(target))];
}

std::ostream& operator<<(std::ostream& out, Target target) { return out << name(target); }

}  // namespace jitrun
