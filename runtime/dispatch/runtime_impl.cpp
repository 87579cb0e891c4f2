#include "runtime/dispatch/runtime_impl.h"

#include "runtime/support/text.h"

namespace jitrun {
namespace {

std::vector<std::filesystem::path> bundle_paths(const RuntimeOptions& options) {
  std::vector<std::filesystem::path> paths = options.bundles;
  if (!paths.empty()) return paths;
  const std::string list = environment("JITRUN_BUNDLES").value_or("");
  for (const std::string_view path : split(list, ':')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

bool allows_compiling(const RuntimeOptions& options) {
  if (options.compile) return *options.compile;
  const std::string word = lowercase(environment("JITRUN_COMPILE").value_or("1"));
  if (!is_one_of(word, "0 1 false true"))
    raise<OptionError>("JITRUN_COMPILE must be 0 or 1, not '{}'.", word);
  return is_one_of(word, "1 true");
}

// By the time that a call is noted it has run, so trouble with the file cannot fail it.
std::function<void(bundle::RecordedSource)> recorder(const Log& log) {
  const auto path = environment("JITRUN_RECORD");
  if (!path) return nullptr;
  return [file = bundle::RecordFile(*path), &log](bundle::RecordedSource source) {
    try {
      file.add(std::move(source));
    } catch (const OptionError& error) {
      log.write(LogLevel::error, "{}", error.what());
    }
  };
}

}  // namespace

Runtime::Impl::Impl(const RuntimeOptions& options)
    : log(options.log),
      store(options, log),
      bundles(bundle_paths(options), log),
      may_compile(allows_compiling(options)),
      note(recorder(log)) {}

Runtime::Impl::Impl(const RuntimeOptions& options, Bundling bundling)
    : log(options.log),
      store(options, log),
      bundles({}, log),
      bundling(bundling),
      note(std::move(bundling.note)) {}

Machine Runtime::Impl::machine(const Settings& settings) const {
  const Backend& target = backend(settings.target);
  return bundling ? target.machine_for(bundling->platform, settings) : target.machine(settings);
}

Machine Runtime::Impl::host_machine(const Settings& settings) const {
  return bundling ? backend(Target::cpu).machine_for(bundling->platform, settings) : Machine();
}

const Backend& Runtime::Impl::runner(Target target) const {
  if (bundling) throw TargetError("A BundleWriter's runtime runs nothing. Use compile().");
  return backend(target);
}

}  // namespace jitrun
