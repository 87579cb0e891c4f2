#include "tests/random/trial.h"

#include <jitrun/jitrun.hpp>

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <cctype>
#include <cstring>

#include "tests/random/grid.h"
#include "tests/random/operands.h"
#include "tests/random/reference.h"

namespace jitrun::test {
namespace {

using Kind = Verdict::Kind;

constexpr int seconds_allowed = 60;

// A child keeps this up to date as a trial goes, so that it says where a crash happened.
struct Progress {
  bool has_started;
  Kind kind;
  bool is_widened, has_parallel_loop;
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

bool says_serial(std::string_view message) {
  return message.find("no parallel loop") != std::string::npos;
}

bool is_refusal(std::string_view message) {
  return says_serial(message) || message.find("cannot use thread_local") != std::string::npos ||
         message.find("a loop on the GPU cannot use") != std::string::npos;
}

void compare(const Program& program, const Reference& reference, const Trial& trial,
             Progress& progress) try {
  if (reference.entry == nullptr) return progress.note(Kind::invalid, reference.error);
  const std::vector<Operand> operands = program.used_operands();

  progress.note(Kind::crashes, "in the compiler");
  Options options{{"target", program.target}, {"fma", program.is_exact}, {"cache", false}};
  if (trial.only_compiles) options.push_back({"arch", "sm_90"});
  const Function subject = jit(program.source(), options);
  const Operands example(operands, program.seed, {2, 2});
  subject.compile(example.args());
  progress.has_parallel_loop = std::ranges::none_of(subject.warnings(), says_serial);
  if (trial.asks_for_lanes)
    progress.is_widened = names_lanes(subject.inspect(Listing::loops, example.args()));
  if (trial.only_compiles) return progress.note(Kind::agrees, "");

  for (const LaunchConfig& shape : program.shapes) {
    const std::string where = "for the shape " + describe(shape);
    const Operands expected(operands, program.seed, shape), got(operands, program.seed, shape);
    progress.note(Kind::invalid, "in the reference, " + where);
    program.is_kernel ? run_grid(reference.entry, expected.shim_args(), shape)
                      : reference.entry(expected.shim_args(), nullptr);
    progress.note(Kind::crashes, where);
    program.is_kernel ? subject.launch(shape, got.args()) : subject.call(got.args());
    const std::string difference = got.difference_from(expected, program.is_exact);
    if (!difference.empty())
      return progress.note(Kind::differs, fmt::format("{}, {}", where, difference));
  }
  progress.note(Kind::agrees, "");
} catch (const CompileError& error) {
  const bool is_refused = program.target == Target::cuda && is_refusal(error.what());
  progress.note(is_refused ? Kind::refused : Kind::throws, error.what());
} catch (const std::exception& error) {
  progress.note(progress.kind == Kind::invalid ? Kind::invalid : Kind::throws, error.what());
}

// Returns how the child ended, if it did not end well.
std::string in_child(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    work();
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return fmt::format("{} ", ::strsignal(WTERMSIG(status)));
  return status != 0 ? fmt::format("exit status {} ", WEXITSTATUS(status)) : "";
}

// Zeroed objects that a child can write and its parent read.
std::shared_ptr<Progress[]> shared_with_children(std::size_t count) {
  const std::size_t size = count * sizeof(Progress);
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<Progress*>(pages), [size](Progress* start) { ::munmap(start, size); }};
}

}  // namespace

std::vector<Verdict> judge(std::span<const Program> programs, const Trial& trial) {
  const std::vector<Reference> references = build_references(programs);
  const std::shared_ptr<Progress[]> progress = shared_with_children(programs.size());
  std::vector<Verdict> verdicts;
  while (verdicts.size() < programs.size()) {
    // A child stops at its first failure, which may have spoilt its memory or its CUDA context.
    const std::string ending = in_child([&] {
      for (std::size_t k = verdicts.size(); k < programs.size(); ++k) {
        ::alarm(seconds_allowed);
        progress[k] = {.has_started = true, .kind = Kind::invalid};
        compare(programs[k], references[k], trial, progress[k]);
        if (progress[k].kind > Kind::refused) break;
      }
    });
    do {
      const Progress& last = progress[verdicts.size()];
      verdicts.push_back({last.kind, last.detail, last.is_widened, last.has_parallel_loop});
    } while (verdicts.size() < programs.size() && progress[verdicts.size()].has_started);
    if (Verdict& last = verdicts.back(); !ending.empty()) {
      if (last.kind != Kind::invalid) last.kind = Kind::crashes;
      last.detail.insert(0, ending);
    }
  }
  return verdicts;
}

}  // namespace jitrun::test
