#include "cli/bench/findings.h"

#include <algorithm>
#include <cmath>

namespace jitrun::cli {
namespace {

using Copies = Group::Copies;

std::string on_agreement(const Comparison& comparison) {
  const auto ran = std::ranges::count_if(comparison.measurements, &Measurement::ran);
  const auto wrong = ran - std::ranges::count_if(comparison.measurements, &Measurement::is_right);
  if (!comparison.plan.cases[0].line.expects.empty()) {
    return wrong == 0 ? "Every result is as expected."
                      : fmt::format("{} of {} results are not as expected.", wrong, ran);
  }
  if (wrong == 0) return ran > std::ssize(comparison.groups) ? "The results agree." : "";
  return fmt::format(
      "The results do not agree: {} of {} differ from the first, which is taken to be right. "
      "--expect gives the right result, and --rtol the tolerance.",
      wrong, ran);
}

std::string on_ties(const Group& group, const Measurement& best) {
  Words tied;
  for (std::size_t k = 0; k < group.cases.size(); ++k) {
    const Measurement& other = group.measurements[k];
    if (&other != &best && other.is_right() &&
        other.call_ms * (1 - other.spread) <= best.call_ms * (1 + best.spread)) {
      tied.push_back(group.cases[k].label());
    }
  }
  return tied.empty() ? "" : fmt::format(" As fast, within the spread: {}.", join(tied, "; "));
}

std::string on_fastest(const Group& group) {
  const auto best = group.fastest();
  if (!best || std::ranges::count_if(group.measurements, &Measurement::ran) < 2) return {};
  const Measurement& found = group.measurements[*best];
  const bool all_right = std::ranges::all_of(
      group.measurements, [](const Measurement& m) { return m.is_right() || !m.ran(); });
  const char* among = all_right                             ? ""
                      : group.cases[0].line.expects.empty() ? " that agrees with the first"
                                                            : " that is right";
  const std::string text = fmt::format("Fastest{}: {}, at {} ms", among, group.cases[*best].label(),
                                       rounded(found.call_ms));
  if (best == group.baseline()) return text + "." + on_ties(group, found);
  return fmt::format("{}, {:.1f} times as fast as {}.{}", text, group.speedup(found),
                     group.cases[*group.baseline()].label(), on_ties(group, found));
}

// Where there are variants, each of the other targets has a best one too.
Words on_each_target(const Group& group, const Words& targets) {
  Words found;
  for (const std::string& target : targets) {
    const auto best = group.fastest({target});
    if (!best || best == group.fastest() || group.cases[*best].variant.empty()) continue;
    found.push_back(fmt::format("Fastest on {}: {}, at {} ms.", target, group.cases[*best].variant,
                                rounded(group.measurements[*best].call_ms)));
  }
  return found;
}

std::string on_copies(const Group& group) {
  const auto on_gpu = group.fastest({"cuda"});
  const auto on_cpu = group.fastest({"cpu", "parallel"});
  if (!on_gpu || !on_cpu) return {};
  const Measurement& gpu = group.measurements[*on_gpu];
  const Measurement& cpu = group.measurements[*on_cpu];
  const std::string rival =
      fmt::format("{} ms on {}", rounded(cpu.call_ms), group.cases[*on_cpu].line.target);
  if (gpu.call_ms <= cpu.call_ms) return {};
  if (gpu.run_ms >= cpu.call_ms) {
    return fmt::format("The GPU is the slower choice even without its copies: {} ms, against {}.",
                       rounded(gpu.run_ms), rival);
  }
  return fmt::format(
      "Copies make the GPU the slower choice: the kernel takes {} ms there, against {}, but "
      "moving {} MB takes {} ms. It would pay only with arrays that stay on the GPU.",
      rounded(gpu.run_ms), rival, rounded(static_cast<double>(gpu.bytes_moved) / 1e6),
      rounded(gpu.transfer_ms));
}

// Such as "cpu for N=10 to 1000; parallel for N=10000".
std::string winners(const Comparison& comparison, Copies copies) {
  Words stretches;
  std::string last;
  std::int64_t from = 0;
  for (const Group& group : comparison.groups) {
    const auto best = group.fastest({}, copies);
    const std::string label = best ? group.cases[*best].label() : "none";
    const std::int64_t size = *group.cases[0].size;
    if (label != last) {
      stretches.emplace_back();
      last = label;
      from = size;
    }
    stretches.back() = fmt::format("{} for {}={}{}", label, comparison.plan.swept, from,
                                   size == from ? "" : fmt::format(" to {}", size));
  }
  return join(stretches, "; ");
}

Words on_sweep(const Comparison& comparison) {
  Words found{fmt::format("Fastest: {}.", winners(comparison, Copies::counted))};
  Words lost;
  for (const Group& group : comparison.groups) {
    const auto is_on_gpu = [&](Copies copies) {
      const auto best = group.fastest({}, copies);
      return best && group.cases[*best].line.target == "cuda";
    };
    if (is_on_gpu(Copies::ignored) && !is_on_gpu(Copies::counted)) {
      lost.push_back(std::to_string(*group.cases[0].size));
    }
  }
  if (lost.empty()) return found;
  found.push_back(fmt::format("Copies make the GPU the slower choice for {}={}.",
                              comparison.plan.swept, join(lost)));
  found.push_back(
      fmt::format("With arrays that stay on the GPU: {}.", winners(comparison, Copies::ignored)));
  return found;
}

}  // namespace

std::optional<std::size_t> Group::baseline() const {
  const auto first = std::ranges::find_if(measurements, &Measurement::ran);
  if (first == measurements.end()) return std::nullopt;
  return first - measurements.begin();
}

double Group::speedup(const Measurement& measurement) const {
  return measurements[*baseline()].call_ms / measurement.call_ms;
}

std::optional<std::size_t> Group::fastest(const Words& targets, Copies copies) const {
  const auto time = copies == Copies::counted ? &Measurement::call_ms : &Measurement::run_ms;
  std::optional<std::size_t> best;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    if (!measurements[k].is_right()) continue;
    if (!targets.empty() && !contains(targets, cases[k].line.target)) continue;
    if (!best || measurements[k].*time < measurements[*best].*time) best = k;
  }
  return best;
}

Comparison::Comparison(const Plan& plan, std::span<const Measurement> measurements)
    : plan(plan), measurements(measurements) {
  for (std::size_t start = 0; start < plan.cases.size(); start += plan.cases_per_size) {
    groups.push_back({std::span(plan.cases).subspan(start, plan.cases_per_size),
                      measurements.subspan(start, plan.cases_per_size)});
  }
  const auto first = std::ranges::find_if(measurements, &Measurement::ran);
  if (first != measurements.end()) entry = first->entry.text();
}

bool Comparison::all_agree() const {
  return std::ranges::count(measurements, Status::unexpected_result, &Measurement::status) == 0;
}

Words Comparison::findings() const {
  Words found{on_agreement(*this)};
  const auto add = [&](const Words& more) { found.insert(found.end(), more.begin(), more.end()); };
  if (groups.size() == 1) {
    add({on_fastest(groups[0])});
    add(on_each_target(groups[0], plan.targets));
    add({on_copies(groups[0])});
  } else if (plan.cases_per_size > 1) {
    add(on_sweep(*this));
  }
  std::erase(found, "");
  return found;
}

std::string rounded(double value) {
  if (value == 0) return "0";
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(value)));
  return fmt::format("{:.{}f}", value, std::clamp(decimals, 0, 5));
}

}  // namespace jitrun::cli
