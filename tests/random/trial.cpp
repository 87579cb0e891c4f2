#include "tests/random/trial.h"

#include <jitrun/jitrun.hpp>

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cctype>
#include <cstring>

#include "tests/random/operands.h"

namespace jitrun::test {
namespace {

using Kind = Verdict::Kind;

constexpr int seconds_allowed = 60;

// Kept up to date as the trial goes, so that it says where a crash happened.
struct Progress {
  Kind kind;
  bool is_widened;
  char detail[2000];

  void note(Kind now, std::string_view text) {
    kind = now;
    detail[text.copy(detail, sizeof detail - 1)] = '\0';
  }
};

std::string describe(const LaunchConfig& shape) {
  return fmt::format("{}x{} by {}x{}x{}", shape.grid.x, shape.grid.y, shape.block.x, shape.block.y,
                     shape.block.z);
}

bool names_lanes(std::string_view listing) {
  const std::size_t at = listing.find(" lanes");
  return at != std::string::npos && std::isdigit(listing[at - 1]) != 0;
}

void compare(const Program& program, const Trial& trial, Progress& progress) try {
  const std::string source = program.source();
  const std::vector<Operand> operands = program.used_operands();
  const auto run = [&](const Function& function, const LaunchConfig& shape) {
    Operands values(operands, program.seed, shape);
    program.is_kernel ? function.launch(shape, values.args()) : function.call(values.args());
    return values;
  };

  progress.note(Kind::invalid, "in the reference");
  const Function reference = jit(source, {{"opt", 0}, {"fma", false}, {"cache", false}});
  std::vector<Operands> expected;
  expected.reserve(program.shapes.size());
  for (const LaunchConfig& shape : program.shapes) expected.push_back(run(reference, shape));

  progress.note(Kind::crashes, "in the compiler");
  const Function subject =
      jit(source, {{"target", trial.target}, {"fma", false}, {"cache", false}});
  const std::vector<Arg>& args = expected.back().args();
  subject.compile(args);
  if (trial.asks_for_lanes)
    progress.is_widened = names_lanes(subject.inspect(Listing::loops, args));
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const std::string where = "for the shape " + describe(program.shapes[k]);
    progress.note(Kind::crashes, where);
    const std::string difference = run(subject, program.shapes[k]).difference_from(expected[k]);
    if (!difference.empty())
      return progress.note(Kind::differs, fmt::format("{}, {}", where, difference));
  }
  progress.note(Kind::agrees, "");
} catch (const Error& error) {
  progress.note(progress.kind == Kind::invalid ? Kind::invalid : Kind::throws, error.what());
}

// Returns how the child ended, if it did not end well.
std::string in_child(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    ::alarm(seconds_allowed);
    work();
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return fmt::format("{} ", ::strsignal(WTERMSIG(status)));
  return status != 0 ? fmt::format("exit status {} ", WEXITSTATUS(status)) : "";
}

}  // namespace

Verdict judge(const Program& program, const Trial& trial) {
  static auto* const progress = static_cast<Progress*>(
      ::mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  *progress = {.kind = Kind::invalid};
  const auto work = [&] { compare(program, trial, *progress); };
  std::string ending;
  if (trial.target == Target::cuda) {
    work();  // A child would have to start CUDA anew.
  } else {
    ending = in_child(work);
  }
  return {progress->kind, ending + progress->detail, progress->is_widened};
}

}  // namespace jitrun::test
