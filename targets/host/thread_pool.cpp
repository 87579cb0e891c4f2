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
#include <atomic>
#include <span>

#include "runtime/support/stopwatch.h"
#include "runtime/support/threads.h"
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

bool claim(Worker& worker) {
  if (worker.move(idle, claimed)) return true;
  if (!worker.move(unborn, claimed)) return false;
  [[maybe_unused]] static const int registered = ::pthread_atfork(nullptr, nullptr, forget_workers);
  if (start_detached("jitrun", stack_bytes, work, &worker)) return true;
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
