#include "runtime/c/tensor.h"

#include <utility>

#include "runtime/access.h"
#include "runtime/c/boundary.h"

namespace jitrun::c {
namespace {

struct NumberType {
  DType dtype;
  std::uint8_t code;
  std::uint8_t bits;
};

constexpr NumberType number_types[] = {
    {DType::float64, kDLFloat, 64},     {DType::float32, kDLFloat, 32},
    {DType::float16, kDLFloat, 16},     {DType::bfloat16, kDLBfloat, 16},
    {DType::int64, kDLInt, 64},         {DType::int32, kDLInt, 32},
    {DType::int16, kDLInt, 16},         {DType::int8, kDLInt, 8},
    {DType::uint64, kDLUInt, 64},       {DType::uint32, kDLUInt, 32},
    {DType::uint16, kDLUInt, 16},       {DType::uint8, kDLUInt, 8},
    {DType::complex64, kDLComplex, 64}, {DType::complex128, kDLComplex, 128},
    {DType::bool_, JITRUN_DL_BOOL, 8},
};

Dims byte_strides(const DLTensor& tensor, ElementType type) {
  Dims strides;
  if (tensor.strides == nullptr) return strides;
  for (const std::int64_t stride : std::span(tensor.strides, tensor.ndim)) {
    std::int64_t bytes = 0;
    if (__builtin_mul_overflow(stride, type.size, &bytes)) {
      raise<UsageError>("a stride of {} elements is too large to address.", stride);
    }
    strides.push_back(bytes);
  }
  return strides;
}

}  // namespace

ElementType from_dl_type(DLDataType type) {
  for (const auto& [dtype, code, bits] : number_types) {
    if (type.code == code && type.bits == bits && type.lanes == 1) return dtype;
  }
  if (type.code == kDLOpaqueHandle && type.bits >= 8 && std::has_single_bit(type.bits) &&
      type.lanes != 0) {
    const std::uint16_t alignment = type.bits / 8;
    return {DType::record, std::uint32_t{alignment} * type.lanes, alignment};
  }
  raise<UsageError>(
      "the DLDataType {{{}, {}, {}}} is no element type. A number has one lane, as {{kDLFloat, 32, "
      "1}} has, and a struct is {{kDLOpaqueHandle, 8 * alignment, size / alignment}}.",
      type.code, type.bits, type.lanes);
}

DLDataType to_dl_type(ElementType type) {
  for (const auto& [dtype, code, bits] : number_types) {
    if (type.dtype == dtype) return {code, bits, 1};
  }
  const unsigned bits = 8U * type.alignment;
  const unsigned lanes = type.size / type.alignment;
  if (!std::in_range<std::uint8_t>(bits) || !std::in_range<std::uint16_t>(lanes)) {
    raise<UsageError>("a DLDataType cannot describe a struct of {} bytes that is aligned to {}.",
                      type.size, type.alignment);
  }
  return {kDLOpaqueHandle, static_cast<std::uint8_t>(bits), static_cast<std::uint16_t>(lanes)};
}

Place from_dl_device(DLDevice device) {
  // C may have stored any number in the enum.
  const int type = std::bit_cast<std::array<int, 2>>(device)[0];
  if (type == kDLCPU) return Place::host;
  if (device.device_id < 0) raise<UsageError>("a device_id cannot be {}.", device.device_id);
  if (type == kDLCUDAHost) return Place::pinned;
  if (type == kDLCUDA || type == kDLCUDAManaged) return Place::device;
  raise<UsageError>(
      "the device_type {} is none of kDLCPU, kDLCUDAHost, kDLCUDA and kDLCUDAManaged.", type);
}

DLDevice to_dl_device(const Array& array) {
  if (array.place() == Place::device) return {kDLCUDA, Access::device(array.view())};
  return {array.place() == Place::pinned ? kDLCUDAHost : kDLCPU, 0};
}

Dims from_dl_shape(int ndim, const std::int64_t* shape) {
  if (ndim < 0 || ndim > max_rank) {
    raise<UsageError>("'ndim' is {}, but an array has from 0 to {} dimensions.", ndim, max_rank);
  }
  return ndim == 0 ? Dims() : Dims(std::span(required(shape, "shape"), ndim));
}

View from_dl_tensor(const DLTensor* tensor, const char* name, Use use) {
  const ElementType type = from_dl_type(required(tensor, name)->dtype);
  const Place place = from_dl_device(tensor->device);
  const Dims shape = from_dl_shape(tensor->ndim, tensor->shape);
  const Dims strides = byte_strides(*tensor, type);
  // Null stays null, which a View allows only if it has no elements.
  void* data = tensor->data;
  if (data != nullptr) data = static_cast<std::byte*>(data) + tensor->byte_offset;
  const View view = use == Use::write ? View(data, type, shape, strides)
                                      : View(static_cast<const void*>(data), type, shape, strides);
  return place == Place::device ? Access::on_device(view, tensor->device.device_id) : view;
}

}  // namespace jitrun::c
