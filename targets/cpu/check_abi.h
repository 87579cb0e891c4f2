// What code compiled for the CPU with boundscheck or racecheck asks of the runtime.
#pragma once

#include <algorithm>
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
  strong = 1 << 15,        ///< Atomic or volatile. Two such never race.
  acquires = 1 << 16,      ///< A strong read whose value is used.
  unchanged = 1 << 17,     ///< A write of the value that is there already.
  part_of_copy = 1 << 18,  ///< A read that may be of padding, which nothing need have written.
};

/// The ids of some barriers, both ends included.
struct BarrierRange {
  unsigned first = -1U, last = 0;

  bool holds(unsigned id) const { return first <= id && id <= last; }
  void add(BarrierRange more) { *this = {std::min(first, more.first), std::max(last, more.last)}; }
};

/// Each `line` is a number in CheckedCode::lines. A failure throws KernelError.
struct Checks {
  void (*enter_loop)(int in_order);
  void (*leave_loop)();
  void (*iteration)(const long* index, int rank);

  /// The bounds of the argument or variable that `pointer` is in, or else of all memory.
  Bounds (*bounds_of)(const void* pointer);
  /// Reports an access at `address`, computed from the pointer `base`. If `array` is given, `base`
  /// is its start. If it is null, `base` is the pointer that was passed to bounds_of().
  void (*bad_address)(const NamedArray* array, std::uintptr_t base, std::uintptr_t end,
                      std::uintptr_t address, unsigned line);
  void (*bad_subscript)(const char* array, long index, long extent, unsigned line);

  void (*read)(const void* address, long size, unsigned access);
  void (*write)(const void* address, long size, unsigned access);
  void (*fence)(int across_blocks);
  void (*free)(void* memory);
  /// Each barrier in the code has its own `id`.
  void (*reach_barrier)(unsigned id, unsigned line);
  /// The thread returns from a function that has these barriers.
  void (*give_up_barriers)(unsigned first, unsigned last);
};

inline constexpr char checked_code_symbol[] = "jitrun_checked_code";
/// A pointer to Checks, which the loader sets.
inline constexpr char checks_symbol[] = "jitrun_checks";

}  // namespace jitrun::abi
