// C's formatted output, with one more conversion: `%R` writes a double as Python's repr() does.
#pragma once

#include <cstdarg>
#include <string>

namespace jitrun::python {

std::string format_as_printf(const char* format, std::va_list arguments);

}  // namespace jitrun::python
