// `jitrun bench`.
#include <algorithm>

#include "cli/bench/table.h"
#include "cli/bench/worker.h"
#include "cli/json.h"
#include "cli/results.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

// Some variants are bound to fail, so what counts is whether a target had any success.
void judge(const Comparison& comparison, const Group& group, const std::string& target) {
  if (group.fastest({target})) return;
  const Measurement* telling = nullptr;
  for (std::size_t k = 0; k < group.cases.size(); ++k) {
    const Measurement& found = group.measurements[k];
    if (group.cases[k].line.target != target) continue;
    if (telling == nullptr || (found.ran() && !telling->ran())) telling = &found;
  }
  if (telling == nullptr) return;
  if (telling->ran()) {
    if (group.cases[0].line.expects.empty()) return;
    throw Failure(telling->status, fmt::format("no result on {} is as expected.", target));
  }
  // A target that was not asked for need not suit this machine, source or option.
  const bool is_excused = !comparison.plan.targets_were_named && group.baseline() &&
                          telling->status != Status::kernel_failed;
  if (!is_excused) throw Failure(telling->status, telling->note.text());
}

}  // namespace

void bench(const CommandLine& line, const BenchLine& extra) {
  refuse_saving_over(line.values, line, "each row reads anew");
  const Plan plan = make_plan(line, extra);
  const std::vector<Measurement> measurements = measure_all(plan);
  const Comparison comparison(plan, measurements);
  if (!comparison.entry.empty()) print(line.json ? as_json(comparison) : as_text(comparison));
  for (const Group& group : comparison.groups) {
    for (const std::string& target : plan.targets) judge(comparison, group, target);
  }
}

}  // namespace jitrun::cli
