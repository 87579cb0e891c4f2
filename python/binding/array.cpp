#include "python/binding/array.h"

#include <algorithm>

#include "python/binding/borrowed.h"
#include "python/binding/dlpack.h"

namespace jitrun::python {
namespace {

using namespace nb::literals;

constexpr std::string_view place_names[] = {"host", "pinned", "device"};

PyTypeObject* array_type = nullptr;

Place to_place(std::string_view name) {
  const auto* found = std::ranges::find(place_names, name);
  if (found == std::end(place_names)) {
    throw ArgumentError(R"(The place is "device", "pinned" or "host", not ")" + std::string(name) +
                        "\".");
  }
  return static_cast<Place>(found - place_names);
}

std::string_view place_of(const OwnedArray& self) {
  return place_names[static_cast<int>(self.array.place())];
}

template <auto make>
OwnedArray create(nb::handle shape, nb::handle dtype, std::string_view place, int device) {
  const nb::object model = imported("numpy", "empty")(0, dtype);
  const ElementType type = BorrowedArrays().borrow(model, "The array to make").type();
  const Dims dims = to_dims(shape, "A shape");
  return {without_gil([&] { return make(type, dims, to_place(place), device); }),
          model.attr("dtype")};
}

OwnedArray copy_to_device(nb::handle source, int device) {
  BorrowedArrays borrowed;
  const View view = borrowed.borrow(source, "The array to copy");
  const bool names_fields = view.dtype() == DType::record && nb::hasattr(source, "dtype");
  return {without_gil([&] { return to_device(view, device); }),
          names_fields ? source.attr("dtype") : to_numpy_dtype(view.type())};
}

enum class Direction { to, from };

template <Direction direction>
void copy(const OwnedArray& self, nb::handle other, nb::handle stream) {
  constexpr bool outward = direction == Direction::to;
  BorrowedArrays borrowed;
  const View view = fit_record(borrowed.borrow(other, outward ? "The destination" : "The source"),
                               self.array.view().type());
  if (stream.is_none()) {
    const WithoutGil released;
    return outward ? self.array.copy_to(view) : self.array.copy_from(view);
  }
  borrowed.run(stream, [&](const Stream& chosen) {
    outward ? self.array.copy_to(view, chosen) : self.array.copy_from(view, chosen);
    return true;
  });
}

nb::object to_host(const OwnedArray& self) {
  nb::object host = imported("numpy", "empty")(to_tuple(self.array.shape()), self.dtype);
  copy<Direction::to>(self, host, nb::none());
  return host;
}

// The two array interfaces have one form, and an array has the one that suits its place.
template <bool on_device>
nb::dict array_interface(const OwnedArray& self) {
  if (self.array.view().on_device() != on_device) {
    throw nb::attribute_error(on_device ? "This array is on the host." : "This array is on a GPU.");
  }
  nb::dict interface;
  interface["version"] = 3;
  const void* data = on_device && self.array.size() == 0 ? nullptr : self.array.data();
  interface["data"] = nb::make_tuple(reinterpret_cast<std::uintptr_t>(data), false);
  interface["shape"] = to_tuple(self.array.shape());
  interface["strides"] = to_tuple(self.array.view().strides());
  interface["typestr"] = self.dtype.attr("str");
  interface["descr"] = self.dtype.attr("descr");
  if (on_device) interface["stream"] = 1;  // The legacy default.
  return interface;
}

// The interface names one stream to wait for, so the work on any other must have ended.
nb::dict cuda_interface(const OwnedArray& self) {
  const nb::dict interface = array_interface<true>(self);
  if (has_used_other_streams()) settle(self.array);
  return interface;
}

nb::object exporter(const Array& array) { return dlpack_exporter(array, settle(array)); }

nb::object to_capsule(const OwnedArray& self, const nb::kwargs& options) {
  const nb::object copies = options.attr("pop")("copy", nb::none());
  options["stream"] = nb::none();  // There is no work left to order.
  if (!nb::bool_(copies)) return exporter(self.array).attr("__dlpack__")(**options);

  // With dl_device=(kDLCPU, 0), the consumer asks for a GPU's array on the host.
  const Array& array = self.array;
  const bool to_host =
      options.attr("get")("dl_device").equal(nb::make_tuple(nb::device::cpu::value, 0));
  const int device = settle(array);
  const Array copy = without_gil([&] {
    Array made = Array::empty(array.view().type(), array.shape(),
                              to_host ? Place::host : array.place(), device);
    made.copy_from(array);
    return made;
  });
  const nb::object capsule = exporter(copy).attr("__dlpack__")(**options);
  mark_as_copy(capsule);
  return capsule;
}

// NumPy asks for this when there is no interface, and would otherwise make an array of objects.
nb::object as_numpy(nb::handle self, const nb::args& args, const nb::kwargs& options) {
  if (as_owned_array(self)->array.view().on_device()) {
    throw ArgumentError("This array is on a GPU. Copy it to the host with to_host().");
  }
  return imported("numpy", "asarray")(self, *args, **options);
}

}  // namespace

const OwnedArray* as_owned_array(nb::handle object) {
  return Py_TYPE(object.ptr()) == array_type ? nb::inst_ptr<OwnedArray>(object) : nullptr;
}

nb::object to_python(const Array& array, nb::handle dtype) {
  return nb::cast(
      OwnedArray{array, dtype ? nb::borrow(dtype) : to_numpy_dtype(array.view().type())});
}

nb::object to_numpy(const Array& array, nb::handle dtype) {
  nb::object shared = array.dtype() == DType::record
                          ? imported("numpy", "asarray")(to_python(array))
                          : numpy_over(array);
  if (dtype) {
    shared = shared.attr("view")(dtype);
  } else if (array.dtype() == DType::int64 || array.dtype() == DType::uint64) {
    shared = shared.attr("view")(to_numpy_dtype(array.view().type()));  // It came as `long long`.
  }
  if (array.shape().size() == 0) return shared[nb::tuple()];
  return shared;
}

void bind_arrays(nb::module_& module) {
  nb::class_<OwnedArray> type(module, "Array", nb::is_final(),
                              "An array that owns its memory, on a GPU unless told otherwise.");
  array_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  const auto def_maker = [&](const char* name, auto* make, const char* doc) {
    type.def_static(name, make, "shape"_a, "dtype"_a = "float64", nb::kw_only(),
                    "place"_a = "device", "device"_a = 0, doc);
  };
  def_maker("empty", &create<&Array::empty>, "A new array in C order.");
  def_maker("zeros", &create<&Array::zeros>, "A new array of zeros in C order.");

  type.def_ro("dtype", &OwnedArray::dtype)
      .def_prop_ro("shape", [](const OwnedArray& self) { return to_tuple(self.array.shape()); })
      .def_prop_ro("size", [](const OwnedArray& self) { return self.array.size(); })
      .def_prop_ro("place", &place_of)
      .def("to_host", &to_host, "A copy as a NumPy array, after the work queued on the GPU.")
      .def("copy_to", &copy<Direction::to>, "destination"_a, "stream"_a = nb::none(),
           "Copies every element, in order on `stream` or else after all queued work.")
      .def("copy_from", &copy<Direction::from>, "source"_a, "stream"_a = nb::none(),
           "As copy_to(), the other way.")
      .def_prop_ro("__array_interface__", &array_interface<false>)
      .def_prop_ro("__cuda_array_interface__", &cuda_interface)
      .def_prop_ro("_unordered_interface", &array_interface<true>)
      .def("__array__", &as_numpy)
      .def("__dlpack__", &to_capsule)
      .def("__dlpack_device__",
           [](const OwnedArray& self) { return exporter(self.array).attr("__dlpack_device__")(); })
      .def("__repr__", [](const OwnedArray& self) {
        return nb::str("<jitrun.Array {} {}, place={!r}>")
            .format(self.dtype, to_tuple(self.array.shape()), place_of(self));
      });

  module.def("release_device_memory", &release_device_memory, ReleasesGil(),
             "Gives back the GPU memory that jitrun keeps for later arrays.");
  module.def("to_device", &copy_to_device, "array"_a, "device"_a = 0,
             "A copy of `array` in the memory of a GPU.");
}

}  // namespace jitrun::python
