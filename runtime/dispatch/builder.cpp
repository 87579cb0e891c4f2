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
    : runtime_(runtime), source_(source), settings_(settings), wrapper_(wrapper) {
  selection_.constants = constants;
  for (const Entry& entry : entries) selection_.entries.push_back(entry.name);
  if (!entries.empty()) anchor_ = entries[0].info->place;
}

Request Builder::request() const {
  Request request = source_.request(settings_, runtime_.machine(settings_));
  request.anchor = anchor_.value_or(request.anchor);
  request.selection = selection_;
  request.selection.module = source_.info_for(settings_, request.machine);
  if (wrapper_ == nullptr) return request;
  request.selection.appendix = after_source(wrapper_->text, request.anchor, source_.files());
  request.selection.headers = wrapper_->headers;
  return request;
}

CacheKey Builder::key(std::string_view kind, std::string_view what) const {
  CacheKey key = source_.key(kind, fmt::format("{} on {}", what, name(settings_.target)));
  // The first line is the target.
  for (const std::string_view option : split(settings_.code_key, '\n') | std::views::drop(1))
    key.add("option", option);
  if (!settings_.arch.empty()) key.add("option", "arch=" + settings_.arch);
  key.add("entries", join(selection_.entries));
  if (wrapper_ != nullptr) key.add("wrapper", wrapper_->text);
  for (const auto& [parameter, literal] : selection_.constants)
    key.add("constant", fmt::format("{}={}", parameter, literal));
  return key;
}

template <class Work>
auto Builder::reporting_errors(Work work) const {
  try {
    return work();
  } catch (const Rejection& rejection) {
    throw_compile_error(rejection.diagnostics, source_.files());
  }
}

template <class T, class Compile>
Obtained<T> Builder::look_up(CacheKey key, Compile compile) const {
  const bundle::Want want{std::move(key), source_.files(), settings_};
  return obtain<T>(runtime_, want, [&] {
    const Request request = this->request();
    const ModuleInfo& module = *request.selection.module;
    std::optional<CacheKey> local;
    if (settings_.cache) {
      local = want.key;
      local->add("compiler", compiler_identity()).add("machine", request.machine.identity);
      for (const Dependency& file : module.dependencies) {
        if (!file.digest.empty()) local->add("file", file.path).add("text", file.digest);
      }
      if (!Probe::is_active())
        runtime_.log.write(LogLevel::debug, "key of {}:\n{}", local->file_name(), local->text());
    }
    Obtained<T> found = obtain_here<T>(
        runtime_.store, local, [&] { return reporting_errors([&] { return compile(request); }); });
    keep_for_bundle(runtime_, want, request.machine, module, found.value);
    return found;
  });
}

template <class Compile>
Built Builder::build(CacheKey key, Compile compile) const {
  const Stopwatch stopwatch;
  const std::string description(key.description());
  auto [artifact, from] = look_up<Artifact>(std::move(key), compile);
  if (Probe::is_active()) return {std::move(artifact), from};
  runtime_.store.count(from);
  runtime_.log.write(LogLevel::info, "{}: cache {}, {:.1f} ms", description, name(from),
                     stopwatch.milliseconds());
  if (!runtime_.bundling) reporting_errors([&] { runtime_.host_functions.resolve(artifact); });
  return {std::move(artifact), from};
}

std::optional<Manifest> Builder::declared_in(const ModuleInfo& module) const {
  const auto known =
      std::ranges::find(module.functions, selection_.entries[0], &FunctionInfo::name);
  const bool is_plain = settings_.form.decoration == Decoration::jit;
  if (!is_plain || known == module.functions.end() || known->overloads.empty()) return std::nullopt;
  return Manifest{known->overloads};
}

Manifest Builder::manifest() const {
  if (!source_.info().code_depends_on_machine) {
    if (auto declared = declared_in(source_.info())) return *std::move(declared);
  }
  const std::string& entry = selection_.entries[0];
  const auto describe = [&](const Request& request) {
    if (auto declared = declared_in(*request.selection.module)) return *std::move(declared);
    return compiler().describe(request, wrapper_ != nullptr ? Wrapper::function : entry);
  };
  const std::string what =
      wrapper_ != nullptr ? fmt::format("{}({})", entry, wrapper_->parameters) : entry;
  return look_up<Manifest>(key(CacheKey::manifest, what), describe).value;
}

Built Builder::function(const Specialization& function) const {
  CacheKey full = key(CacheKey::kernel, selection_.entries[0] + describe(function));
  for (const ParameterInfo& argument : function.arguments)
    full.add("parameter", argument.before + argument.type + argument.after);
  if (function.has_pointer) full.add("option", "a pointer to it");
  return build(full, [&](const Request& request) { return compiler().compile(request, function); });
}

Built Builder::kernels(const KernelSet& kernels) const {
  std::vector<std::string_view> names;
  names.reserve(kernels.kernels.size());
  for (const KernelSet::Kernel& kernel : kernels.kernels) names.push_back(kernel.name);
  return build(key(CacheKey::kernel, join(names)),
               [&](const Request& request) { return compiler().compile(request, kernels); });
}

std::string Builder::inspect(const Specialization& function, Listing listing) const {
  return reporting_errors([&] { return listing_compiler().inspect(request(), function, listing); });
}

std::string Builder::inspect(const KernelSet& kernels, Listing listing) const {
  return reporting_errors([&] { return listing_compiler().inspect(request(), kernels, listing); });
}

const Compiler& Builder::listing_compiler() const {
  if (!runtime_.may_compile)
    throw TargetError("inspect needs the compiler, but compiling is turned off.");
  return compiler();
}

}  // namespace jitrun
