#include "targets/cpu/run/checks/shadow.h"

#include <bit>

namespace jitrun::cpu {

void ShadowPage::clear(std::size_t cell) {
  for (const std::unique_ptr<Record[]>& plane : planes_) {
    if (plane) plane[cell] = 0;
  }
}

void ShadowPage::add_plane(Plane plane) {
  planes_[plane] = std::make_unique<Record[]>(bytes >> shift_);
  is_plain_ &= plane < strong_writes;
}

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
