// What code compiled for the CPU with boundscheck or racecheck asks of the runtime.
#pragma once

#include <cstdint>

namespace jitrun::abi {

struct SourceLine {
  const char* file;
  int line;
};

struct NamedArray {
  const char* name;
  long element_size;
};

struct GlobalArray {
  NamedArray array;
  const void* begin;
  long bytes;
};

/// What a checked shared object says of itself.
struct CheckedCode {
  const SourceLine* lines;
  const GlobalArray* globals;
  long global_count;
};

struct Bounds {
  std::uintptr_t begin, end;
};

/// An access, to racecheck: a line's number in CheckedCode::lines, and these bits.
enum AccessBits : unsigned {
  line_bits = 0x7FFF,
  strong = 1 << 15,     ///< Atomic or volatile. Two such never race.
  acquires = 1 << 16,   ///< A strong read whose value is used.
  unchanged = 1 << 17,  ///< A write of the value that is there already.
};

/// Each `line` is a number in CheckedCode::lines. A failure throws KernelError.
struct Checks {
  void (*enter_loop)(int in_order);
  void (*leave_loop)();
  void (*iteration)(const long* index, int rank);

  /// Those of the argument or variable that `pointer` is in, or else of all memory.
  Bounds (*bounds_of)(const void* pointer);
  /// `array` is null if the bounds came from bounds_of().
  void (*bad_address)(const NamedArray* array, std::uintptr_t begin, std::uintptr_t end,
                      std::uintptr_t address, unsigned line);
  void (*bad_subscript)(const char* array, long index, long extent, unsigned line);

  void (*read)(const void* address, long size, unsigned access);
  void (*write)(const void* address, long size, unsigned access);
  void (*fence)(int across_blocks);
  void (*free)(void* memory);
  /// Each barrier in the code has its own `id`.
  void (*reach_barrier)(unsigned id, unsigned line);
  /// The thread leaves by a `return` that may skip barriers.
  void (*return_early)();
};

inline constexpr char checked_code_symbol[] = "jitrun_checked_code";
/// A pointer to Checks, which the loader sets.
inline constexpr char checks_symbol[] = "jitrun_checks";

}  // namespace jitrun::abi
