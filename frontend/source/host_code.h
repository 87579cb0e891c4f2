// Decides which of a source's declarations are compiled. The rest is the host program.
#pragma once

#include "frontend/source/outline.h"
#include "runtime/contract/compiler.h"

namespace jitrun::frontend {

/// For each declaration, whether the request's entries need it.
std::vector<bool> choose_declarations(const Outline& outline, const Request& request);

/// Whether the GPU's toolkit has a header, or a folder of headers, of this name.
bool is_in_toolkit(const Machine& machine, const std::string& name);

/// The name of the function that an entry means, with no template arguments.
std::string function_of(const ModuleInfo& module, std::string_view entry);

}  // namespace jitrun::frontend
