// LLD as a library.
#pragma once

#include <string>
#include <string_view>

namespace jitrun::codegen {

/// Makes a shared object of one object file, or sets `error`.
std::string link(std::string_view object, std::string& error);

/// Whether link() would find it.
bool is_in_system_libraries(const std::string& symbol);

}  // namespace jitrun::codegen
