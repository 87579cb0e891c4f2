#include "runtime/choice/chooser.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <sstream>

#include "runtime/support/fork_guard.h"
#include "runtime/support/text.h"

namespace jitrun::choice {
namespace {

// The first calls on a target also start its threads and touch its memory.
int calls_in_a_trial(double nanoseconds) { return nanoseconds < 300'000 ? 6 : 3; }
// A rival is tried if it would win, were it this much faster than expected.
constexpr double optimism = 1.7;
// Timing a call costs about a hundredth of this.
constexpr double ns_between_timings = 200'000;
constexpr int most_untimed_calls = 2047;
constexpr double ns_of_bad_luck = 100'000;

// Four classes to each doubling.
int size_class(const Load& load) {
  const int bits = std::bit_width(load.size());
  return bits < 3 ? 0 : (4 * (bits - 1)) + static_cast<int>((load.size() >> (bits - 3)) & 3);
}
int count_class(const Load& load) { return std::bit_width(load.count) / 2; }

double size_of(const Load& load) { return static_cast<double>(load.size()); }

std::string show_time(double nanoseconds) {
  constexpr const char* units[] = {"ns", "us", "ms", "s"};
  const double step = std::pow(10, std::floor(std::log10(nanoseconds)) - 1);
  double number = std::round(nanoseconds / step) * step;
  std::size_t unit = 0;
  for (; number >= 1000 && unit + 1 < std::size(units); ++unit) number /= 1000;
  return fmt::format("{:g} {}", number, units[unit]);
}

// A result may outlive its function. With times of two digits, there are only so many of these.
const char* lasting(std::string text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return texts.insert(std::move(text)).first->c_str();
}

}  // namespace

Chooser::SizeClass* Chooser::find(const Load& load) const {
  SizeClass* size = by_size_[size_class(load)].load(std::memory_order_acquire);
  while (size != nullptr && size->count_class != count_class(load)) size = size->next;
  return size;
}

Chooser::SizeClass& Chooser::add(const Load& load) {
  if (SizeClass* known = find(load)) return *known;
  SizeClass& size = classes_.emplace_back();
  size.load = load;
  size.count_class = count_class(load);
  size.next = by_size_[size_class(load)];
  decide(size);
  by_size_[size_class(load)].store(&size, std::memory_order_release);
  return size;
}

Choice Chooser::choose(const Load& load) {
  SizeClass* size = find(load);
  if (size == nullptr) [[unlikely]] {
    const ForkGuard guard;
    const std::scoped_lock lock(mutex_);
    size = &add(load);
  }
  // Threads that race here only time a call more or less.
  constexpr auto relaxed = std::memory_order_relaxed;
  const int untimed = size->untimed_calls.load(relaxed);
  if (untimed > 0) size->untimed_calls.store(untimed - 1, relaxed);
  return {size->target.load(relaxed), size->reason.load(std::memory_order_acquire), untimed <= 0};
}

bool Chooser::learn(const Load& load, Target target, double nanoseconds) {
  const ForkGuard guard;
  const std::scoped_lock lock(mutex_);
  SizeClass& size = add(load);
  size.load = load;
  Timing& timing = size.timings[target];
  const bool is_trial = timing.pace == 0 || timing.owed > 0;
  timing.owed = timing.pace == 0 ? calls_in_a_trial(nanoseconds) - 1 : std::max(timing.owed - 1, 0);
  // Noise only adds, so a fast call counts at once and slow ones count little by little.
  const double pace = std::max(nanoseconds, 1.0) / size_of(load);
  timing.pace = timing.pace == 0 ? pace : std::min(pace, timing.pace * (is_trial ? 1 : 1.03));

  const auto calls = static_cast<unsigned long>(++size.timed_calls);
  const bool is_time_to_retry =
      calls >= 16 && std::has_single_bit(calls) && std::countr_zero(calls) % 2 == 0;
  for (Timing& rival : size.timings) {
    if (is_time_to_retry && &rival != &timing && rival.pace != 0 &&
        rival.pace < (3 * timing.pace) + (ns_of_bad_luck / size_of(load)))
      rival.owed = calls_in_a_trial(nanoseconds);
  }
  const Target before = size.target;
  decide(size);
  const bool has_rivals = std::ranges::count(size.timings, 0, &Timing::pace) < 2;
  return (is_trial || size.target != before) && (has_rivals || nanoseconds > ns_between_timings);
}

// Of those where `target` was timed.
const Chooser::SizeClass* Chooser::nearest(Target target, const Load& load) const {
  const auto distance = [&](const SizeClass& other) {
    return std::abs(size_class(other.load) - size_class(load)) +
           std::abs(other.count_class - count_class(load));
  };
  const SizeClass* best = nullptr;
  for (const SizeClass& other : classes_) {
    if (other.timings[target].pace != 0 && (best == nullptr || distance(other) < distance(*best)))
      best = &other;
  }
  return best;
}

// The model gives the shape of each target's curve, and the nearest measurement its height.
double Chooser::expected_time(Target target, const SizeClass& size) const {
  const Load& load = size.load;
  const auto time_in = [](const SizeClass& where, Target on) {
    return where.timings[on].pace * size_of(where.load);
  };
  if (size.timings[target].pace != 0) return time_in(size, target);

  const auto serial_time = [&](const Load& other) {
    for (const Target on : {Target::cpu, Target::parallel}) {
      if (size.timings[on].pace != 0)
        return model_.serial_time(on, time_in(size, on)) * size_of(other) / size_of(load);
    }
    for (const Target on : {Target::cpu, Target::parallel}) {
      const SizeClass* near = nearest(on, load);
      if (near == nullptr || time_in(*near, on) < 1000)
        continue;  // That is mostly the call itself.
      return model_.serial_time(on, time_in(*near, on)) * size_of(other) / size_of(near->load);
    }
    return model_.serial_time(other);
  };
  const auto modelled = [&](const Load& other) {
    return model_.time(target, other, serial_time(other));
  };
  const SizeClass* near = nearest(target, load);
  constexpr int far = 12;
  if (near == nullptr || std::abs(size_class(near->load) - size_class(load)) > far)
    return modelled(load);
  return modelled(load) * time_in(*near, target) / modelled(near->load);
}

void Chooser::decide(SizeClass& size) {
  std::vector<Target> targets;
  std::ranges::copy_if(all_targets, std::back_inserter(targets),
                       [&](Target target) { return exclusions_[target].why.empty(); });
  const auto is_timed = [&](Target target) { return size.timings[target].pace != 0; };
  // The present choice gives way only to one that is clearly faster.
  const auto time = [&](Target target) {
    return expected_time(target, size) * (is_timed(target) && target == size.target ? 0.97 : 1);
  };
  std::ranges::sort(targets, {}, time);

  const auto timed = std::ranges::find_if(targets, is_timed);
  const Target best = timed != targets.end() ? *timed : targets.front();
  const auto deserves_call = [&](Target target) {
    // A call that is long, and far slower than the best, is no accident.
    const bool is_hopeless = time(target) > (5 * time(best)) + 1e8;
    return size.timings[target].owed > 0 && !is_hopeless;
  };
  auto trial = std::ranges::find_if(targets, deserves_call);
  if (trial == targets.end()) {
    trial = std::ranges::find_if(targets, [&](Target target) {
      return !is_timed(target) && time(target) < optimism * time(best);
    });
  }
  const bool is_settled = trial == targets.end();
  const Target chosen = is_settled ? best : *trial;
  if (!is_settled || chosen != size.target || !size.is_settled)
    size.reason = lasting(explain(size, chosen, chosen != best));
  size.is_settled = is_settled;
  size.target = chosen;
  size.untimed_calls =
      is_settled
          ? static_cast<int>(std::min<double>(ns_between_timings / time(best), most_untimed_calls))
          : 0;
}

std::string Chooser::explain(const SizeClass& size, Target chosen, bool is_trial) const {
  const auto figure = [&](Target target) {
    if (!exclusions_[target].why.empty())
      return fmt::format("{} is out, because {}", name(target), exclusions_[target].why);
    return fmt::format("{} {} {}", name(target),
                       size.timings[target].pace != 0 ? "took" : "should take",
                       show_time(expected_time(target, size)));
  };
  std::vector<std::string> figures{figure(chosen)};
  for (const Target target : all_targets) {
    if (target != chosen) figures.push_back(figure(target));
  }
  return fmt::format("{} at this size: {}",
                     is_trial ? "it may be fastest" : "it is expected to be fastest",
                     join(figures, "; "));
}

bool Chooser::rule_out(Target target, std::string why, bool is_lasting) {
  const ForkGuard guard;
  const std::scoped_lock lock(mutex_);
  const auto is_left = [&](Target other) {
    return other != target && exclusions_[other].why.empty();
  };
  if (std::ranges::none_of(all_targets, is_left)) return false;
  exclusions_[target] = {std::move(why), is_lasting};
  for (SizeClass& size : classes_) {
    size.is_settled = false;
    decide(size);
  }
  return true;
}

std::string Chooser::save() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const Target target : all_targets)
    text += (exclusions_[target].is_lasting ? exclusions_[target].why : "") + "\n";
  for (const SizeClass& size : classes_) {
    const Load& load = size.load;
    text += fmt::format("{} {} {} {} {}", load.bytes, load.elements, load.rank, load.count,
                        size.timed_calls);
    for (const auto& [pace, owed] : size.timings) text += fmt::format(" {} {}", pace, owed);
    text += "\n";
  }
  return text;
}

void Chooser::restore(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  std::istringstream in{std::string(text)};
  in.imbue(std::locale::classic());
  for (Exclusion& exclusion : exclusions_) {
    std::getline(in, exclusion.why);
    exclusion.is_lasting = true;
  }
  for (Load load; in >> load.bytes >> load.elements >> load.rank >> load.count;) {
    SizeClass& size = add(load);
    in >> size.timed_calls;
    for (auto& [pace, owed] : size.timings) in >> pace >> owed;
  }
  for (SizeClass& size : classes_) decide(size);
}

}  // namespace jitrun::choice
