#include "targets/cuda/compile/nvrtc_process.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <map>
#include <mutex>

#include "frontend/isolation.h"
#include "runtime/support/text.h"
#include "targets/cuda/compile/subprocess.h"
#include "targets/cuda/run/toolkit.h"

namespace jitrun::cuda {
namespace {

// Found while the plug-in loads, before the working folder can change.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::string& program = *new std::string(
    library_of(reinterpret_cast<const void*>(&ask_nvrtc)).parent_path() / "jitrun-nvrtc");

// Dropping one ends the process, whatever it is doing.
class Process {
 public:
  explicit Process(const Request& request) {
    int ends[2] = {};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      raise<TargetError>("jitrun cannot make a socket to reach NVRTC by: {}", last_error());
    socket_ = Descriptor(ends[0]);
    {
      const Descriptor far_end(ends[1]);
      run_program({program, request.machine.nvrtc_path}, far_end,
                  Descriptor(::open("/dev/null", O_WRONLY | O_CLOEXEC)));
    }
    if (!receive(request, greeting)) greeting.problem = program + " ended while loading it";
    if (!greeting.problem.empty()) refuse_nvrtc(greeting.problem);
  }

  /// Returns nothing if the process has ended.
  std::optional<nvrtc::Answer> ask(const Request& request, nvrtc::Order order) const {
    nvrtc::Answer answer;
    if (!nvrtc::send(socket_.get(), order) || !receive(request, answer)) return std::nullopt;
    if (answer.outcome == nvrtc::Outcome::over_limit) reject(request, answer.log);
    return answer;
  }

  nvrtc::Greeting greeting;

 private:
  template <class Message>
  bool receive(const Request& request, Message& message) const {
    constexpr int milliseconds = 100;
    pollfd wanted{.fd = socket_.get(), .events = POLLIN, .revents = 0};
    while (::poll(&wanted, 1, milliseconds) <= 0) {
      if (auto reason = frontend::overdue()) reject(request, *std::move(reason));
    }
    return nvrtc::receive(socket_.get(), message);
  }

  Descriptor socket_;
};

class IdleProcesses {
 public:
  static IdleProcesses& all() {
    static IdleProcesses& instance = *new IdleProcesses;
    return instance;
  }

  /// The one used last, so that those left over from a busy spell retire.
  std::optional<Process> take(const std::string& library) {
    const std::scoped_lock lock(mutex_);
    const auto [first, last] = by_library_.equal_range(library);
    if (first == last) return std::nullopt;
    return std::move(by_library_.extract(std::prev(last)).mapped());
  }
  void keep(const std::string& library, Process process) {
    const std::scoped_lock lock(mutex_);
    by_library_.emplace(library, std::move(process));
  }

 private:
  // A forked child must not talk over its parent. fork() waits for compiles, so all are idle.
  IdleProcesses() {
    ::pthread_atfork(nullptr, nullptr, [] { all().by_library_.clear(); });
  }

  std::mutex mutex_;
  std::multimap<std::string, Process> by_library_;
};

}  // namespace

nvrtc::Greeting greet_nvrtc(const Request& request) {
  std::optional<Process> process = IdleProcesses::all().take(request.machine.nvrtc_path);
  if (!process) process.emplace(request);
  nvrtc::Greeting greeting = process->greeting;
  IdleProcesses::all().keep(request.machine.nvrtc_path, *std::move(process));
  return greeting;
}

nvrtc::Answer ask_nvrtc(const Request& request,
                        const std::function<nvrtc::Order(const nvrtc::Greeting&)>& write) {
  const std::string& library = request.machine.nvrtc_path;
  std::optional<Process> process = IdleProcesses::all().take(library);
  std::optional<nvrtc::Answer> answer;
  if (process) answer = process->ask(request, write(process->greeting));
  if (!answer) {  // An idle one may have retired.
    process.emplace(request);
    answer = process->ask(request, write(process->greeting));
  }
  if (!answer) reject(request, "NVRTC crashed, or was killed, while it compiled this source");
  IdleProcesses::all().keep(library, *std::move(process));
  return *std::move(answer);
}

}  // namespace jitrun::cuda
