// The wording of what racecheck finds.
#include "runtime/support/text.h"
#include "targets/cpu/run/checks/checked_call.h"
#include "targets/cpu/run/checks/race_detector.h"

namespace jitrun::cpu {
namespace {

unsigned line_of(Record record) { return record & abi::line_bits; }

std::string place(const abi::SourceLine& line) {
  return fmt::format("{}:{}", line.file, line.line);
}

std::string kind_of(Record record, bool writes) {
  return fmt::format("{}{}", (record & abi::strong) != 0 ? "atomic or volatile " : "",
                     writes ? "write" : "read");
}

}  // namespace

std::string RaceDetector::describe(std::uintptr_t address) const {
  const std::optional<std::string> name = call_.name_element(address);
  if (!is_shared(address)) return name.value_or("memory");
  return name ? *name + " in shared memory" : "shared memory";
}

std::string RaceDetector::who(Timestamp moment) const {
  const Iteration iteration = iterations_.at(moment);
  if (job_ == nullptr) return "iteration " + iteration.text();
  return fmt::format("block {}, thread {}", index_text(iteration.index[0], job_->geometry.grid),
                     index_text(thread_of(moment), job_->geometry.block));
}

void RaceDetector::report(unsigned line, const std::string& message) const {
  host::throw_kernel_error(host::CallScope::current().entry.name, message.c_str(),
                           call_.line(line).file, call_.line(line).line);
}

void RaceDetector::report_race(Touch now, bool writes, Record earlier, bool wrote) const {
  report(line_of(now.record),
         fmt::format("data race on {}: nothing orders this {}, in {}, with the {} at {}, in {}",
                     describe(now.address), kind_of(now.record, writes),
                     who(now.record >> access_bits), kind_of(earlier, wrote),
                     place(call_.line(line_of(earlier))), who(earlier >> access_bits)));
}

void RaceDetector::report_barrier(int absent, std::optional<unsigned> other_line) const {
  const Arrival first = first_arrival_.value_or(Arrival{});
  report(first.line,
         fmt::format("only part of the block reaches this barrier: {} does, but thread {} {}",
                     who(order_.now(first.thread)), index_text(absent, job_->geometry.block),
                     other_line ? "is at another, at " + place(call_.line(*other_line))
                                : "skips it and runs to the end"));
}

void RaceDetector::report_unwritten() const {
  if (!unwritten_) return;
  report(line_of(unwritten_->record),
         fmt::format("{} is read by {}, but nothing has written it", describe(unwritten_->address),
                     who(unwritten_->record >> access_bits)));
}

}  // namespace jitrun::cpu
