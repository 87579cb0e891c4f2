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
                 const std::vector<Entry>& entries, const std::vector<FixedValue>& constants,
                 const Wrapper* wrapper)
    : runtime_(runtime),
      request_(source.request(settings, backend(settings.target).machine(settings))) {
  Selection& selection = request_.selection;
  selection.module = source.info_for(settings, request_.machine);
  selection.constants = constants;
  for (const Entry& entry : entries) selection.entries.push_back(entry.name);
  if (entries.empty()) return;
  request_.anchor = entries[0].info->place;
  callee_ = entries[0].name;
  if (wrapper == nullptr) return;
  selection.appendix = after_source(wrapper->text, request_.anchor, source.files());
  selection.headers = wrapper->headers;
  callee_ = Wrapper::function;
}

CacheKey Builder::key(std::string_view kind, std::string_view what) const {
  const Selection& selection = request_.selection;
  CacheKey key(kind, fmt::format("{} on {}", what, name(request_.settings.target)));
  key.add("compiler", compiler_identity())
      .add("machine", request_.machine.identity)
      .add("options", request_.settings.code_key)
      .add("entries", join(selection.entries))
      .add("appendix", selection.appendix);
  for (const auto& [parameter, literal] : selection.constants) key.add(parameter, literal);
  for (const auto& [path, digest] : selection.module->dependencies) {
    if (!digest.empty()) key.add("file", path).add("text", digest);
  }
  return key;
}

template <class Compile>
auto Builder::run_compiler(Compile compile) const {
  try {
    return compile(compiler(), request_);
  } catch (const Rejection& rejection) {
    throw_compile_error(rejection.diagnostics, request_.files);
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
  if (request_.settings.cache) {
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
  const std::vector<FunctionInfo>& functions = request_.selection.module->functions;
  const auto known = std::ranges::find(functions, callee_, &FunctionInfo::name);
  if (known != functions.end() && !known->overloads.empty() &&
      request_.settings.form.decoration == Decoration::jit) {
    return {known->overloads};
  }
  const auto describe = [&](const Compiler& compiler, const Request& request) {
    return compiler.describe(request, callee_);
  };
  if (!request_.settings.cache) return run_compiler(describe);

  Manifest manifest;
  const auto accept = [&](std::string_view bytes) {
    auto stored = deserialize<Manifest>(bytes);
    if (!stored) return false;
    manifest = *std::move(stored);
    return true;
  };
  runtime_.store.obtain(key(CacheKey::manifest, request_.selection.entries[0]), accept,
                        [&] { return serialize(manifest = run_compiler(describe)); });
  return manifest;
}

Built Builder::function(const Specialization& function) const {
  CacheKey full = key(CacheKey::kernel, request_.selection.entries[0] + describe(function));
  for (const ParameterInfo& argument : function.arguments)
    full.add("parameter", argument.before + argument.type + argument.after);
  if (function.has_pointer) full.add("pointer", "yes");
  return with_host_functions(obtain(
      full, [&](auto& compiler, auto& request) { return compiler.compile(request, function); }));
}

Built Builder::with_host_functions(Built built) const {
  try {
    runtime_.host_functions.resolve(built.artifact);
  } catch (const Rejection& rejection) {
    throw_compile_error(rejection.diagnostics, request_.files);
  }
  return built;
}

Built Builder::kernels(const KernelSet& kernels) const {
  std::vector<std::string_view> names;
  names.reserve(kernels.kernels.size());
  for (const KernelSet::Kernel& kernel : kernels.kernels) names.push_back(kernel.name);
  return with_host_functions(
      obtain(key(CacheKey::kernel, join(names)),
             [&](auto& compiler, auto& request) { return compiler.compile(request, kernels); }));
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
