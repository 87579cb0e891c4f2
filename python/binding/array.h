// Python's `jitrun.Array`.
#pragma once

#include "python/binding/support.h"

namespace jitrun::python {

struct OwnedArray {
  Array array;
  nb::object dtype;  ///< NumPy's, which knows a struct's fields.
};

/// Null for any other object.
const OwnedArray* as_owned_array(nb::handle object);

/// A `jitrun.Array` that shares the memory. `dtype` can name a struct's fields.
nb::object to_python(const Array& array, nb::handle dtype = {});
/// A NumPy array that shares the host memory; with no dimensions, its one element.
nb::object to_numpy(const Array& array, nb::handle dtype = {});

}  // namespace jitrun::python
