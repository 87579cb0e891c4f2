// Times target="auto" beside each fixed target.
#include <jitrun/jitrun.hpp>

#include <algorithm>
#include <cmath>

#include "bench/probes/harness.h"

namespace bench {
namespace {

constexpr const char* light =
    "void f(ndarray<float> a) { for (int64_t i = 0; i < a.size(); ++i) a[i] += 1; }";
constexpr const char* heavy = R"(void f(ndarray<float> a) {
  for (int64_t i : prange(a.size())) {
    float x = a[i];
    for (int k = 0; k < 10; ++k) x = std::cos(x);
    a[i] = x;
  } })";

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// `LOOP`: at each power of ten from 100 to 10^8 elements, auto's time over the best fixed target's.
// "worst" is the largest of those where auto adds over 100 ns, and "extra" is the time that auto
// adds at the smallest size.
Samples choice(Arguments arguments) {
  const std::map<std::string, std::string> loops{{"light", light}, {"heavy", heavy}};
  require(arguments.size() == 1 && loops.contains(arguments[0]), "the argument is light or heavy");
  const auto on = [&](const std::string& target) {
    return jitrun::jit(loops.at(arguments[0]), {{"target", target}});
  };
  std::map<std::string, jitrun::Function> fixed{{"cpu", on("cpu")}, {"parallel", on("parallel")}};
  if (jitrun::available(jitrun::Target::cuda)) fixed.emplace("cuda", on("cuda"));
  const jitrun::Function automatic = on("auto");

  Samples samples{{"worst", {1}}};
  for (std::size_t size = 100; size <= 100'000'000; size *= 10) {
    std::vector<float> a(size);
    constexpr int calls_to_settle = 20;
    for (int k = 0; k < (size < 10'000'000 ? calls_to_settle : calls_to_settle / 2); ++k)
      automatic(a);
    const double once = seconds([&] { automatic(a); });
    const int batch = static_cast<int>(std::clamp(0.004 / once, 1.0, 20'000.0));

    std::vector<Contender> contenders{
        {"auto", [&] { return seconds([&] { automatic(a); }, batch); }}};
    for (const auto& [name, function] : fixed) {
      // A target that is this far behind would only take up the run's time.
      function.compile({a});
      const auto is_far_behind = [&] { return seconds([&] { function(a); }) > (10 * once) + 0.01; };
      if (is_far_behind() && (name == "cpu" || is_far_behind())) continue;
      contenders.push_back({name, [&] { return seconds([&] { function(a); }, batch); }});
    }
    Samples times = interleave(once > 0.1 ? 3 : 7, contenders);
    const double own = median(times.extract("auto").mapped());
    double best = INFINITY;
    for (const auto& [name, series] : times) best = std::min(best, median(series));
    samples[std::to_string(size)] = {own / best};
    if (own - best > 100e-9) samples["worst"][0] = std::max(samples["worst"][0], own / best);
    if (size == 100) samples["extra"] = {own - best};
    require(std::ranges::count(a, a[0]) == std::ssize(a) || std::abs(a.back() - 0.739F) < 0.01,
            "every element was computed alike");
  }
  return samples;
}

const Probes choice_probes{{"choice", choice}};

}  // namespace
}  // namespace bench
