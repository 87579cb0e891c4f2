// Says how what a bundle holds differs from what was wanted.
#pragma once

#include "runtime/bundle/bundles.h"

namespace jitrun::bundle {

/// "blur(float32[2d]) on cpu", or the source's name.
std::string describe(const Want& want);

struct Difference {
  int size = 0;      ///< Only to be compared with another's.
  std::string text;  ///< Names the entry, and then what is different.
};

Difference difference_of(const Shelf& shelf, const Want& want);

}  // namespace jitrun::bundle
