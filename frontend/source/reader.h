// Reads a source with Clang's preprocessor and a tolerant parse, to find its entries and host code.
#pragma once

#include "frontend/clang/session.h"

namespace jitrun::frontend {

/// `macros` are directives, after which the source takes the branches that it will when compiled.
ModuleInfo read_source(const Request& request, const Dialect& dialect, Language language,
                       std::string_view macros = {});

}  // namespace jitrun::frontend
