#include "targets/cpu/run/fiber.h"

#include <jitrun/error.hpp>

#include <sys/mman.h>
#include <atomic>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

#include "runtime/support/limits.h"
#include "runtime/support/posix.h"
#include "runtime/support/text.h"

namespace jitrun::cpu {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t guard_bytes = 16 * page;
// Room for the largest frame that compiles, and for printf or an exception beneath it. An odd
// number of pages, so that the stacks' tops spread over the sets of the TLB.
constexpr std::size_t stack_bytes = guard_bytes + limits::stack_frame_bytes + (33 * page);

constexpr int install_guard = 102;  // MADV_GUARD_INSTALL, from Linux 6.13.
// Older kernels need mprotect, which splits the mapping at each guard. A process may have only
// about 65,000 mappings, so guards may take this many of them.
constinit std::atomic<int> spare_mappings = 16'384;

}  // namespace

void FiberStacks::reserve(int count) {
  if (count <= count_) return;
  release();
  void* memory = ::mmap(nullptr, count * stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) {
    raise<TargetError>("cannot reserve {} MiB of address space for the stacks of {} threads: {}",
                       count * stack_bytes >> 20, count, last_error());
  }
  ::madvise(memory, count * stack_bytes, MADV_NOHUGEPAGE);
  memory_ = static_cast<std::byte*>(memory);
  count_ = count;
  for (int stack = 0; stack < count; ++stack) {
    std::byte* guard = memory_ + (stack * stack_bytes);
    if (::madvise(guard, guard_bytes, install_guard) == 0) continue;
    mappings_ += 2;
    if (spare_mappings.fetch_sub(2) <= 0) break;
    ::mprotect(guard, guard_bytes, PROT_NONE);
  }
}

void FiberStacks::release() {
  if (memory_ != nullptr) ::munmap(memory_, count_ * stack_bytes);
  spare_mappings += mappings_;
  memory_ = nullptr;
  count_ = mappings_ = 0;
}

// Tops at one offset in their pages would all compete for the same few sets of the cache.
std::byte* FiberStacks::top(int stack) const {
  constexpr std::size_t colour_step = std::size_t{5} * 64;
  return memory_ + ((stack + 1) * stack_bytes) - (stack * colour_step % page);
}

Context FiberStacks::start(int stack, void (*main)(void*), void* argument) const {
  // The last user's frames were abandoned, not returned from.
  ASAN_UNPOISON_MEMORY_REGION(top(stack) - (16 * page), 16 * page);
  return host::make_context(top(stack), main, argument);
}

}  // namespace jitrun::cpu
