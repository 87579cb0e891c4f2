// Arrays that own their memory.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"
#include "runtime/c/tensor.h"

using namespace jitrun;
using namespace jitrun::c;

jitrun_array::jitrun_array(Array array)
    : Array(std::move(array)),
      extents(shape()),
      strides(view().strides()),
      tensor{.data = data(),
             .device = to_dl_device(*this),
             .ndim = view().rank(),
             .dtype = to_dl_type(view().type()),
             .shape = &extents[0],
             .strides = &strides[0]} {
  for (int axis = 0; axis < tensor.ndim; ++axis) strides[axis] /= view().type().size;
}

jitrun_status jitrun_array_create(DLDataType type, int ndim, const int64_t* shape, DLDevice device,
                                  jitrun_array** array) {
  return output_handle(array, "array", [&] {
    const Place place = from_dl_device(device);
    if (device.device_type == kDLCUDAManaged) {
      throw UsageError("jitrun allocates no managed memory. Use kDLCUDA or kDLCUDAHost.");
    }
    return Array::zeros(from_dl_type(type), from_dl_shape(ndim, shape), place, device.device_id);
  });
}

void jitrun_array_free(jitrun_array* array) { delete array; }

jitrun_status jitrun_array_tensor(const jitrun_array* array, const DLTensor** tensor) {
  return attempt([&] {
    *required(tensor, "tensor") = nullptr;
    *tensor = &required(array, "array")->tensor;
  });
}

jitrun_status jitrun_array_copy_from(const jitrun_array* array, const DLTensor* source,
                                     const jitrun_stream* stream) {
  return attempt([&] {
    const Array& destination = *required(array, "array");
    const View view = from_dl_tensor(source, "source", Use::read);
    stream != nullptr ? destination.copy_from(view, *stream) : destination.copy_from(view);
  });
}

jitrun_status jitrun_array_copy_to(const jitrun_array* array, const DLTensor* destination,
                                   const jitrun_stream* stream) {
  return attempt([&] {
    const Array& source = *required(array, "array");
    const View view = from_dl_tensor(destination, "destination", Use::write);
    stream != nullptr ? source.copy_to(view, *stream) : source.copy_to(view);
  });
}
