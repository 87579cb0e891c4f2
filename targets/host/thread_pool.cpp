// There is no queue and no lock. Each worker has one word of state, which moves so:
//
//   idle -> claimed -> offered     a caller wins the worker, then hands it a task
//   offered -> running -> done     the worker takes the task
//   offered or done -> idle        the caller withdraws the offer, or has seen the task end
//
// So simultaneous callers share whichever workers are free, and none waits for a sleeper to wake.
#include "targets/host/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#include <atomic>
#include <csignal>
#include <span>

#include "runtime/support/stopwatch.h"
#include "targets/host/arch/arch.h"

namespace jitrun::host {
namespace {

// An int, so that waiting on it is a plain futex.
enum State : int { unborn, idle, claimed, offered, running, done };

// Loops tend to follow one another closely, and waking a sleeper takes tens of microseconds.
constexpr double spin_nanoseconds = 200'000;
constexpr std::size_t stack_bytes = 16 << 20;

struct alignas(128) Worker {
  std::atomic<State> state = unborn;
  const std::function<void(int)>* task = nullptr;
  int number = 0;

  bool move(State from, State to) { return state.compare_exchange_strong(from, to); }
  void announce(State next) {
    state = next;
    state.notify_all();
  }

  void wait_for(State wanted) const {
    const Stopwatch waiting;
    for (unsigned spins = 1;; ++spins) {
      const State seen = state.load(std::memory_order_acquire);
      if (seen == wanted) return;
      if (spins % 128 != 0) {
        pause();
      } else if (waiting.nanoseconds() < spin_nanoseconds) {
        ::sched_yield();  // There may be more threads than cores.
      } else {
        state.wait(seen);
        return wait_for(wanted);
      }
    }
  }
};

constinit Worker workers[most_threads - 1];

void* work(void* argument) {
  Worker& self = *static_cast<Worker*>(argument);
  // Somewhere for the host's crash handler to run, if a kernel fills this thread's stack.
  char spare[64 << 10];
  const stack_t signal_stack{.ss_sp = spare, .ss_flags = 0, .ss_size = sizeof spare};
  ::sigaltstack(&signal_stack, nullptr);
  for (;;) {
    self.wait_for(offered);
    if (!self.move(offered, running)) continue;
    (*self.task)(self.number);
    self.announce(done);
  }
}

void forget_workers() {
  for (Worker& worker : workers) {
    if (worker.state != unborn) worker.state = unborn;
  }
}

bool start(Worker& worker) {
  [[maybe_unused]] static const int registered = ::pthread_atfork(nullptr, nullptr, forget_workers);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  // The process's cores, not those that the calling thread happens to be pinned to.
  cpu_set_t cores;
  if (::sched_getaffinity(::getpid(), sizeof cores, &cores) == 0) {
    ::pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
  }
  // The host's signals are for its own threads, but its crash handlers should still run.
  sigset_t blocked;
  ::sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) ::sigdelset(&blocked, fault);
  ::pthread_attr_setsigmask_np(&attributes, &blocked);

  pthread_t thread{};
  const bool started = ::pthread_create(&thread, &attributes, work, &worker) == 0;
  ::pthread_attr_destroy(&attributes);
  if (started) ::pthread_setname_np(thread, "jitrun");
  return started;
}

bool claim(Worker& worker) {
  if (worker.move(idle, claimed)) return true;
  if (!worker.move(unborn, claimed)) return false;
  if (start(worker)) return true;
  worker.state = unborn;
  return false;
}

}  // namespace

void run_on_threads(int threads, const std::function<void(int)>& task) {
  Worker* hired[most_threads];
  int count = 0;
  for (Worker& worker : workers) {
    // Workers beyond those asked for are used if they exist, but not started.
    const bool is_extra = &worker - workers >= threads - 1;
    if (count == threads - 1 || (is_extra && worker.state == unborn)) break;
    if (!claim(worker)) continue;
    hired[count++] = &worker;
    worker.task = &task;
    worker.number = count;
    worker.announce(offered);
  }
  task(0);
  for (Worker* worker : std::span(hired, count)) {
    if (worker->move(offered, idle)) continue;
    worker->wait_for(done);
    worker->state = idle;
  }
}

}  // namespace jitrun::host
