// Reading a NumPy array's own struct, which is several times faster than asking for its buffer.
#pragma once

#include "python/binding/support.h"

namespace jitrun::python {

/// The start of NumPy's PyArrayObject. NumPy 1 and 2 share it, and its macros compile it into
/// every extension module.
class NumpyArray {
 public:
  /// Null unless `object` is exactly a `numpy.ndarray` of numbers in the machine's byte order.
  static const NumpyArray* of(nb::handle object);

  View view() const;

 private:
  struct Descriptor {
    PyObject head;
    PyTypeObject* scalar_type;
    char kind, letter, byte_order, unused;
    int type_number;
  };

  [[maybe_unused]] PyObject head_;
  void* data_;
  int rank_;
  const std::int64_t* shape_;
  const std::int64_t* strides_;
  [[maybe_unused]] PyObject* base_;
  const Descriptor* descriptor_;
  unsigned flags_;
};

}  // namespace jitrun::python
