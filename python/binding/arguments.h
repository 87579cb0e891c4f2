// The arguments of one call from Python, in the library's terms.
#pragma once

#include "python/binding/borrowed.h"

namespace jitrun::python {

class Arguments {
  std::byte scratch_[8 << 10];  // Enough that ordinary calls allocate nothing.
  std::pmr::monotonic_buffer_resource memory_{scratch_, sizeof scratch_,
                                              std::pmr::new_delete_resource()};

 public:
  /// An array that may stand for a value or for a struct. Its parameter decides.
  struct Unsettled {
    std::size_t position;
    View view;
  };

  /// With room for `args`, and a little more.
  explicit Arguments(Objects args) { values.reserve(args.size() + 2); }

  std::pmr::memory_resource* memory() { return &memory_; }

  BorrowedArrays borrowed{&memory_};
  std::pmr::vector<Arg> values{&memory_};
  std::pmr::vector<Unsettled> unsettled{&memory_};
};

/// Whether the parameter has a say in how `view` is passed.
inline bool needs_parameter(const View& view) {
  return view.rank() == 0 || view.dtype() == DType::record;
}

}  // namespace jitrun::python
