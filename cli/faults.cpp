#include "cli/faults.h"

#include <unistd.h>
#include <atomic>
#include <cinttypes>
#include <cstdio>

#include "cli/data/guarded.h"
#include "cli/status.h"

namespace jitrun::cli {
namespace {

constexpr const char* advice = "With -o boundscheck=true, a bad index is reported with its line.";

std::atomic<const FaultWatch*> watching;
std::atomic_flag reporting;
char own_report[1024];
std::span<char> report = own_report;

void install(void (*handler)(int, siginfo_t*, void*)) {
  static char spare_stack[64 << 10];  // The fault may be that the usual one is full.
  const stack_t stack{.ss_sp = spare_stack, .ss_flags = 0, .ss_size = sizeof spare_stack};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    ::sigaction(number, &action, nullptr);
  }
}

bool was_write(const void* context) {
  constexpr int write_bit = 2;  // Of the processor's page-fault code.
  return (static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & write_bit) != 0;
}

const char* cause_of(int number) {
  if (number == SIGFPE) return "an arithmetic fault";
  if (number == SIGABRT) return "a call of abort";
  if (number == SIGILL) return "a trap or an illegal instruction";
  return "a bad memory access, far from its arrays, or a full stack";
}

}  // namespace

FaultWatch::FaultWatch(const std::string& entry, const std::vector<Named>& arrays)
    : entry_(entry), arrays_(arrays) {
  for (const Named& named : arrays) types_.push_back(describe(named.array));
  install(on_fault);
  watching = this;
}

FaultWatch::~FaultWatch() { watching = nullptr; }

void FaultWatch::report_to(std::span<char> text) { report = text; }

bool FaultWatch::describe_access(const char* verb, const std::byte* address,
                                 std::span<char> text) const {
  for (std::size_t k = 0; k < arrays_.size(); ++k) {
    const auto& [name, array] = arrays_[k];
    if (!is_beside(array, address)) continue;
    const std::int64_t offset = address - bytes_of(array).data();
    const std::int64_t size = array.view().type().size;
    std::snprintf(text.data(), text.size(),
                  "%s: the kernel %s %s of array '%s', which is %s, at element %" PRId64 ". %s",
                  entry_.c_str(), verb, offset < 0 ? "before the start" : "past the end",
                  name.c_str(), types_[k].c_str(), (offset < 0 ? offset - size + 1 : offset) / size,
                  advice);
    return true;
  }
  return false;
}

void FaultWatch::check_margins() const {
  for (const Named& named : arrays_) {
    const std::byte* damage = find_damaged_margin(named.array);
    char text[sizeof own_report];
    if (damage != nullptr && describe_access("wrote", damage, text)) throw KernelError(text);
  }
}

void FaultWatch::on_fault(int number, siginfo_t* details, void* context) {
  const FaultWatch* watch = watching;
  if (watch == nullptr) {
    std::signal(number, SIG_DFL);
    std::raise(number);
    return;
  }
  while (reporting.test_and_set()) ::pause();  // Of the threads that fault, the first speaks.
  if (number != SIGSEGV ||
      !watch->describe_access(was_write(context) ? "wrote" : "read",
                              static_cast<const std::byte*>(details->si_addr), report)) {
    std::snprintf(report.data(), report.size(), "%s: the kernel crashed with %s. %s",
                  watch->entry_.c_str(), cause_of(number), advice);
  }
  if (report.data() == own_report) {
    for (const std::string_view part :
         std::initializer_list<const char*>{"jitrun: ", own_report, "\n"}) {
      [[maybe_unused]] const auto ignored = ::write(STDERR_FILENO, part.data(), part.size());
    }
  }
  ::_exit(static_cast<int>(Status::kernel_failed));
}

}  // namespace jitrun::cli
