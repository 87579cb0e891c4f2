// `jitrun doctor`.
#include "cli/commands/doctor.h"

#include <algorithm>
#include <numeric>

#include "cli/call.h"
#include "cli/json.h"
#include "cli/status.h"
#include "cli/summary.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

// It reads, writes and reduces, over enough elements to be spread over threads.
constexpr std::string_view kernel = R"(
  int64_t trial(ndarray<int64_t> a) {
    int64_t sum = 0;
    for (auto i : prange(a.size())) {
      a[i] *= 2;
      sum += a[i];
    }
    return sum;
  })";
constexpr std::int64_t count = 1 << 20;

Report run_trial(const Runtime& runtime, const Options& options) {
  std::vector<std::int64_t> values(count);
  std::iota(values.begin(), values.end(), 1);
  const Result result = runtime.jit(kernel, options)(values);
  if (result.value<std::int64_t>() != count * (count + 1) || values.back() != 2 * count) {
    throw KernelError("a test kernel ran, but gave a wrong answer. Please report this as a bug.");
  }
  return result.report();
}

// A bad setting may spoil the survey and yet not matter to this target. The trial decides.
std::vector<Fact> facts_of(Target target) {
  try {
    return survey(target);
  } catch (const Error&) {
    return {};
  }
}

Diagnosis examine(Target target) {
  Diagnosis found{.subject = std::string(name(target)), .facts = facts_of(target)};
  try {
    const auto start = std::chrono::steady_clock::now();
    run_trial(Runtime(), {{"target", target}, {"cache", false}});
    found.works = true;
    found.detail = fmt::format("compiled and ran a kernel in {:.0f} ms", milliseconds_since(start));
  } catch (const Error& error) {
    found.detail = error.what();
  }
  return found;
}

Diagnosis examine_cache() {
  Diagnosis found{.subject = "cache"};
  Words causes;
  try {
    const RuntimeOptions options{.log = [&](LogLevel level, std::string_view text) {
      if (level >= LogLevel::warning && !contains(causes, text)) causes.emplace_back(text);
    }};
    const CacheInfo info = Runtime(options).cache_info();
    found.facts = {{"folder", info.folder.empty() ? "none" : info.folder.string()},
                   {"entries", fmt::format("{}, in {:.2f} of {:.0f} MiB", info.entries,
                                           mebibytes(info.bytes), mebibytes(info.max_bytes))}};
    // A second runtime shares nothing with the first but the disk.
    run_trial(Runtime(options), {});
    found.works = run_trial(Runtime(options), {}).cache == Cache::disk;
    causes.emplace_back(
        "Each run will compile anew. Set JITRUN_CACHE_DIR to a folder that you can write to.");
  } catch (const Error& error) {
    causes.emplace_back(error.what());
  }
  found.detail = found.works ? "stored a kernel and found it again" : join(causes, "\n");
  return found;
}

std::string as_text(const Diagnosis& found) {
  const std::string subject = styled(found.subject, Style::bold);
  std::string text =
      found.works ? fmt::format("{}: {}, {}\n", subject, styled("ok", Style::green), found.detail)
                  : fmt::format("{}: {}\n", subject, styled("not usable", Style::red));
  std::size_t width = 0;
  for (const Fact& fact : found.facts) width = std::max(width, fact.name.size());
  for (const Fact& fact : found.facts) {
    const bool is_the_cause = !found.works && fact.value.ends_with('.') &&
                              found.detail.find(fact.value) != std::string::npos;
    if (!is_the_cause) text += fmt::format("  {:<{}}  {}\n", fact.name, width, fact.value);
  }
  return found.works ? text : text + indented(found.detail);
}

}  // namespace

void doctor(bool json) {
  if (!json) print(fmt::format("jitrun {}\n", version()));
  std::vector<Diagnosis> all;
  const auto add = [&](Diagnosis found) {
    if (!json) print("\n" + as_text(found));
    return all.emplace_back(std::move(found)).works;
  };
  Words broken;
  for (const Target target : {Target::cpu, Target::parallel, Target::cuda}) {
    // Having no GPU is no fault.
    if (!add(examine(target)) && (target != Target::cuda || available(target))) {
      broken.emplace_back(name(target));
    }
  }
  add(examine_cache());
  if (json) print(as_json(all));
  if (!broken.empty()) {
    throw Failure(Status::cannot_run, fmt::format("these targets do not work: {}.", join(broken)));
  }
}

}  // namespace jitrun::cli
