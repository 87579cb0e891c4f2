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

// The switch ends with a jump. A `ret` would be predicted to go back to the barrier that this
// thread has just reached, while the next thread is still at the one before, and would miss every
// time.
asm(R"(
  .macro jitrun_save register
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
  .endm
  .macro jitrun_restore register
    pop \register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
  .endm

  .pushsection .text
  .p2align 6
  .globl jitrun_suspend
  .hidden jitrun_suspend
  .type jitrun_suspend, @function
jitrun_suspend:
  .cfi_startproc
  .irp register, %rbp, %rbx, %r12, %r13, %r14, %r15
    jitrun_save \register
  .endr
  mov %r8, %rax
  mov %rsp, %r8
  sub $8, %rsp
  .cfi_adjust_cfa_offset 8
  call *%rax
  mov %rax, %rsp
  .cfi_adjust_cfa_offset -8
  mov %edx, %eax
  .irp register, %r15, %r14, %r13, %r12, %rbx, %rbp
    jitrun_restore \register
  .endr
  pop %rcx
  .cfi_adjust_cfa_offset -8
  .cfi_register %rip, %rcx
  jmp *%rcx
  .cfi_endproc
  .size jitrun_suspend, . - jitrun_suspend

  .globl jitrun_fiber_start
  .hidden jitrun_fiber_start
  .type jitrun_fiber_start, @function
jitrun_fiber_start:
  .cfi_startproc
  .cfi_undefined %rip
  mov %rbx, %rdi
  call *%r12
  ud2
  .cfi_endproc
  .size jitrun_fiber_start, . - jitrun_fiber_start
  .popsection
)");

extern "C" void jitrun_fiber_start();

namespace jitrun::cpu {
namespace {

// What jitrun_suspend leaves at a Context.
struct SavedRegisters {
  void *r15, *r14, *r13;
  void (*r12)(void*);
  void *rbx, *rbp;
  void (*resume_at)();
};

constexpr std::size_t page = 4096;
constexpr std::size_t guard_bytes = 16 * page;
// Room for the largest frame that compiles, and for printf or an exception beneath it. An odd
// number of pages, so that the stacks' tops spread over the sets of the TLB.
constexpr std::size_t stack_bytes = guard_bytes + limits::stack_frame_bytes + (33 * page);

constexpr int install_guard = 102;  // MADV_GUARD_INSTALL, from Linux 6.13.
// Before that, each guard splits the mapping, and a process has about 65,000 for all its needs.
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
  auto* saved = reinterpret_cast<SavedRegisters*>(top(stack)) - 1;
  saved->r12 = main;
  saved->rbx = argument;
  saved->rbp = nullptr;
  saved->resume_at = jitrun_fiber_start;
  return saved;
}

}  // namespace jitrun::cpu
