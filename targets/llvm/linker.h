// LLD as a library.
#pragma once

#include <string>
#include <string_view>

namespace jitrun::codegen {

/// Makes a shared object of one object file, or sets `error`.
std::string link(std::string_view object, std::string& error);

}  // namespace jitrun::codegen
