#include "targets/cpu/run/checks/shadow.h"

#include <bit>

namespace jitrun::cpu {

void ShadowPage::split_cells(std::uintptr_t bits) {
  const int shift = std::countr_zero(bits);
  for (std::unique_ptr<Record[]>& plane : planes_) {
    if (!plane) continue;
    auto finer = std::make_unique_for_overwrite<Record[]>(bytes >> shift);
    for (std::size_t cell = 0; cell < bytes >> shift; ++cell)
      finer[cell] = plane[cell >> (shift_ - shift)];
    plane = std::move(finer);
  }
  shift_ = shift;
}

ShadowPage& Shadow::find(std::uintptr_t number) { return pages_[number]; }

}  // namespace jitrun::cpu
