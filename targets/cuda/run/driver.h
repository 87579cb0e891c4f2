// The CUDA driver, opened at run time. Its few types are declared here, so that jitrun builds
// without the toolkit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

struct CUstream_st;

namespace jitrun::cuda {

using Context = struct ContextTag*;
using ModuleHandle = struct ModuleTag*;
using KernelHandle = struct KernelTag*;
using EventHandle = struct EventTag*;
using PoolHandle = struct PoolTag*;
using GraphHandle = struct GraphTag*;
using NodeHandle = struct NodeTag*;
using ExecutableHandle = struct ExecutableTag*;
using UserObjectHandle = struct UserObjectTag*;
using StreamHandle = CUstream_st*;

enum class Status : int {
  success = 0,
  out_of_memory = 2,
  stub_library = 34,
  no_device = 100,
  no_binary_for_gpu = 209,
};

enum class DeviceAttribute : int {
  max_block_x = 2,  // y and z follow.
  max_grid_x = 5,   // y and z follow.
  multiprocessors = 16,
  capability_major = 75,
  capability_minor = 76,
  max_shared_bytes = 97,
  has_pools = 115,
};
enum class KernelAttribute : int {
  max_threads = 0,
  static_shared_bytes = 1,
  registers = 4,
  max_dynamic_shared_bytes = 8
};
enum class PointerAttribute : int { memory_type = 2, is_managed = 8, device = 9 };
enum class MemoryType : int { unknown = 0, host = 1, device = 2 };
enum class PoolAttribute : int { reuse_by_waiting = 3, release_threshold = 4 };

inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_without_timing = 2;
inline constexpr unsigned host_memory_portable = 1;
inline constexpr unsigned user_object_without_sync = 1, user_object_move = 1;
inline constexpr int relaxed_capture = 2;

struct PoolProperties {
  int allocation_type = 1;  // Resident.
  int handle_types = 0;
  int location_type = 1;  // A device.
  int device = 0;
  void* reserved[9] = {};
};

struct KernelNode {
  KernelHandle kernel = nullptr;
  std::array<unsigned, 3> grid{}, block{};
  unsigned shared_bytes = 0;
  void** parameters = nullptr;
  void** extra = nullptr;
};

struct Edge {
  unsigned char from_port, to_port, type, reserved[5];
};
/// The later kernel may start once the earlier one says so, and waits for the rest of it by itself.
inline constexpr Edge programmatic_edge{.from_port = 1, .type = 1};

// Each function, with the CUDA version whose signature this is: later ones change some.
#define JITRUN_DRIVER_FUNCTIONS(F)                                                             \
  F(cuInit, 2000, unsigned)                                                                    \
  F(cuGetErrorName, 6000, Status, const char**)                                                \
  F(cuGetErrorString, 6000, Status, const char**)                                              \
  F(cuDeviceGetCount, 2000, int*)                                                              \
  F(cuDeviceGetName, 2000, char*, int, int)                                                    \
  F(cuDeviceTotalMem, 3020, std::size_t*, int)                                                 \
  F(cuDeviceGetAttribute, 2000, int*, DeviceAttribute, int)                                    \
  F(cuDevicePrimaryCtxRetain, 7000, Context*, int)                                             \
  F(cuCtxGetCurrent, 4000, Context*)                                                           \
  F(cuCtxPushCurrent, 4000, Context)                                                           \
  F(cuCtxPopCurrent, 4000, Context*)                                                           \
  F(cuCtxSynchronize, 2000, void)                                                              \
  F(cuModuleLoadData, 2000, ModuleHandle*, const void*)                                        \
  F(cuModuleUnload, 2000, ModuleHandle)                                                        \
  F(cuModuleGetFunction, 2000, KernelHandle*, ModuleHandle, const char*)                       \
  F(cuModuleGetGlobal, 3020, void**, std::size_t*, ModuleHandle, const char*)                  \
  F(cuFuncGetAttribute, 2020, int*, KernelAttribute, KernelHandle)                             \
  F(cuFuncSetAttribute, 9000, KernelHandle, KernelAttribute, int)                              \
  F(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050, int*, KernelHandle, int, std::size_t)   \
  F(cuOccupancyMaxPotentialBlockSize, 6050, int*, int*, KernelHandle, void*, std::size_t, int) \
  F(cuLaunchKernel, 4000, KernelHandle, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, StreamHandle, void**, void**)                                          \
  F(cuLaunchCooperativeKernel, 9000, KernelHandle, unsigned, unsigned, unsigned, unsigned,     \
    unsigned, unsigned, unsigned, StreamHandle, void**)                                        \
  F(cuGraphCreate, 10000, GraphHandle*, unsigned)                                              \
  F(cuGraphDestroy, 10000, GraphHandle)                                                        \
  F(cuGraphAddKernelNode, 10000, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t,     \
    const KernelNode*)                                                                         \
  F(cuGraphInstantiateWithFlags, 11040, ExecutableHandle*, GraphHandle, unsigned long long)    \
  F(cuGraphExecKernelNodeSetParams, 10010, ExecutableHandle, NodeHandle, const KernelNode*)    \
  F(cuGraphLaunch, 10000, ExecutableHandle, StreamHandle)                                      \
  F(cuGraphExecDestroy, 10000, ExecutableHandle)                                               \
  F(cuGraphRetainUserObject, 11030, GraphHandle, UserObjectHandle, unsigned, unsigned)         \
  F(cuUserObjectCreate, 11030, UserObjectHandle*, void*, void (*)(void*), unsigned, unsigned)  \
  F(cuMemAlloc, 3020, void**, std::size_t)                                                     \
  F(cuMemFree, 3020, void*)                                                                    \
  F(cuMemGetInfo, 3020, std::size_t*, std::size_t*)                                            \
  F(cuMemHostAlloc, 2020, void**, std::size_t, unsigned)                                       \
  F(cuMemFreeHost, 2000, void*)                                                                \
  F(cuMemcpyAsync, 4000, void*, const void*, std::size_t, StreamHandle)                        \
  F(cuMemsetD8Async, 3020, void*, unsigned char, std::size_t, StreamHandle)                    \
  F(cuPointerGetAttributes, 7000, unsigned, const PointerAttribute*, void**, const void*)      \
  F(cuStreamCreate, 2000, StreamHandle*, unsigned)                                             \
  F(cuStreamDestroy, 4000, StreamHandle)                                                       \
  F(cuStreamSynchronize, 2000, StreamHandle)                                                   \
  F(cuStreamIsCapturing, 10000, StreamHandle, int*)                                            \
  F(cuStreamGetCaptureInfo, 11030, StreamHandle, int*, std::uint64_t*, GraphHandle*,           \
    const NodeHandle**, std::size_t*)                                                          \
  F(cuThreadExchangeStreamCaptureMode, 10010, int*)                                            \
  F(cuStreamWaitEvent, 3020, StreamHandle, EventHandle, unsigned)                              \
  F(cuEventCreate, 2000, EventHandle*, unsigned)                                               \
  F(cuEventDestroy, 4000, EventHandle)                                                         \
  F(cuEventRecord, 2000, EventHandle, StreamHandle)                                            \
  F(cuEventSynchronize, 2000, EventHandle)                                                     \
  F(cuEventElapsedTime, 2000, float*, EventHandle, EventHandle)

// A driver may do without these.
#define JITRUN_POOL_FUNCTIONS(F)                                                   \
  F(cuMemPoolCreate, 11020, PoolHandle*, const PoolProperties*)                    \
  F(cuMemPoolSetAttribute, 11020, PoolHandle, PoolAttribute, void*)                \
  F(cuMemPoolTrimTo, 11020, PoolHandle, std::size_t)                               \
  F(cuMemAllocFromPoolAsync, 11020, void**, std::size_t, PoolHandle, StreamHandle) \
  F(cuMemFreeAsync, 11020, void*, StreamHandle)

struct Driver {
#define JITRUN_DECLARE(name, version, ...) Status (*name)(__VA_ARGS__) = nullptr;
  JITRUN_DRIVER_FUNCTIONS(JITRUN_DECLARE)
  JITRUN_POOL_FUNCTIONS(JITRUN_DECLARE)
#undef JITRUN_DECLARE
  bool has_pools = true;
  /// Null before CUDA 12.3.
  Status (*cuGraphAddDependencies)(GraphHandle, const NodeHandle* from, const NodeHandle* to,
                                   const Edge*, std::size_t) = nullptr;

  int version = 0;  ///< 1000 * major + 10 * minor.
  int device_count = 0;

  /// "CUDA_ERROR_OUT_OF_MEMORY (out of memory)".
  std::string describe(Status status) const;
};

/// Opens and initialises the driver on first use. Throws TargetError if there is no driver, it is
/// too old, it sees no GPU, or this process was forked from one that had used it.
const Driver& driver();
bool is_forked_child() noexcept;

}  // namespace jitrun::cuda
