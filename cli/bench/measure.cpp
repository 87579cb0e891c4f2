#include "cli/bench/measure.h"

#include <algorithm>

#include "cli/data/compare.h"
#include "cli/results.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

// How much of a case's timing is done: all at 1.
double share_done(std::size_t runs, double elapsed_ms, std::optional<std::int64_t> repeat) {
  const auto done = static_cast<double>(runs);
  if (repeat) return done / static_cast<double>(*repeat);
  // Enough for a steady median, unless the kernel is slow or very quick.
  return std::max(
      {std::min(done / 5, elapsed_ms / 300), std::min(done / 2, elapsed_ms / 3000), done / 1000});
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - static_cast<double>(below));
}

void show_case(const Plan& plan, std::size_t index, double share) {
  const Case& current = plan.cases[index];
  show_progress((static_cast<double>(index) + share) / static_cast<double>(plan.cases.size()),
                current.size ? fmt::format("{}={}, {}", plan.swept, *current.size, current.label())
                             : current.label());
}

void time_runs(Call& call, const Plan& plan, std::size_t index, Measurement& found) {
  std::vector<double> transfer, run, calls;
  const auto start = std::chrono::steady_clock::now();
  double shown_ms = 0;
  for (double done = 0; done < 1;) {
    const Outcome outcome = call.run();
    transfer.push_back(outcome.report.transfer_ms);
    run.push_back(outcome.run_ms);
    calls.push_back(transfer.back() + run.back());
    const double elapsed_ms = milliseconds_since(start);
    done = share_done(calls.size(), elapsed_ms, plan.repeat);
    if (elapsed_ms - shown_ms < 100) continue;
    show_case(plan, index, std::min(done, 1.0));
    shown_ms = elapsed_ms;
  }
  found.runs = static_cast<int>(calls.size());
  found.transfer_ms = quantile(transfer, 0.5);
  found.run_ms = quantile(run, 0.5);
  found.call_ms = quantile(calls, 0.5);
  found.least_ms = quantile(calls, 0);
  found.most_ms = quantile(calls, 1);
  found.spread = (quantile(calls, 0.75) - quantile(calls, 0.25)) / (2 * found.call_ms);
}

}  // namespace

// A copy of all that one case wrote or returned, for the others of its size to be compared with.
class Meter::Reference {
 public:
  Reference(std::size_t index, const CommandLine& line, const Call& call, const Outcome& outcome)
      : index(index) {
    for (const std::vector<Named>* list : {&outcome.returned, &outcome.arrays}) {
      for (const auto& [name, array] : *list) {
        if (call.is_input(array)) continue;
        const Array copy = Array::empty(array.dtype(), array.shape());
        copy.copy_from(array);
        // Both sides are rounded, and targets add in different orders. Where terms cancel, the
        // error goes with their size and not with that of the result.
        const double relative = line.rtol.value_or(10 * usual_error(array.dtype()));
        results_.push_back(
            {{name, copy}, {relative, line.atol.value_or(relative * mean_magnitude(copy))}});
      }
    }
  }

  Words differences(const Outcome& outcome) const {
    Words found;
    for (const auto& [kept, tolerance] : results_) {
      const Named* other = outcome.try_find(kept.name);
      if (other == nullptr) continue;  // A -D value may leave a variable out.
      if (const auto text = difference(*other, kept.array, tolerance)) found.push_back(*text + ".");
    }
    return found;
  }

  const std::size_t index;

 private:
  std::vector<std::pair<Named, Tolerance>> results_;
};

Meter::Meter(const Plan& plan, std::span<Measurement> measurements)
    : plan_(plan), measurements_(measurements) {}

Meter::~Meter() = default;

void Meter::measure(std::size_t index) {
  show_case(plan_, index, 0);
  try {
    try_to_measure(index);
  } catch (const std::exception& error) {
    measurements_[index].status = status_of(error);
    measurements_[index].note.assign(error.what());
  }
}

// It is that of the first case of this size that ran. If that was in another process, it runs
// again.
const Meter::Reference* Meter::reference_for(std::size_t index) {
  std::size_t first = index - (index % plan_.cases_per_size);
  while (first < index && !measurements_[first].ran()) ++first;
  if (first == index) {
    reference_.reset();
  } else if (!reference_ || reference_->index != first) {
    const CommandLine& line = plan_.cases[first].line;
    Call call(line);
    call.make_repeatable();
    const Outcome outcome = call.run();
    reference_ = std::make_unique<Reference>(first, line, call, outcome);
  }
  return reference_.get();
}

void Meter::try_to_measure(std::size_t index) {
  const CommandLine& line = plan_.cases[index].line;
  Measurement& found = measurements_[index];
  const Reference* reference = line.expects.empty() ? reference_for(index) : nullptr;
  Call call(line);
  Saves saves(line, call);
  const Expectations expectations(line, call);
  call.make_repeatable();

  // The first run is for its result, and to warm up.
  const Outcome outcome = call.run();
  const Words faults =
      reference != nullptr ? reference->differences(outcome) : expectations.failures(outcome);
  if (line.expects.empty() && reference == nullptr) {
    reference_ = std::make_unique<Reference>(index, line, call, outcome);
  }
  const auto earlier = measurements_.first(index).last(index % plan_.cases_per_size);
  if (faults.empty() && std::ranges::none_of(earlier, &Measurement::is_right)) saves.write(outcome);

  time_runs(call, plan_, index, found);
  found.entry.assign(outcome.entry);
  found.device.assign(outcome.report.device);
  found.cache = outcome.report.cache;
  found.compile_ms = outcome.compile_ms;
  found.bytes_moved = outcome.report.bytes_moved;
  found.note.assign(join(faults, "\n"));
  found.status = faults.empty() ? Status::success : Status::unexpected_result;
}

}  // namespace jitrun::cli
