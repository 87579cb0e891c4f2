#include "cli/interrupts.h"

#include <unistd.h>
#include <atomic>
#include <csignal>
#include <string_view>

#include "cli/status.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

// A list that only grows, so that a handler on any thread may walk it.
struct Leftover {
  std::string path;
  const Leftover* next;
};
std::atomic<const Leftover*> leftovers;

// A signal mask would not do: another thread would take the signal.
std::atomic<bool> deferring;
std::atomic<int> deferred;

void on_interrupt(int number) {
  deferred = number;
  if (deferring) return;
  for (const Leftover* file = leftovers; file != nullptr; file = file->next) {
    ::unlink(file->path.c_str());
  }
  if (number != SIGINT) {
    std::signal(number, SIG_DFL);
    std::raise(number);
    return;
  }
  erase_progress();
  constexpr std::string_view message = "jitrun: interrupted\n";
  [[maybe_unused]] const auto ignored = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(static_cast<int>(Status::interrupted));
}

}  // namespace

void handle_interrupts() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
  std::signal(SIGXFSZ, SIG_IGN);  // A file over the size limit is then an ordinary failed write.
}

void remove_on_interrupt(const std::string& path) { leftovers = new Leftover{path, leftovers}; }

Uninterrupted::Uninterrupted() { deferring = true; }

Uninterrupted::~Uninterrupted() {
  deferring = false;
  if (deferred != 0) on_interrupt(deferred);
}

}  // namespace jitrun::cli
