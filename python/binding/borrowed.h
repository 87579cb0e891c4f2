// Borrowing the memory of Python's arrays for one call, without a copy.
#pragma once

#include <list>

#include "python/binding/numpy.h"
#include "python/binding/streams.h"

namespace jitrun::python {

struct Library;

/// For an object that is of no kind that can lend memory.
struct NotAnArray : ArgumentError {
  using ArgumentError::ArgumentError;
};

/// An ArgumentError from here has a text that continues "the argument is ...".
class BorrowedArrays {
 public:
  explicit BorrowedArrays(std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : borrowed_(memory), order_(memory) {}
  BorrowedArrays(const BorrowedArrays&) = delete;

  /// Valid while this and `array` live.
  View borrow(nb::handle array);
  /// The same, but an error's text starts with `what`.
  View borrow(nb::handle array, std::string_view what);

  /// Calls `work` without the GIL, with the stream to use: `chosen`, unless that is None.
  template <class Work>
  decltype(auto) run(nb::handle chosen, const Work& work) {
    const std::optional<Stream> stream = choose(chosen);
    const WithoutGil released;
    return order_.run(stream, work);
  }

  /// A call's output: the array that was lent for it, else a new one of the lenders' kind.
  nb::object output(const Array& array, nb::handle dtype = {}) const;
  /// What must live for as long as the call's stream may be waited on.
  nb::list lenders() const;

 private:
  struct BorrowedArray {
    explicit BorrowedArray(nb::handle array) : array(array) { buffer.obj = nullptr; }
    BorrowedArray(const BorrowedArray&) = delete;
    ~BorrowedArray() {
      if (buffer.obj != nullptr) PyBuffer_Release(&buffer);
    }

    nb::handle array;
    const Library* library = nullptr;
    const void* data = nullptr;
    bool on_device = false;
    Py_buffer buffer;  // Only `obj` is set, unless that is.
    nb::object capsule;
    nb::object stream;
  };

  View view_of(BorrowedArray& lent);
  View from_cupy(BorrowedArray& lent);
  View from_dlpack(BorrowedArray& lent);
  View from_cuda_interface(nb::handle interface);
  void follow_stream(BorrowedArray& lent, int device);
  std::optional<Stream> choose(nb::handle chosen);

  std::pmr::list<BorrowedArray> borrowed_;  // They never move: a Py_buffer may point into itself.
  StreamOrder order_;
  const Library* asked_ = nullptr;  // For its current stream.
  int device_ = 0;
  bool has_own_device_array_ = false;
};

bool is_numpy_scalar(nb::handle object);
/// For an int that is too large for int64.
std::uint64_t to_large_integer(nb::handle object);

/// If `object` is a Python bool, int, float or complex, or None, calls `take` with what makes an
/// Arg of it, and returns true.
template <class Take>
bool with_scalar(nb::handle object, const Take& take) {
  PyObject* const value = object.ptr();
  // NOLINTBEGIN(bugprone-branch-clone): each passes another type
  if (PyBool_Check(value)) {
    take(value == Py_True);
  } else if (PyLong_Check(value)) {
    int overflow = 0;
    const std::int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
    overflow == 0 ? take(number) : take(to_large_integer(object));
  } else if (PyFloat_CheckExact(value)) {
    take(PyFloat_AS_DOUBLE(value));
  } else if (object.is_none()) {
    take(nullptr);
  } else if (NumpyArray::of(object) != nullptr) {
    return false;  // Sooner than the searches of its bases below would tell.
  } else if (PyFloat_Check(value)) {
    // NumPy's float64 and complex128 derive from Python's types, but have a dtype to keep.
    const double number = PyFloat_AS_DOUBLE(value);
    take(&number, ElementType::of<double>());
  } else if (PyComplex_Check(value)) {
    const std::complex number(PyComplex_RealAsDouble(value), PyComplex_ImagAsDouble(value));
    PyComplex_CheckExact(value) ? take(number)
                                : take(&number, ElementType::of<std::complex<double>>());
  } else {
    return false;
  }
  // NOLINTEND(bugprone-branch-clone)
  return true;
}

}  // namespace jitrun::python
