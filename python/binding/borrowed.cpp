#include "python/binding/borrowed.h"

#include <algorithm>
#include <map>
#include <span>

#include "python/binding/array.h"
#include "python/binding/dlpack.h"

namespace jitrun::python {

/// A `jitrun._libraries.Library`, unpacked.
struct Library {
  nb::object to_capsule;
  nb::object current_stream;
  nb::object from_dlpack;
  bool is_cupy;
  bool is_scalar;

  bool is_known() const { return !current_stream.is_none(); }
};

namespace {

const Library& library_of(nb::handle array) {
  // Never destroyed, as Python may be gone by then. The GIL guards it.
  static auto& libraries = *new std::map<PyObject*, Library>;
  const nb::handle type = array.type();
  if (const auto known = libraries.find(type.ptr()); known != libraries.end()) return known->second;
  const nb::object found = imported("jitrun._libraries", "library_of")(type);
  type.inc_ref();  // So that no other type gets its address.
  Library library{found[0], found[1], found[2], nb::cast<bool>(found[3]), nb::cast<bool>(found[4])};
  return libraries.try_emplace(type.ptr(), std::move(library)).first->second;
}

Dims dims_at(const std::int64_t* values, int rank) {
  if (rank > max_rank) {
    throw ArgumentError("an array of " + std::to_string(rank) + " dimensions, but the limit is " +
                        std::to_string(max_rank) + ".");
  }
  return std::span(values, values != nullptr ? rank : 0);
}

void* to_address(nb::handle number) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(to_integer(number, "An address"));
}

View from_buffer(const Py_buffer& buffer) {
  const char* format = buffer.format != nullptr ? buffer.format : "B";
  return make_view(buffer.buf, from_buffer_format(format, buffer.itemsize),
                   dims_at(buffer.shape, buffer.ndim), dims_at(buffer.strides, buffer.ndim),
                   buffer.readonly != 0, false);
}

}  // namespace

View BorrowedArrays::borrow(nb::handle array) {
  BorrowedArray& lent = borrowed_.emplace_back(array);
  try {
    View view = view_of(lent);
    lent.data = view.data();
    lent.on_device = view.on_device();
    return view;
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    throw ArgumentError(describe_type(array) +
                        " that cannot lend its memory: " + nb::str(error.value()).c_str());
  }
}

View BorrowedArrays::borrow(nb::handle array, std::string_view what) {
  try {
    return borrow(array);
  } catch (const ArgumentError& error) {
    throw ArgumentError(std::string(what) + " is " + error.what());
  }
}

View BorrowedArrays::view_of(BorrowedArray& lent) {
  const nb::handle array = lent.array;
  if (const NumpyArray* numpy = NumpyArray::of(array)) return numpy->view();
  if (const OwnedArray* own = as_owned_array(array)) {
    has_own_device_array_ |= own->array.view().on_device();
    return own->array.view();
  }
  lent.library = &library_of(array);
  if (lent.library->is_cupy) return from_cupy(lent);
  if (lent.library->is_known()) return from_dlpack(lent);

  if (PyObject_CheckBuffer(array.ptr()) != 0) {
    if (PyObject_GetBuffer(array.ptr(), &lent.buffer, PyBUF_RECORDS_RO) == 0) {
      const View view = from_buffer(lent.buffer);
      if (lent.library->is_scalar && view.rank() == 0)
        NumpyScalar::learn(array.type(), view.type());
      return view;
    }
    // A type may have a buffer for those of its arrays that are on the host.
    nb::python_error refusal;
    if (!nb::hasattr(array, "__cuda_array_interface__")) throw std::move(refusal);
  }
  // Before DLPack, as only this tells the lender's stream.
  nb::object interface =
      nb::getattr(array, "_unordered_interface", nb::handle());  // A view of ours.
  if (!interface.is_valid())
    interface = nb::getattr(array, "__cuda_array_interface__", nb::handle());
  if (interface.is_valid()) return from_cuda_interface(interface);
  if (nb::hasattr(array, "__dlpack__")) return from_dlpack(lent);
  throw NotAnArray(describe_type(array) +
                   ", which has no array memory to lend. Pass a NumPy, PyTorch or CuPy array.");
}

void BorrowedArrays::follow_stream(BorrowedArray& lent, int device) {
  const Library& library = *lent.library;
  asked_ = &library;
  device_ = device;
  lent.stream = library.is_known() ? library.current_stream(device) : nb::int_(0);
  order_.add(to_stream(lent.stream, device));
  if (!library.is_known()) order_.add_unknown();
}

View BorrowedArrays::from_cupy(BorrowedArray& lent) {
  static const Name data("data"), ptr("ptr"), device_id("device_id"), dtype("dtype"),
      shape("shape"), strides("strides"), c_contiguous("_c_contiguous");
  const auto type = from_numpy_dtype(dtype.of(lent.array));
  if (!type) return from_dlpack(lent);  // It knows more types by name, if only to refuse them.
  const nb::object memory = data.of(lent.array);
  if (asked_ != lent.library) {
    follow_stream(lent, std::max(nb::cast<int>(device_id.of(memory)), 0));  // Null has -1.
  }
  // CuPy builds a list and a tuple to tell its strides. The flag is private, so it may be absent.
  const bool is_packed = c_contiguous.find_in(lent.array).is(Py_True);
  return View::device(to_address(ptr.of(memory)), *type, to_dims(shape.of(lent.array), "A shape"),
                      is_packed ? Dims() : to_dims(strides.of(lent.array), "A stride"));
}

View BorrowedArrays::from_dlpack(BorrowedArray& lent) {
  lent.capsule = lent.library->to_capsule(lent.array);
  const auto [tensor, read_only] = open_capsule(lent.capsule);
  const auto [place, device] = tensor.device;
  const bool on_device =
      place == nb::device::cuda::value || place == nb::device::cuda_managed::value;
  if (!on_device && place != nb::device::cpu::value && place != nb::device::cuda_host::value) {
    throw ArgumentError("on DLPack's device type " + std::to_string(place) +
                        ", which is neither the CPU nor CUDA.");
  }
  if (on_device && asked_ != lent.library) follow_stream(lent, device);

  const ElementType type = from_dlpack_type(tensor.dtype);
  Dims strides;
  for (const std::int64_t stride : dims_at(tensor.strides, tensor.ndim)) {
    // Unsigned, because CuPy divides a negative stride as if it were.
    strides.push_back(static_cast<std::uint64_t>(stride) * type.size);
  }
  return make_view(static_cast<std::byte*>(tensor.data) + tensor.byte_offset, type,
                   dims_at(tensor.shape, tensor.ndim), strides, read_only, on_device);
}

View BorrowedArrays::from_cuda_interface(nb::handle interface) {
  const auto optional = [&](const char* key) { return interface.attr("get")(key); };
  if (!optional("mask").is_none()) throw ArgumentError("a masked array. Pass its data.");
  const nb::object stream = optional("stream");
  order_.add(stream.is_none() ? Stream(nullptr, device_) : to_stream(stream, device_));
  if (to_integer(interface["version"], "A version") < 3) order_.add_unknown();

  const nb::object data = interface["data"];
  const nb::object strides = optional("strides");
  return make_view(to_address(data[0]),
                   from_typestr(nb::str(nb::handle(interface["typestr"])).c_str()),
                   to_dims(interface["shape"], "A shape"),
                   strides.is_none() ? Dims() : to_dims(strides, "A stride"),
                   PyObject_IsTrue(data[1].ptr()) != 0, true);
}

std::optional<Stream> BorrowedArrays::choose(nb::handle chosen) {
  if (!chosen.is_none()) return to_stream(chosen, device_);
  if (has_own_device_array_ && asked_ != nullptr) order_.add(Stream(nullptr, device_));
  return std::nullopt;
}

nb::object BorrowedArrays::output(const Array& array, nb::handle dtype) const {
  // Outputs come last, and an input may start at the same address.
  for (const BorrowedArray& lent : std::views::reverse(borrowed_)) {
    if (lent.data == array.data()) return nb::borrow(lent.array);
  }
  const bool on_device = array.view().on_device();
  for (const BorrowedArray& lent : borrowed_) {
    if (lent.library != nullptr && lent.library->is_known() && lent.on_device == on_device &&
        array.dtype() != DType::record) {
      return lent.library->from_dlpack(dlpack_exporter(array, device_));
    }
  }
  return on_device ? to_python(array, dtype) : to_numpy(array, dtype);
}

nb::list BorrowedArrays::lenders() const {
  nb::list all;
  for (const BorrowedArray& lent : borrowed_) {
    if (lent.on_device) all.append(lent.stream.is_valid() ? lent.stream : lent.array);
  }
  return all;
}

bool is_numpy_scalar(nb::handle object) { return library_of(object).is_scalar; }

std::uint64_t to_large_integer(nb::handle object) {
  const std::uint64_t large = PyLong_AsUnsignedLongLong(object.ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  throw ArgumentError("an integer of more than 64 bits.");
}

}  // namespace jitrun::python
