// The functions and variables of a source that its user can name.
#pragma once

#include "frontend/source/decorator.h"

namespace jitrun::frontend {

/// Throws OptionError for a misplaced decorator.
std::vector<FunctionInfo> list_functions(const ParsedSource& source, clang::Sema& sema,
                                         std::span<const Decorator> decorators, const Files& files);
std::vector<std::string> list_device_variables(const ParsedSource& source, bool has_gpu);

}  // namespace jitrun::frontend
