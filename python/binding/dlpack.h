// Arrays to and from DLPack.
#pragma once

#include "python/binding/elements.h"

namespace jitrun::python {

struct LentTensor {
  const nb::dlpack::dltensor& tensor;
  bool read_only;  ///< Or a copy, so that writing to it would change nothing.
};

/// Looks into a capsule without taking its tensor, which therefore lasts as long as the capsule.
LentTensor open_capsule(nb::handle capsule);

/// Sets the flag that says so, if the capsule's version of DLPack has it.
void mark_as_copy(nb::handle capsule);

/// An object that any library's `from_dlpack` takes. It orders no streams. `device` is the
/// ordinal of the array's GPU, if it is on one.
nb::object dlpack_exporter(const Array& array, int device);
/// A NumPy array over a host array of numbers.
nb::object numpy_over(const Array& array);

/// Waits for the work queued on the array's GPU, and returns its ordinal.
int settle(const Array& array);

}  // namespace jitrun::python
