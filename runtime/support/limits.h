// Bounds that lie well above real use. Whatever exceeds one is refused with its value.
#pragma once

#include <cstddef>

namespace jitrun::limits {

inline constexpr std::size_t source_bytes = 16 << 20;
/// Of lists in a decorator.
inline constexpr int nesting = 256;
/// After macros are expanded.
inline constexpr std::size_t tokens = 8'000'000;
inline constexpr std::size_t tokens_per_expression = 100'000;
/// Deductions and substitutions count too.
inline constexpr std::size_t instantiations = 200'000;
/// With `system_headers`, whose libraries need many before the source has begun.
inline constexpr std::size_t system_instantiations = 20'000'000;
inline constexpr double compile_seconds = 120;
/// The local variables of one function. Threads with smaller stacks exist, but few.
inline constexpr std::size_t stack_frame_bytes = 1 << 20;
/// The global and static variables of one source, together. Code reaches them by 32-bit offsets.
inline constexpr std::size_t global_bytes = 2047UL << 20;
/// Those that do not start as zeros, which the compiled code must hold.
inline constexpr std::size_t initialized_global_bytes = 1023 << 20;
/// One file of the disk cache. Larger code is compiled each time.
inline constexpr std::size_t cache_entry_bytes = 256 << 20;
inline constexpr std::size_t arguments = 128;
/// Compiled forms of one function that `specialize` keeps loaded.
inline constexpr std::size_t specializations = 64;

}  // namespace jitrun::limits
