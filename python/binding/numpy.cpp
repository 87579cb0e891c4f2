#include "python/binding/numpy.h"

#include <algorithm>

namespace jitrun::python {
namespace {

constexpr unsigned c_contiguous_flag = 1, writable_flag = 1 << 10;
constexpr unsigned warn_on_write_flag = 1U << 31;  // As on what broadcast_arrays() returns.

// By NumPy's type number. The rest have a size of 0.
constexpr auto numpy_types = [] {
  std::array<ElementType, 24> types{ElementType::of<bool>(),
                                    ElementType::of<signed char>(),
                                    ElementType::of<unsigned char>(),
                                    ElementType::of<short>(),
                                    ElementType::of<unsigned short>(),
                                    ElementType::of<int>(),
                                    ElementType::of<unsigned>(),
                                    ElementType::of<long>(),
                                    ElementType::of<unsigned long>(),
                                    ElementType::of<long long>(),
                                    ElementType::of<unsigned long long>(),
                                    ElementType::of<float>(),
                                    ElementType::of<double>()};
  types[14] = ElementType::of<std::complex<float>>();
  types[15] = ElementType::of<std::complex<double>>();
  types[23] = {DType::float16, 2, 2};
  return types;
}();

// Known by its name, so that NumPy need not be imported. No class made in Python can pose as it.
bool is_ndarray(PyTypeObject* type) {
  static constinit PyTypeObject* ndarray = nullptr;
  if (ndarray == nullptr && type->tp_name[0] == 'n' &&
      PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) == 0 &&
      std::string_view(type->tp_name) == "numpy.ndarray") {
    ndarray = type;
  }
  return type == ndarray;
}

struct ScalarType {
  const PyTypeObject* type;
  ElementType number;
};
constinit std::vector<ScalarType> scalar_types;  // The GIL guards it.

const ScalarType* find_scalar_type(const PyTypeObject* type) {
  const auto found = std::ranges::find(scalar_types, type, &ScalarType::type);
  return found != scalar_types.end() ? &*found : nullptr;
}

}  // namespace

const NumpyScalar* NumpyScalar::of(nb::handle object) {
  const bool is_known = find_scalar_type(Py_TYPE(object.ptr())) != nullptr;
  return is_known ? reinterpret_cast<const NumpyScalar*>(object.ptr()) : nullptr;
}

void NumpyScalar::learn(nb::handle type, ElementType number) {
  auto* learnt = reinterpret_cast<PyTypeObject*>(type.ptr());
  if (number.dtype != DType::record && PyType_HasFeature(learnt, Py_TPFLAGS_HEAPTYPE) == 0 &&
      find_scalar_type(learnt) == nullptr) {
    scalar_types.push_back({learnt, number});
  }
}

ElementType NumpyScalar::type() const { return find_scalar_type(head_.ob_type)->number; }

const NumpyArray* NumpyArray::of(nb::handle object) {
  if (!is_ndarray(Py_TYPE(object.ptr()))) return nullptr;
  const auto* array = reinterpret_cast<const NumpyArray*>(object.ptr());
  const Descriptor& descriptor = *array->descriptor_;
  const auto number = static_cast<std::size_t>(descriptor.type_number);
  const bool is_number = number < numpy_types.size() && numpy_types[number].size != 0;
  return is_number && descriptor.byte_order != '>' && array->rank_ <= max_rank ? array : nullptr;
}

View NumpyArray::view() const {
  const ElementType type = numpy_types[descriptor_->type_number];
  const Dims shape = std::span(shape_, rank_);
  // Such an array may have any stride along an axis of one element, and C order's is the best.
  const Dims strides = std::span(strides_, (flags_ & c_contiguous_flag) != 0 ? 0 : rank_);
  if ((flags_ & (writable_flag | warn_on_write_flag)) == writable_flag) {
    return {data_, type, shape, strides};
  }
  return {static_cast<const void*>(data_), type, shape, strides};
}

}  // namespace jitrun::python
