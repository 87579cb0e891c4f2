// Element types, as the buffer protocol, DLPack and NumPy spell them.
//
// None of those gives a struct's alignment, so a record's is 1 until fit_record() supplies it.
// What has no ElementType is an ArgumentError, whose text continues "the argument is ...".
#pragma once

#include <nanobind/ndarray.h>

#include "python/binding/support.h"

namespace jitrun::python {

ElementType from_buffer_format(std::string_view format, std::size_t size);
ElementType from_dlpack_type(nb::dlpack::dtype type);
/// From the array interfaces' "<f4" and the like.
ElementType from_typestr(std::string_view typestr);
/// Nothing, unless it is a number in the machine's byte order.
std::optional<ElementType> from_numpy_dtype(nb::handle dtype);

nb::dlpack::dtype to_dlpack_type(ElementType type);
/// A record becomes plain bytes, such as "V12".
nb::object to_numpy_dtype(ElementType type);

/// NumPy's letter for the type's kind: one of "biufcV".
char kind_of(DType dtype);

View make_view(void* data, ElementType type, const Dims& shape, const Dims& strides, bool read_only,
               bool on_device);
/// `view`, with the alignment of `wanted` if both are records of one size.
View fit_record(const View& view, ElementType wanted);

}  // namespace jitrun::python
