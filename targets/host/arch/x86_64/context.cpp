// Switches between stacks, for fibers.
#include "targets/host/arch/arch.h"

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

namespace jitrun::host {
namespace {

// What jitrun_suspend leaves at a Context.
struct SavedRegisters {
  void *r15, *r14, *r13;
  void (*r12)(void*);
  void *rbx, *rbp;
  void (*resume_at)();
};

}  // namespace

Context make_context(std::byte* top, void (*main)(void*), void* argument) {
  auto* saved = reinterpret_cast<SavedRegisters*>(top) - 1;
  saved->r12 = main;
  saved->rbx = argument;
  saved->rbp = nullptr;
  saved->resume_at = jitrun_fiber_start;
  return saved;
}

}  // namespace jitrun::host
