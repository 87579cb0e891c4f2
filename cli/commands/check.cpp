// The commands that run nothing: `check`, `inspect` and `options`.
#include "cli/commands/check.h"

#include <algorithm>

#include "cli/arguments.h"
#include "cli/json.h"
#include "cli/launch.h"
#include "cli/source.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

void warn_of_unused_flags(const CommandLine& line) {
  if (!line.saves.empty()) print_message("warning: nothing runs, so --save writes nothing");
  if (!line.expects.empty()) print_message("warning: nothing runs, so --expect checks nothing");
}

std::vector<Arg> arguments_for(const CommandLine& line, const Module& module,
                               const Function& function, const Overloads& overloads) {
  return read_arguments(line, module, function, overloads, Missing::invent).list;
}

bool needs_arguments(const std::vector<Parameter>& parameters) {
  return std::ranges::any_of(parameters, [](const Parameter& p) { return !p.element; });
}

Checked check_entry(const CommandLine& line, const Module& module, const std::string& entry) {
  Checked checked{module.function(entry), std::nullopt};
  const Function& function = checked.function;
  launch_of(line, function);
  const Overloads overloads = function.signatures();
  const auto compile = [&](const Overloads& candidates) {
    checked.cache = function.compile(arguments_for(line, module, function, candidates));
  };
  if (entry.empty()) {
    compile(overloads);
  } else if (overloads.size() > 1 || !function.is_template()) {
    for (const std::vector<Parameter>& parameters : overloads) {
      if (!needs_arguments(parameters)) compile({parameters});
    }
  }
  return checked;
}

std::string as_text(const Checked& checked) {
  const auto& [function, cache] = checked;
  if (!cache)
    return fmt::format("{}: a template; give it arguments to compile it\n", function.entry());
  return fmt::format("{}: {} on {}\n", function.entry(), styled("ok", Style::green),
                     name(function.target()));
}

}  // namespace

std::vector<Checked> compile_entries(const CommandLine& line, const Module& module) {
  const bool is_specific = !line.values.empty() || !line.entry.empty() || module.entries().empty();
  std::vector<Checked> checked;
  for (const std::string& entry : is_specific ? Words{""} : module.entries()) {
    checked.push_back(check_entry(line, module, entry));
  }
  return checked;
}

void check(const CommandLine& line) {
  const Module module = load_source(line);
  warn_of_unused_flags(line);
  const std::vector<Checked> checked = compile_entries(line, module);
  if (line.json) return print(as_json(checked));
  for (const Checked& each : checked) print(as_text(each));
}

void inspect(const CommandLine& line, const std::string& view) {
  const Module module = load_source(line);
  const Function function = module.function();
  warn_of_unused_flags(line);
  launch_of(line, function);
  const std::string text =
      function.inspect(std::ranges::find(views, view, &NamedListing::name)->listing,
                       arguments_for(line, module, function, function.signatures()));
  print(line.json ? as_json(function, view, text) : text);
}

void list_options() {
  for (const OptionInfo& option : known_options()) {
    print(fmt::format("{}\n    {}\n    values:  {}\n    targets: {}\n",
                      styled(option.name, Style::bold), option.help, option.values,
                      option.targets));
  }
  print(
      "\nWrite TARGET.NAME, as in cuda.max_registers=64, for an option to hold on one target "
      "only.\n");
}

}  // namespace jitrun::cli
