#include "runtime/dispatch/background.h"

#include <pthread.h>
#include <condition_variable>
#include <deque>
#include <thread>

#include "runtime/support/fork_guard.h"
#include "runtime/support/text.h"
#include "runtime/support/threads.h"

namespace jitrun {
namespace {

// Whichever of run() and cancel() comes first keeps the promise.
class Job {
 public:
  Job(std::string entry, std::function<Cache()> compile, const std::stop_token& stop)
      : entry_(std::move(entry)),
        compile_(std::move(compile)),
        on_stop_(stop, [this] { cancel("a stop request"); }) {}

  std::future<Cache> future() { return promise_.get_future(); }

  void run() {
    if (is_claimed_.test_and_set()) return;
    try {
      promise_.set_value(std::exchange(compile_, nullptr)());
    } catch (...) {
      promise_.set_exception(std::current_exception());
    }
  }

  void cancel(std::string_view cause) {
    if (is_claimed_.test_and_set()) return;
    promise_.set_exception(std::make_exception_ptr(
        Cancelled(fmt::format("{}: {} came before the compile had started.", entry_, cause))));
  }

 private:
  std::string entry_;
  std::function<Cache()> compile_;
  std::promise<Cache> promise_;
  std::atomic_flag is_claimed_;
  std::stop_callback<std::function<void()>> on_stop_;
};

constinit thread_local bool is_worker = false;

// A worker lives only while there is work.
class Queue {
 public:
  static Queue& get() {
    static Queue& queue = []() -> Queue& {
      std::atexit([] { get().close(); });
      ::pthread_atfork(nullptr, nullptr, [] { get().restart_in_child(); });
      return *new Queue;
    }();
    return queue;
  }

  void add(std::unique_ptr<Job> job) {
    // The rest of the cores are left to the program.
    static const unsigned most_workers =
        std::clamp(std::thread::hardware_concurrency() / 2, 2U, 8U);
    const std::scoped_lock lock(mutex_);
    if (is_closed_) return job->cancel("the process's exit");
    constexpr std::size_t stack_bytes = 8 << 20;
    const auto main = [](void*) -> void* { return get().work(), nullptr; };
    if (workers_ < most_workers && start_detached("jitrun-compile", stack_bytes, main, nullptr))
      ++workers_;
    if (workers_ == 0) throw TargetError("cannot start a thread to compile on.");
    jobs_.push_back(std::move(job));
  }

 private:
  void work() {
    is_worker = true;
    for (;;) {
      const ForkGuard guard;  // So a child has no job that is half done.
      std::unique_lock lock(mutex_);
      if (jobs_.empty()) {
        if (--workers_ == 0) idle_.notify_all();
        return;
      }
      const std::unique_ptr<Job> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job->run();
    }
  }

  void cancel_all(std::string_view cause) {
    for (const std::unique_ptr<Job>& job : jobs_) job->cancel(cause);
  }

  void close() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    cancel_all("the process's exit");
    // A log callback may be what exits, and the other workers may be waiting to log.
    idle_.wait(lock, [this] { return workers_ == 0 || is_worker; });
  }

  void restart_in_child() {
    workers_ = 0;
    cancel_all("a fork");
  }

  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<std::unique_ptr<Job>> jobs_;
  unsigned workers_ = 0;
  bool is_closed_ = false;
};

}  // namespace

std::future<Cache> in_background(const std::string& entry, std::function<Cache()> compile,
                                 const std::stop_token& stop) {
  const ForkGuard guard;
  auto job = std::make_unique<Job>(entry, std::move(compile), stop);
  std::future<Cache> future = job->future();
  Queue::get().add(std::move(job));
  return future;
}

}  // namespace jitrun
