#include "runtime/support/fork_guard.h"

#include <pthread.h>

namespace jitrun {
namespace {

// A waiting fork() goes ahead of new guards, or a busy process could never fork.
constexpr pthread_rwlock_t open_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
constinit pthread_rwlock_t gate = open_gate;
constinit thread_local int depth = 0;

// A thread that forks from our log callback is within a guard, and cannot wait for itself.
void before_fork() {
  if (depth == 0) ::pthread_rwlock_wrlock(&gate);
}

void in_parent() {
  if (depth == 0) ::pthread_rwlock_unlock(&gate);
}

void in_child() {
  ::pthread_rwlock_unlock(&gate);
  gate = open_gate;  // Waiting threads left their marks, and are gone.
  if (depth != 0) ::pthread_rwlock_rdlock(&gate);
}

[[maybe_unused]] const int registered = ::pthread_atfork(before_fork, in_parent, in_child);

}  // namespace

ForkGuard::ForkGuard() {
  if (depth++ == 0) ::pthread_rwlock_rdlock(&gate);
}

ForkGuard::~ForkGuard() {
  if (--depth == 0) ::pthread_rwlock_unlock(&gate);
}

}  // namespace jitrun
