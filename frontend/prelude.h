// The headers that kernels see, which the build embeds.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/contract/compiler.h"

namespace jitrun::frontend {

struct EmbeddedHeader {
  const char* name;  ///< As #include spells it.
  const char* text;
  bool for_functions_only;  ///< `__global__` source gets NVIDIA's header of this name instead.
};

std::span<const EmbeddedHeader> embedded_headers();
const EmbeddedHeader* find_header(std::string_view name);
/// Clang's own, such as <immintrin.h>, for the option `system_headers`.
std::span<const EmbeddedHeader> builtin_headers();
std::optional<std::string_view> find_builtin_header(std::string_view name);
/// The text that `__global__` source gets on the CPU for this header of NVIDIA's, if any.
std::optional<std::string_view> find_stand_in(std::string_view name);

/// The standard headers that the source, or an argument's type, needs. They come before the user's
/// macros, which may well be called N or T.
std::string header_preamble(const Request& request, const Signature& arguments, bool for_kernels);
/// The `defines` option as directives.
std::string macro_preamble(const Settings& settings);

}  // namespace jitrun::frontend
