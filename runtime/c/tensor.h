// DLPack's types, devices and tensors, as jitrun.h defines their use. A bad one is a UsageError.
#pragma once

#include <jitrun/jitrun.h>
#include <jitrun/array.hpp>

namespace jitrun::c {

ElementType from_dl_type(DLDataType type);
DLDataType to_dl_type(ElementType type);

Place from_dl_device(DLDevice device);
DLDevice to_dl_device(const Array& array);

Dims from_dl_shape(int ndim, const std::int64_t* shape);

enum class Use : std::uint8_t { read, write };

/// `name` is the tensor's parameter, for the message if it is null.
View from_dl_tensor(const DLTensor* tensor, const char* name, Use use);

}  // namespace jitrun::c
