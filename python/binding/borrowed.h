// Borrowing the memory of Python's arrays for one call, without a copy.
#pragma once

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
  /// For at most `count` arrays.
  explicit BorrowedArrays(std::size_t count,
                          std::pmr::memory_resource* memory = std::pmr::new_delete_resource())
      : borrowed_(memory), order_(memory) {
    borrowed_.reserve(count);
  }
  BorrowedArrays(const BorrowedArrays&) = delete;
  ~BorrowedArrays();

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
    nb::handle array;
    const Library* library = nullptr;
    const void* data = nullptr;
    bool on_device = false;
    Py_buffer buffer{};
    nb::object capsule;
    nb::object stream;
  };

  View view_of(BorrowedArray& lent);
  View from_cupy(BorrowedArray& lent);
  View from_dlpack(BorrowedArray& lent);
  View from_cuda_interface(nb::handle interface);
  void follow_stream(BorrowedArray& lent, int device);
  std::optional<Stream> choose(nb::handle chosen);

  std::pmr::vector<BorrowedArray> borrowed_;  // Never grows: a Py_buffer may point into itself.
  StreamOrder order_;
  const Library* asked_ = nullptr;  // For its current stream.
  int device_ = 0;
  bool has_own_device_array_ = false;
};

/// A Python bool, int, float or complex, or None, as an argument. Nothing for other objects.
std::optional<Arg> to_scalar(nb::handle object);

}  // namespace jitrun::python
