// The contract between compiled kernels and the runtime. Kernels read it as <jitrun/abi.h>, with
// no standard headers, so it uses built-in types alone: `long` has 64 bits.
#pragma once

namespace jitrun::abi {

/// One argument. For a value, `data` points at it.
struct Slot {
  void* data;
  const long* shape;
  const long* strides;
};

/// The memory that an array reaches. A raw pointer, whose extent is unknown, has rank -1.
struct Footprint {
  const void* data;
  long element_size;
  int rank;
  const long* shape;
  const long* strides;
};

enum class Overlap : int { none, identical, partial };

/// How many bytes of an argument lie before a pointer into it, and how many from there on.
struct Reach {
  long before, after;
};

/// The loops within one iteration of a parallel loop that may be spread.
struct InnerLoops {
  double trips;         ///< About how often the longest runs. With 0, none may be spread.
  double largest_team;  ///< With more threads, the work that they cannot share would dominate.
  bool is_contiguous;   ///< Their neighbouring iterations touch neighbouring memory.
  bool has_passes;      ///< There are several, which may well go over the same memory.
  bool is_uniform;      ///< Every outer iteration runs the same ones, equally often.
  bool may_fail;
  bool is_ragged;  ///< Their lengths differ between outer iterations, and `trips` is a mean.
};

/// The room that each thread of a team has for the terms of sums that keep their order.
inline constexpr int term_bytes = 64;

/// The memory of an array that a kernel has made.
struct Buffer {
  long references;
  void* data;
  long bytes;
};
inline constexpr long buffer_alignment = 64;

/// What a loop's number gains in its copy for views that are not contiguous.
inline constexpr int strided_twin = 1 << 20;

/// What the last run of a loop cost, which decides whether the next is worth sharing.
struct LoopHistory {
  float nanoseconds_per_iteration;
};

/// A parallel loop on the CPU. A partial holds the values of the loop's reductions for one piece.
struct CpuLoop {
  void* job;
  long count;
  long grain;  ///< No fewer iterations than this are worth a piece of their own.
  void* seed;  ///< What each partial starts as. With no reductions, all pieces share it.
  long partial_size;
  long partial_alignment;
  /// `thread` is below Services::threads(). No two calls that overlap in time have the same.
  void (*run)(void* job, long first, long last, void* partial, int thread);
  void (*merge)(void* partial);  ///< Into the outer variables.
  LoopHistory* history;
};

/// Room for any one reduced number.
struct alignas(16) Cell {
  unsigned int words[4];
};

namespace gpu {
struct Loop;  // In the cuda target's <jitrun/cuda_abi.h>.
}

/// Ends the call with a KernelError about an ndarray's index.
using BadIndex = void (*)(const void* data, int axis, int rank, long index, long extent,
                          const char* file, int line);

enum class Use : int { read = 1, write = 2, update = 3 };

/// What the host code of a kernel may ask of the runtime.
struct Services {
  /// Ends the call with a KernelError. Does not return.
  void (*fail)(const char* message, const char* file, int line);
  Overlap (*overlap)(const Footprint* a, const Footprint* b);
  /// It is empty if the pointer leads into no argument.
  Reach (*reach)(const void* pointer);
  /// How many would share a loop that started now.
  int (*threads)();
  /// It has one reference. It is null if there is no memory.
  Buffer* (*allocate)(long bytes);
  /// Once it has no reference.
  void (*release)(Buffer* buffer);
  void (*run_on_cpu)(const CpuLoop* loop);
  /// Ends the call if it has been asked to stop.
  void (*check_stop)();
  /// Returns the reduced numbers, if there are any.
  const Cell* (*run_on_gpu)(const gpu::Loop* loop);
  /// Returns where the host can reach `address`, which may be GPU memory.
  void* (*locate)(void* address, long size, Use use);
};

/// Calls a function's entry, with the services at hand.
struct Caller {
  void (*call)(const Caller* self, const Slot* arguments, void* result);
};

// The symbols that a compiled function exports.
using Entry = void (*)(const Slot* arguments, void* result);
inline constexpr char entry_symbol[] = "jitrun_entry";
inline constexpr char initializer_symbol[] = "jitrun_initialize";  // If any global needs it.
inline constexpr char services_symbol[] = "jitrun_services";
inline constexpr char bad_index_symbol[] = "jitrun_bad_index";  // A BadIndex, with boundscheck.
inline constexpr char pointer_symbol[] = "jitrun_pointer";  // With the function's own parameters.
inline constexpr char caller_symbol[] = "jitrun_caller";  // A Caller*, if that needs the services.
inline constexpr char fault_symbol[] = "jitrun_fault";

}  // namespace jitrun::abi
