#include "runtime/dispatch/builder.h"

#include <algorithm>

#include "runtime/arrays/types.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

std::string describe(const Specialization& function) {
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < function.arguments.size(); ++k) {
    const ParameterInfo& argument = function.arguments[k];
    std::string text = argument.read_only ? "const " : "";
    text += argument.element ? describe(*argument.element) : "null";
    if (argument.kind == Parameter::Kind::pointer) text += "*";
    if (argument.rank) text += fmt::format("[{}d]", *argument.rank);
    if (function.overlapping[k]) text += " overlapping";
    parts.push_back(std::move(text));
  }
  return fmt::format("({}){}", join(parts), function.unit_stride ? "" : " strided");
}

// Every line is placed at the entry's name, so that messages about it point to the user's function.
std::string after_source(std::string_view generated, const Diagnostic& anchor, const Files& files) {
  const std::string place =
      fmt::format("\n#line {}{}\n{:{}}", std::max(anchor.line, 1),
                  anchor.file == files.main() ? "" : fmt::format(" {:?}", anchor.file), "",
                  std::max(anchor.column, 1) - 1);
  std::string text = "\n";
  for (const std::string_view line : split(generated, '\n')) text.append(place).append(trim(line));
  return text;
}

}  // namespace

Builder::Builder(Access::RuntimeImpl& runtime, const Source& source, const Settings& settings,
                 std::vector<Entry> entries, const std::vector<Constant>& constants,
                 const Wrapper* wrapper)
    : runtime_(runtime),
      source_(source),
      settings_(settings),
      entries_(std::move(entries)),
      callee_(wrapper != nullptr ? Wrapper::function
              : entries_.empty() ? ""
                                 : entries_[0].name),
      machine_(backend(settings.target).machine(settings)),
      prepared_(source.prepare(entries_, settings, constants)) {
  if (wrapper == nullptr) return;
  prepared_.texts[0].text +=
      after_source(wrapper->text, source.anchor(entries_[0]), source.files());
  prepared_.library_headers.insert(prepared_.library_headers.end(), wrapper->headers.begin(),
                                   wrapper->headers.end());
}

CacheKey Builder::key(std::string_view kind, std::string_view what) const {
  CacheKey key(kind, fmt::format("{} on {}", what, name(settings_.target)));
  key.add("compiler", compiler_identity())
      .add("machine", machine_.identity)
      .add("options", settings_.code_key);
  for (const SourceFile& file : prepared_.texts) key.add("file", file.path).add("text", file.text);
  return key;
}

template <class Compile>
auto Builder::run_compiler(Compile compile) const {
  const Request request{prepared_.texts, prepared_.library_headers,
                        source_.files(), settings_,
                        machine_,        source_.anchor(entries_.empty() ? Entry{} : entries_[0])};
  try {
    return compile(compiler(), request);
  } catch (const Rejection& rejection) {
    source_.reject(rejection, prepared_);
  }
}

template <class Compile>
Built Builder::obtain(const CacheKey& key, Compile compile) const {
  const Stopwatch stopwatch;
  Built built;
  const auto accept = [&](std::string_view bytes) {
    auto stored = deserialize<Artifact>(bytes);
    if (!stored) return false;
    built.artifact = *std::move(stored);
    return true;
  };
  if (settings_.cache) {
    built.from = runtime_.store.obtain(
        key, accept, [&] { return serialize(built.artifact = run_compiler(compile)); });
    runtime_.store.count(built.from);
  } else {
    built.artifact = run_compiler(compile);
  }
  runtime_.log.write(LogLevel::info, "{}: cache {}, {:.1f} ms", split(key.text(), '\n')[0],
                     name(built.from), stopwatch.milliseconds());
  runtime_.log.write(LogLevel::debug, "key of {}:\n{}", key.file_name(), key.text());
  return built;
}

Manifest Builder::manifest() const {
  const auto describe = [&](const Compiler& compiler, const Request& request) {
    return compiler.describe(request, callee_);
  };
  if (!settings_.cache) return run_compiler(describe);

  Manifest manifest;
  const auto is_unchanged = [&](const Dependency& file) {
    const std::string* text = source_.files().read(file.path);
    return file.digest == (text != nullptr ? digest(*text) : "");
  };
  const auto accept = [&](std::string_view bytes) {
    auto stored = deserialize<Manifest>(bytes);
    if (!stored) return false;
    manifest = *std::move(stored);
    return std::ranges::all_of(manifest.dependencies, is_unchanged);
  };
  runtime_.store.obtain(key(CacheKey::manifest, entries_[0].name), accept,
                        [&] { return serialize(manifest = run_compiler(describe)); });
  return manifest;
}

Built Builder::function(const Manifest& manifest, const Specialization& function) const {
  CacheKey full = key(CacheKey::kernel, entries_[0].name + describe(function));
  full.add("manifest", serialize(manifest));
  for (const ParameterInfo& argument : function.arguments) full.add("parameter", argument.type);
  return obtain(full,
                [&](auto& compiler, auto& request) { return compiler.compile(request, function); });
}

Built Builder::kernels(const KernelSet& kernels) const {
  std::vector<std::string_view> names;
  names.reserve(kernels.kernels.size());
  for (const KernelSet::Kernel& kernel : kernels.kernels) names.push_back(kernel.name);
  return obtain(key(CacheKey::kernel, join(names)),
                [&](auto& compiler, auto& request) { return compiler.compile(request, kernels); });
}

std::string Builder::inspect(const Specialization& function, Listing listing) const {
  return run_compiler(
      [&](auto& compiler, auto& request) { return compiler.inspect(request, function, listing); });
}

std::string Builder::inspect(const KernelSet& kernels, Listing listing) const {
  return run_compiler(
      [&](auto& compiler, auto& request) { return compiler.inspect(request, kernels, listing); });
}

}  // namespace jitrun
