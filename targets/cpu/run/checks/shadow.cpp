#include "targets/cpu/run/checks/shadow.h"

#include <bit>

namespace jitrun::cpu {

void ShadowPage::clear(std::size_t cell) {
  for (Record* plane : planes_) {
    if (plane != nullptr) plane[cell] = 0;
  }
}

void ShadowPage::add_plane(Plane plane) {
  planes_[plane] = arena_.allocate(bytes >> shift_);
  is_plain_ &= plane < strong_writes;
}

void ShadowPage::split_cells(std::uintptr_t bits) {
  const int shift = std::countr_zero(bits);
  for (Record*& plane : planes_) {
    if (plane == nullptr) continue;
    Record* finer = arena_.allocate(bytes >> shift);
    for (std::size_t cell = 0; cell < bytes >> shift; ++cell)
      finer[cell] = plane[cell >> (shift_ - shift)];
    plane = finer;
  }
  shift_ = shift;
}

ShadowPage& Shadow::find(std::uintptr_t number) {
  return pages_.try_emplace(number, arena_).first->second;
}

}  // namespace jitrun::cpu
