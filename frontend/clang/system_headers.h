// The machine's own C and C++ headers, for the option `system_headers`.
//
// Clang sees them under one folder of ours, so that like the prelude they are never rewritten,
// pruned or blamed for an error. Clang's own headers, such as <immintrin.h>, are embedded.
#pragma once

#include <optional>

#include "runtime/contract/compiler.h"

namespace jitrun::frontend {

/// Stands before the real path of a system header.
inline constexpr std::string_view system_folder = "/jitrun/system";
inline constexpr std::string_view builtin_folder = "/jitrun/system/<clang>";

/// Where `#include <...>` looks after the user's folders, in order.
const std::vector<std::string>& system_include_path(const Processor& processor);

/// Whether one of the user's `include_dirs` lies within those, as /usr/include/eigen3 does.
bool is_system_directory(const std::string& folder, const Processor& processor);

/// Whether this embedded header is a subset of a standard one, which the system's replaces.
bool is_standard_subset(std::string_view name);

/// What takes the place of a part of the prelude that declares standard names.
std::optional<std::string_view> system_prelude(std::string_view name);

}  // namespace jitrun::frontend
