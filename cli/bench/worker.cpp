#include "cli/bench/worker.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <csignal>

#include "cli/bench/measure.h"
#include "cli/diverted_output.h"
#include "cli/faults.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

template <class T>
std::shared_ptr<T[]> shared_with_children(std::size_t count) {
  const std::size_t bytes = count * sizeof(T);
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) refuse("cannot make room for the measurements: {}", last_error());
  std::uninitialized_value_construct_n(static_cast<T*>(memory), count);
  return {static_cast<T*>(memory), [bytes](T* start) { ::munmap(start, bytes); }};
}

// `current` is left at the case that ended the work, or past the last.
[[noreturn]] void work(const Plan& plan, std::span<Measurement> measurements,
                       std::size_t& current) {
  // The parent answers Ctrl-C, and its end is ours.
  std::signal(SIGINT, SIG_IGN);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  // A kernel that prints would do so on every run.
  const DivertedOutput discarded(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  Meter meter(plan, measurements);
  for (; current < measurements.size(); ++current) {
    FaultWatch::report_to(measurements[current].note.letters);
    meter.measure(current);
    if (measurements[current].status == Status::kernel_failed) break;
  }
  ::_exit(0);
}

}  // namespace

std::vector<Measurement> measure_all(const Plan& plan) {
  const auto memory = shared_with_children<Measurement>(plan.cases.size());
  const auto position = shared_with_children<std::size_t>(1);
  const std::span measurements(memory.get(), plan.cases.size());
  std::signal(SIGCHLD, SIG_DFL);  // Ignoring it, which is inherited, would hide how a child ended.
  for (std::size_t& current = position[0]; current < measurements.size(); ++current) {
    const pid_t child = ::fork();
    if (child < 0) refuse("cannot start a process to measure in: {}", last_error());
    if (child == 0) work(plan, measurements, current);
    int ending = 0;
    ::waitpid(child, &ending, 0);
    if (current == measurements.size() || !measurements[current].note.text().empty()) continue;
    measurements[current].note.assign(
        WIFSIGNALED(ending)
            ? fmt::format("the process was ended by a signal: {}", ::strsignal(WTERMSIG(ending)))
            : fmt::format("the process exited with status {}", WEXITSTATUS(ending)));
  }
  erase_progress();
  return {measurements.begin(), measurements.end()};
}

}  // namespace jitrun::cli
