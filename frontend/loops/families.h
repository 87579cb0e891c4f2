// Lets a loop's accesses be compared a family at a time, as there may be too many to compare each
// with each.
#pragma once

#include <deque>

#include "frontend/loops/effects.h"

namespace jitrun::frontend {

/// Accesses that differ only in their subscripts, such as the writes of an unrolled row.
struct Family {
  std::vector<const MemoryAccess*> members;
  /// An access that touches all that the members do. For a[4 * i], a[4 * i + 1] and a[4 * i + 3] it
  /// is a[4 * i + k], in a made-up inner loop that takes k from 0 to 3.
  MemoryAccess envelope;
};

class Families {
 public:
  explicit Families(llvm::ArrayRef<const MemoryAccess*> accesses);

  const Family& of(const MemoryAccess& access) const { return *family_of_.at(&access); }
  /// One member of each, to ask about anything but subscripts.
  llvm::ArrayRef<const MemoryAccess*> leaders() const { return leaders_; }

 private:
  std::deque<Family> families_;
  std::vector<const MemoryAccess*> leaders_;
  llvm::DenseMap<const MemoryAccess*, const Family*> family_of_;
};

}  // namespace jitrun::frontend
