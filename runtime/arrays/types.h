// Facts about element types, and conversion of scalars between them.
#pragma once

#include <jitrun/dtype.hpp>

#include <optional>
#include <string>

namespace jitrun {

/// In the order of widening: a number converts to any later family.
enum class Family : std::uint8_t { boolean, integer, floating, complex, record };

Family family(DType dtype);
/// How kernels spell the type, such as "unsigned long".
std::string_view cpp_name(DType dtype);
/// "float32", or "struct of 12 bytes, aligned to 4".
std::string describe(ElementType type);

/// A bfloat16 may also come as a struct of its size, as it does from a host built against 1.0.
bool is_same_type(ElementType a, ElementType b);
/// Whether some values of type `from` convert to `to`.
bool may_convert(ElementType from, ElementType to);
/// Converts one value, or returns false. Floating values are rounded; nothing else may change.
bool convert(const void* from, ElementType from_type, void* to, ElementType to_type);

/// A number as people write it.
std::string show_number(const void* value, ElementType type);
/// A real number as a C++ constant expression that keeps every bit.
std::optional<std::string> literal(const void* value, ElementType type);

}  // namespace jitrun
