// jitrun-nvrtc LIBRARY: compiles with that NVRTC, for whoever holds the socket on standard input.
//
// Nothing can interrupt NVRTC while it parses, and bad source can keep it there for ever. A process
// of its own can simply end, and give back all that it took.
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>
#include <cstdio>
#include <future>

#include "targets/cuda/nvrtc/library.h"

namespace jitrun::cuda::nvrtc {
namespace {

constexpr int client = STDIN_FILENO;
constexpr int idle_milliseconds = 60'000;
constexpr std::chrono::milliseconds watch_interval{20};
constexpr std::size_t stack_bytes = 256 << 20;

// CUB, libcu++, cooperative groups and mma.h together take 300 MiB to parse.
constexpr long most_mebibytes_parsing = 1024;
constexpr long most_mebibytes = 8192;
// What earlier compiles have left behind must not count against a later one.
constexpr long retiring_mebibytes = 400;

long peak_mebibytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

bool client_stirs(int milliseconds) {
  pollfd wanted{.fd = client, .events = POLLIN, .revents = 0};
  return ::poll(&wanted, 1, milliseconds) > 0;
}

[[noreturn]] void give_up(bool parsing) {
  Answer answer{.outcome = Outcome::over_limit};
  answer.log =
      parsing ? "NVRTC took over " + std::to_string(most_mebibytes_parsing) +
                    " MiB to parse the source, the limit. Look for templates or macros "
                    "that branch without end"
              : "NVRTC took over " + std::to_string(most_mebibytes) + " MiB of memory, the limit";
  send(client, answer);
  ::_exit(0);
}

Answer compile_within_limits(const Order& order) {
  std::atomic<bool> parsing = false;
  std::future<Answer> answer =
      std::async(std::launch::async, [&] { return compile(order, parsing); });
  while (answer.wait_for(watch_interval) != std::future_status::ready) {
    if (client_stirs(0)) ::_exit(0);  // It sends nothing during a compile, so it has gone.
    const long taken = peak_mebibytes();
    if (taken > most_mebibytes_parsing && parsing) give_up(true);
    if (taken > most_mebibytes) give_up(false);
  }
  return answer.get();
}

void prepare_process() {
  const rlimit no_core_file{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_file);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  ::pthread_setattr_default_np(&attributes);
  ::pthread_attr_destroy(&attributes);
  // The next compile needs the same memory again, and page faults are much of a small one's time.
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

void serve(const char* library) {
  prepare_process();
  Greeting greeting = open_library(library);
  if (!send(client, greeting) || !greeting.problem.empty()) return;
  Order order;
  while (client_stirs(idle_milliseconds) && receive(client, order)) {
    Answer answer = compile_within_limits(order);
    if (!send(client, answer) || peak_mebibytes() > retiring_mebibytes) return;
  }
}

}  // namespace
}  // namespace jitrun::cuda::nvrtc

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("This program is a part of jitrun, which starts it when it needs NVRTC.\n", stderr);
    return 2;
  }
  // Carrying on in a grandchild leaves the host no child to wait for. It is also out of the reach
  // of the terminal's signals, and holds no folder.
  if (::fork() > 0) ::_exit(0);
  ::setsid();
  if (::chdir("/") == 0) jitrun::cuda::nvrtc::serve(argv[1]);
  ::_exit(0);
}
