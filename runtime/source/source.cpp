#include "runtime/source/source.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/source/expansion.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

void add_once(std::vector<std::string>& names, std::string name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
}

std::string_view without_arguments(std::string_view name) {
  return trim(name.substr(0, name.find('<')));
}

}  // namespace

std::string_view Entry::plain_name() const {
  const std::string_view qualified = without_arguments(name);
  return qualified.substr(qualified.rfind(':') + 1);
}

std::string_view Entry::template_arguments() const {
  const std::size_t open = name.find('<');
  if (open == std::string::npos) return {};
  return trim(std::string_view(name).substr(open + 1, name.size() - open - 2));
}

Source::Source(std::shared_ptr<const Files> files, const Settings& settings)
    : files_(std::move(files)),
      defines_(settings.defines),
      include_dirs_(settings.include_dirs),
      scan_(*files_, settings),
      outline_(outline(scan_)),
      decorators_(find_decorators(scan_, outline_, *files_)) {
  // Clang is watched as it works, but NVRTC's first phase cannot be.
  if (scan_.macros.mentions(scan_.tokens, "__global__")) check_expansion(scan_);
}

std::shared_ptr<const Source> scan_source(const std::shared_ptr<const Files>& files,
                                          const Settings& settings) {
  try {
    return std::make_shared<const Source>(files, settings);
  } catch (const Rejection& rejection) {
    throw_compile_error(rejection.diagnostics, *files);
  }
}

bool Source::was_scanned_with(const Settings& settings) const {
  return settings.defines == defines_ && settings.include_dirs == include_dirs_;
}

std::vector<std::string> Source::candidates() const {
  std::vector<std::string> names;
  for (const Declaration& d : outline_) {
    if (!d.is_free_function()) continue;
    const bool decorated =
        std::ranges::count(decorators_, d.qualified_name(), &Decorator::function) > 0;
    if (decorated || (d.is_kernel && !d.body.empty())) add_once(names, d.qualified_name());
  }
  return names.empty() ? unused_functions() : names;
}

std::vector<std::string> Source::unused_functions() const {
  std::set<std::string_view> classes, used;
  for (const Declaration& d : outline_) {
    if (d.kind == Declaration::Kind::type) classes.insert(d.name());
  }
  for (const Declaration& user : outline_) {
    if (user.name() == "main" || user.parent) continue;
    std::set<std::string_view> names = outside_names(user.tokens, scan_.macros);
    names.erase(user.name());
    used.merge(names);
  }
  std::vector<std::string> names;
  for (const Declaration& d : outline_) {
    if (d.is_free_function() && !d.body.empty() && d.names[0]->file == 0 &&
        !classes.contains(d.qualifier) && !used.contains(d.name()) &&
        !is_one_of(d.name(), "main operator")) {
      add_once(names, d.qualified_name());
    }
  }
  return names;
}

std::vector<const Declaration*> Source::functions_named(std::string_view name) const {
  if (name.starts_with("::")) name.remove_prefix(2);
  std::vector<const Declaration*> exact, within_namespace;
  for (const Declaration& d : outline_) {
    if (!d.is_free_function()) continue;
    const std::string qualified = d.qualified_name();
    if (qualified == name) exact.push_back(&d);
    if (qualified.ends_with(fmt::format("::{}", name))) within_namespace.push_back(&d);
  }
  return exact.empty() ? within_namespace : exact;
}

Entry Source::entry(std::string_view name) const {
  const std::string file = files_->display_name(files_->main());
  const std::vector<std::string> choices = candidates();
  if (name.empty()) {
    if (choices.size() == 1) return entry(choices[0]);
    if (choices.empty()) {
      const std::string_view text = *files_->read(files_->main());
      const char* advice = text.ends_with(".cpp") || text.ends_with(".cu")
                               ? "This takes source text: for a path, use load_file"
                               : "If a macro or a header defines it, name it with the entry option";
      throw_compile_error({{.file = files_->main(),
                            .message = fmt::format("found no function to run. {}", advice)}},
                          *files_);
    }
    raise<OptionError>(
        "{} has several functions that could be the entry: {}. Choose one with the "
        "entry option.",
        file, join(choices));
  }
  const std::string_view base = without_arguments(name);
  if (base == "main") throw OptionError("main is host code, and cannot be the entry.");

  Entry entry;
  entry.name = name;
  const auto found = functions_named(base);
  for (const Declaration* d : found) {
    if (d->qualified_name() != found[0]->qualified_name()) {
      raise<OptionError>("entry \"{}\" may be {} or {}. Give the namespace.", name,
                         found[0]->qualified_name(), d->qualified_name());
    }
    if (entry.declaration == nullptr || entry.declaration->body.empty()) entry.declaration = d;
  }
  if (entry.declaration == nullptr) {
    // Only the compiler can tell whether a macro makes a function of this name.
    const bool macros_declare = std::ranges::any_of(outline_, [&](const Declaration& d) {
      return scan_.macros.find(d.names.empty() ? d.tokens[0].text : d.name()) != nullptr;
    });
    if (!macros_declare) {
      const auto meant = closest(base, {choices.begin(), choices.end()});
      raise<OptionError>("{} has no function '{}'.{} Its entries are: {}.", file, base,
                         meant ? fmt::format(" Did you mean '{}'?", *meant) : "", join(choices));
    }
    entry.is_kernel = scan_.macros.mentions(scan_.tokens, "__global__");
    return entry;
  }
  const std::string qualified = entry.declaration->qualified_name();
  entry.name = qualified + std::string(name.substr(std::min(name.find('<'), name.size())));
  entry.is_kernel = entry.declaration->is_kernel;
  for (const Decorator& decorator : decorators_) {
    if (decorator.function != qualified) continue;
    entry.decorator.insert(entry.decorator.end(), decorator.options.begin(),
                           decorator.options.end());
  }
  return entry;
}

std::vector<std::string> Source::device_variables() const {
  std::vector<std::string> names;
  for (const Declaration& d : outline_) {
    if (d.kind != Declaration::Kind::variable || d.parent || d.is_template || !d.on_device ||
        scan_.macros.mentions(d.specifiers, "__shared__ __managed__ const constexpr")) {
      continue;
    }
    for (const Token* name : d.names) add_once(names, d.scope + std::string(name->text));
  }
  return names;
}

Diagnostic Source::anchor(const Entry& entry) const {
  if (entry.declaration == nullptr) return {.file = files_->main(), .message = {}};
  return scan_.locate(*entry.declaration->names[0]);
}

}  // namespace jitrun
