#include <jitrun/target.hpp>

#include <ostream>

namespace jitrun {

std::string_view name(Target target) noexcept {
  constexpr std::string_view names[] = {"cpu", "parallel", "cuda"};
  return names[static_cast<int>(target)];
}

std::ostream& operator<<(std::ostream& out, Target target) { return out << name(target); }

}  // namespace jitrun
