// Starting the library's own threads.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#include <csignal>

namespace jitrun {

/// Runs `work(argument)` on a new, detached thread. Returns false if there is none to be had.
inline bool start_detached(const char* name, std::size_t stack_bytes, void* (*work)(void*),
                           void* argument) {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  // The process's cores, not those that the calling thread happens to be pinned to.
  cpu_set_t cores;
  if (::sched_getaffinity(::getpid(), sizeof cores, &cores) == 0)
    ::pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
  // The host's signals are for its own threads, but its crash handlers should still run.
  sigset_t blocked;
  ::sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) ::sigdelset(&blocked, fault);
  ::pthread_attr_setsigmask_np(&attributes, &blocked);

  pthread_t thread{};
  const bool started = ::pthread_create(&thread, &attributes, work, argument) == 0;
  ::pthread_attr_destroy(&attributes);
  if (!started) return false;
  ::pthread_setname_np(thread, name);
  ::pthread_detach(thread);
  return true;
}

}  // namespace jitrun
