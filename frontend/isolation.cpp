#include "frontend/isolation.h"

#include <jitrun/error.hpp>

#include <clang/Basic/Stack.h>
#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>
#include <cfenv>
#include <csetjmp>
#include <csignal>

#include "runtime/support/limits.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

// Later phases recurse over what the parser built, with larger frames and with no checks, so the
// checked depth is a small part of the stack. Only the pages that are touched cost memory.
constexpr std::size_t stack_bytes = std::size_t{1} << 30;
constexpr std::size_t checked_depth = 16 << 20;

struct Job {
  const std::function<void()>& work;
  std::jmp_buf exit{};
  std::exception_ptr thrown{};
  std::optional<std::string> abandoned{};
  std::uintptr_t stack_base = 0;
  unsigned checks = 0;
  Stopwatch stopwatch{};
};

thread_local Job* current = nullptr;

std::uintptr_t stack_position() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

[[gnu::noinline]] void run_job(Job& job) {
  job.stack_base = stack_position();
  try {
    job.work();
  } catch (...) {
    job.thrown = std::current_exception();
  }
}

void* thread_main(void* argument) {
  current = static_cast<Job*>(argument);
  std::fesetenv(FE_DFL_ENV);  // Constants must fold alike whatever mode the host is in.
  // Clang moves to a new, small stack when it is nearly 8 MiB above the bottom that it noted.
  // Starting beyond that keeps it on this one.
  clang::noteBottomOfStack();
  const void* skipped = __builtin_alloca(clang::DesiredStackSize + (1 << 20));
  asm volatile("" : : "r"(skipped) : "memory");
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): LLVM's frames cannot pass an exception on
  if (setjmp(current->exit) == 0) run_job(*current);
  return nullptr;
}

void on_fatal_error(void*, const char* reason, bool) {
  abandon(fmt::format("the compiler gave up: {}", reason));
}

void on_bad_alloc(void*, const char*, bool) { abandon("the compiler ran out of memory"); }

pthread_t start_thread(Job& job) {
  // The host's signals are for its own threads.
  sigset_t all, before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  pthread_t thread{};
  int error = EAGAIN;
  for (std::size_t size = stack_bytes; error != 0 && size >= 4 * checked_depth; size /= 2) {
    ::pthread_attr_setstacksize(&attributes, size);
    error = ::pthread_create(&thread, &attributes, thread_main, &job);
  }
  ::pthread_attr_destroy(&attributes);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) {
    raise<TargetError>("cannot start a thread to compile on: {}",
                       std::generic_category().message(error));
  }
  return thread;
}

}  // namespace

void run_isolated(const Diagnostic& anchor, const std::function<void()>& work) {
  // These handlers belong to our own copy of LLVM.
  [[maybe_unused]] static const bool installed = [] {
    llvm::install_fatal_error_handler(on_fatal_error);
    llvm::install_bad_alloc_error_handler(on_bad_alloc);
    return true;
  }();
  Job job{work};
  ::pthread_join(start_thread(job), nullptr);
  if (job.abandoned) {
    Diagnostic error = anchor;
    error.message = *std::move(job.abandoned);
    throw Rejection(std::move(error));
  }
  if (job.thrown) std::rethrow_exception(job.thrown);
}

void abandon(std::string reason) {
  current->abandoned = std::move(reason);
  std::longjmp(current->exit, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
}

void check_limits() {
  Job& job = *current;
  if (job.stack_base - stack_position() > checked_depth) abandon("the source nests too deeply");
  if (++job.checks % 64 != 0) return;
  if (auto reason = overdue()) abandon(*std::move(reason));
}

std::optional<std::string> overdue() {
  if (current == nullptr || current->stopwatch.milliseconds() < limits::compile_seconds * 1000)
    return std::nullopt;
  return fmt::format("compiling took over {} seconds, the limit", limits::compile_seconds);
}

}  // namespace jitrun::frontend
