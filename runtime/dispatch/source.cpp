#include "runtime/dispatch/source.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun {
namespace {

// Those that decide what the preprocessor makes of the source.
std::vector<std::string> reading_options(const Settings& settings) {
  std::vector<std::string> options{traits(settings.target).is_device ? "a GPU target"
                                                                     : "a CPU target"};
  if (settings.system_headers) options.emplace_back("system_headers=true");
  for (const std::string& macro : settings.defines) options.push_back("defines=" + macro);
  for (const std::string& folder : settings.include_dirs)
    options.push_back("include_dirs=" + folder);
  return options;
}

// Generated source names the file that it came from, whose folder differs between machines.
std::string without_folders_in_line_directives(std::string_view text) {
  constexpr auto none = std::string_view::npos;
  std::string kept;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t quote = line.starts_with("#line ") ? line.find('"') : none;
    const std::size_t slash = line.rfind('/', line.find('"', quote + 1));
    const bool has_folder = quote != none && slash != none && slash > quote;
    kept.append(has_folder ? line.substr(0, quote + 1) : "");
    kept.append(line.substr(has_folder ? slash + 1 : 0)).push_back('\n');
  }
  return kept;
}

bool has_kernels(const ModuleInfo& module) {
  return std::ranges::any_of(module.functions, &FunctionInfo::is_kernel);
}

bool a_decorator_forbids_caching(const ModuleInfo& module) {
  return std::ranges::any_of(module.functions, [](const FunctionInfo& function) {
    const auto option = std::ranges::find(function.decorator, "cache", &Option::name);
    return option != function.decorator.end() && !resolve({*option}, {}, {}).cache;
  });
}

const std::string& shown_name(const FunctionInfo& function) {
  return function.macro_name.empty() ? function.name : function.macro_name;
}

// A name without its namespace will do, unless some function has exactly that name.
std::vector<Entry> functions_named(const ModuleInfo& module, std::string_view name) {
  if (name.starts_with("::")) name.remove_prefix(2);
  std::vector<Entry> exact, within_namespace;
  for (const FunctionInfo& function : module.functions) {
    for (const std::string& spelling : {function.name, function.macro_name}) {
      if (spelling == name) exact.push_back({spelling, &function});
      if (spelling.ends_with(fmt::format("::{}", name)))
        within_namespace.push_back({spelling, &function});
    }
  }
  return exact.empty() ? within_namespace : exact;
}

}  // namespace

std::string_view Entry::template_arguments() const {
  const std::size_t open = name.find('<');
  if (open == std::string::npos) return {};
  return trim(std::string_view(name).substr(open + 1, name.size() - open - 2));
}

Source::Source(Access::RuntimeImpl& runtime, std::shared_ptr<const Files> files,
               const Settings& settings, std::optional<Language> language)
    : runtime_(runtime),
      files_(std::move(files)),
      digest_(digest(without_folders_in_line_directives(*files_->read(files_->main())))),
      options_(reading_options(settings)) {
  look_up(settings, language, true);
  // Asking for the machine starts the GPU's driver, which registering otherwise leaves alone.
  if (!info_->entries_depend_on_machine) return;
  try {
    look_up(settings, Language::global_kernels, false);
  } catch (const TargetError& error) {  // The first compile reports it.
    runtime.log.write(LogLevel::debug, "reading the source with no GPU: {}", error.what());
  }
}

bool Source::was_read_for(const Settings& settings, Language language) const {
  return language == info_->language && reading_options(settings) == options_;
}

std::shared_ptr<const ModuleInfo> Source::info_for(const Settings& settings,
                                                   const Machine& machine) const {
  if (!info_->code_depends_on_machine && !is_bundled_) return info_;
  const Machine& asked = info_->code_depends_on_machine ? machine : Machine();
  return std::make_shared<ModuleInfo>(read_here(settings, asked, info_->language).value);
}

CacheKey Source::key(std::string_view kind, std::string_view description) const {
  return CacheKey(kind, description).add("source", digest_);
}

Request Source::request(const Settings& settings, const Machine& machine) const {
  Request request{.files = *files_,
                  .settings = settings,
                  .machine = machine,
                  .anchor = {.file = files_->main(), .message = {}}};
  if (!settings.cache) return request;
  request.disk_cache = [&disk = runtime_.store.disk()](const CacheKey& key, const auto& make) {
    const CacheKey full = CacheKey(key).add("compiler", compiler_identity());
    if (auto stored = disk.find(full)) return *std::move(stored);
    std::string made = make();
    disk.store(full, made);
    return made;
  };
  return request;
}

// The main file's text is only a guess at the language: the word may be in a header, or a comment.
ModuleInfo Source::read(const Request& request, std::optional<Language> language) const {
  const auto language_of = [](bool kernels) {
    return kernels ? Language::global_kernels : Language::jit_functions;
  };
  const bool mentions_kernels =
      files_->read(files_->main())->find("__global__") != std::string::npos;
  try {
    ModuleInfo module = compiler().read(request, language.value_or(language_of(mentions_kernels)));
    if (language || has_kernels(module) == mentions_kernels) return module;
    ModuleInfo other = compiler().read(request, language_of(!mentions_kernels));
    other.entries_depend_on_machine |= module.entries_depend_on_machine;
    return other;
  } catch (const Rejection& rejection) {
    throw_compile_error(rejection.diagnostics, *files_);
  }
}

CacheKey Source::reading_key(const Settings& settings, std::optional<Language> language) const {
  CacheKey full = key(CacheKey::module, "source");
  for (const std::string& option : reading_options(settings)) full.add("option", option);
  return full.add("language", language ? std::to_string(static_cast<int>(*language)) : "any");
}

void Source::look_up(const Settings& settings, std::optional<Language> language, bool is_for_host) {
  bundle::Want want{reading_key(settings, language), *files_, settings, is_for_host};
  if (!is_for_host) want.key.add("arch", settings.arch);
  auto [module, from] = obtain<ModuleInfo>(runtime_, want, [&] {
    const Machine machine =
        is_for_host ? runtime_.host_machine(settings) : runtime_.machine(settings);
    Obtained<ModuleInfo> found = read_here(settings, machine, language);
    keep_for_bundle(runtime_, want, machine, found.value, found.value);
    return found;
  });
  info_ = std::make_shared<ModuleInfo>(std::move(module));
  is_bundled_ = from == Cache::bundle;
}

Obtained<ModuleInfo> Source::read_here(const Settings& settings, const Machine& machine,
                                       std::optional<Language> language) const {
  std::optional<CacheKey> key;
  if (settings.cache) {
    key = reading_key(settings, language)
              .add("compiler", compiler_identity())
              .add("machine", machine.identity)
              .add("file", files_->main())
              .add("text", *files_->read(files_->main()));
  }
  const auto is_unchanged = [&](const Dependency& file) {
    const std::string* text = files_->read(file.path);
    return file.digest == (text != nullptr ? digest(*text) : "");
  };
  return obtain_here<ModuleInfo>(
      runtime_.store, key, [&] { return read(request(settings, machine), language); },
      [&](const ModuleInfo& module) {
        return std::ranges::all_of(module.dependencies, is_unchanged);
      },
      std::not_fn(a_decorator_forbids_caching));
}

std::vector<std::string> Source::candidates() const {
  std::vector<std::string> names;
  for (const FunctionInfo& function : info_->functions) {
    if (function.is_candidate) names.push_back(shown_name(function));
  }
  return names;
}

void Source::refuse_as_empty() const {
  const std::string_view text = *files_->read(files_->main());
  const bool is_path = text.ends_with(".cpp") || text.ends_with(".cu");
  std::vector<Diagnostic> errors = is_path ? std::vector<Diagnostic>() : info_->errors;
  errors.push_back(
      {.file = files_->main(),
       .message = fmt::format("found no function to run. {}",
                              is_path ? "This takes source text: for a path, use load_file"
                                      : "If a header defines it, name it with the entry option")});
  throw_compile_error(errors, *files_);
}

Entry Source::entry(std::string_view name) const {
  const std::string file = files_->display_name(files_->main());
  const std::vector<std::string> choices = candidates();
  if (name.empty()) {
    if (choices.size() == 1) return entry(choices[0]);
    if (choices.empty()) refuse_as_empty();
    raise<OptionError>(
        "{} has several functions that could be the entry: {}. Choose one with the "
        "entry option.",
        file, join(choices));
  }
  const std::size_t arguments = std::min(name.find('<'), name.size());
  const std::string_view base = trim(name.substr(0, arguments));
  if (base == "main") throw OptionError("main is host code, and cannot be the entry.");

  std::vector<Entry> found = functions_named(*info_, base);
  if (found.empty() && choices.empty() && !info_->errors.empty()) refuse_as_empty();
  if (found.empty()) {
    const auto meant = closest(base, {choices.begin(), choices.end()});
    raise<OptionError>("{} has no function '{}'.{} Its entries are: {}.", file, base,
                       meant ? fmt::format(" Did you mean '{}'?", *meant) : "", join(choices));
  }
  if (found.size() > 1) {
    raise<OptionError>("entry \"{}\" may be {} or {}. Give the namespace.", name, found[0].name,
                       found[1].name);
  }
  found[0].name += name.substr(arguments);
  return found[0];
}

}  // namespace jitrun
