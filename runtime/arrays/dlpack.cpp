// Arrays to and from DLPack, the exchange format of NumPy, PyTorch and CuPy.
#include <jitrun/array.hpp>

#include <dlpack/dlpack.h>
#include <algorithm>

#include "runtime/access.h"
#include "runtime/arrays/layout.h"
#include "runtime/arrays/types.h"
#include "runtime/contract/backend.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

constexpr std::uint8_t dl_bool = 6;  // kDLBool, which headers before DLPack 0.8 lack.

DLDataType dl_type(ElementType type) {
  const auto bits = static_cast<std::uint8_t>(type.size * 8);
  switch (family(type.dtype)) {
    case Family::boolean: return {dl_bool, bits, 1};
    case Family::floating:
      return {static_cast<std::uint8_t>(type.dtype == DType::bfloat16 ? kDLBfloat : kDLFloat), bits,
              1};
    case Family::complex: return {kDLComplex, bits, 1};
    case Family::integer:
      return {static_cast<std::uint8_t>(type.dtype < DType::uint8 ? kDLInt : kDLUInt), bits, 1};
    default: raise<ArgumentError>("DLPack has no type for {}", describe(type));
  }
}

ElementType element_type(DLDataType given) {
  for (int k = 0; k <= static_cast<int>(DType::bfloat16); ++k) {
    if (static_cast<DType>(k) == DType::record) continue;
    const ElementType type(static_cast<DType>(k));
    const DLDataType known = dl_type(type);
    if (known.code == given.code && known.bits == given.bits && given.lanes == 1) return type;
  }
  raise<ArgumentError>("the DLPack type (code {}, {} bits, {} lanes) is not an element type",
                       given.code, given.bits, given.lanes);
}

Place place_of(DLDevice device) {
  switch (device.device_type) {
    case kDLCPU: return Place::host;
    case kDLCUDAHost: return Place::pinned;
    case kDLCUDA:
    case kDLCUDAManaged: return Place::device;
    default:
      raise<ArgumentError>("the DLPack tensor is on device type {}, neither the CPU nor CUDA",
                           static_cast<int>(device.device_type));
  }
}

struct Export {
  Array array;
  Dims shape;
  Dims strides;
  DLManagedTensor tensor{.dl_tensor = {.device = {kDLCPU, 0}}};
};

}  // namespace

Array Array::from_dlpack(DLManagedTensor* tensor) {
  if (tensor == nullptr) throw ArgumentError("the DLPack tensor is null");
  const DLTensor& given = tensor->dl_tensor;
  const ElementType type = element_type(given.dtype);
  const Place place = place_of(given.device);
  Dims shape;
  Dims strides;
  for (int k = 0; k < given.ndim; ++k) {
    shape.push_back(given.shape[k]);
    if (given.strides != nullptr) strides.push_back(given.strides[k] * type.size);
  }
  View view(static_cast<std::byte*>(given.data) + given.byte_offset, type, shape, strides);
  if (place == Place::device) view = Access::on_device(view, given.device.device_id);

  const int device = place == Place::device ? given.device.device_id : -1;
  const auto release = [device](DLManagedTensor* owned) {
    // The producer may reuse the memory at once, and knows nothing of our streams.
    if (device >= 0) drain_quietly(device);
    if (owned->deleter != nullptr) owned->deleter(owned);
  };
  return {view, place, std::shared_ptr<DLManagedTensor>(tensor, release)};
}

DLManagedTensor* Array::to_dlpack() const {
  auto exported = std::make_unique<Export>(Export{*this, view_.shape(), view_.strides()});
  DLTensor& tensor = exported->tensor.dl_tensor;
  tensor.dtype = dl_type(view_.type());
  for (int k = 0; k < view_.rank(); ++k) exported->strides[k] /= view_.type().size;
  tensor.data = data();
  tensor.ndim = view_.rank();
  tensor.shape = &exported->shape[0];
  tensor.strides = &exported->strides[0];
  tensor.device = {place_ == Place::pinned ? kDLCUDAHost : kDLCPU, 0};
  if (place_ == Place::device) {
    tensor.device = {kDLCUDA, Access::device(view_)};
    gpu_of(view_).wait_all();
  }
  exported->tensor.manager_ctx = exported.get();
  exported->tensor.deleter = [](DLManagedTensor* self) {
    delete static_cast<Export*>(self->manager_ctx);
  };
  return &exported.release()->tensor;
}

}  // namespace jitrun
