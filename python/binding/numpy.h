// Reading NumPy's own structs, which is several times faster than asking for a buffer. NumPy 1 and
// 2 share them, and its macros compile them into every extension module.
#pragma once

#include "python/binding/support.h"

namespace jitrun::python {

/// The start of PyArrayObject.
class NumpyArray {
 public:
  /// Null unless `object` is exactly a `numpy.ndarray` of numbers in the machine's byte order.
  static const NumpyArray* of(nb::handle object);

  int rank() const { return rank_; }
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

/// PyInt32ScalarObject and its kin.
class NumpyScalar {
 public:
  /// Null unless `object` is exactly one of NumPy's numbers, of a type that has been learnt.
  static const NumpyScalar* of(nb::handle object);
  /// Takes note of the type of a NumPy scalar, which holds a `number`.
  static void learn(nb::handle type, ElementType number);

  const void* value() const { return &head_ + 1; }
  ElementType type() const;

 private:
  PyObject head_;
};

}  // namespace jitrun::python
