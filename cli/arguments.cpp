#include "cli/arguments.h"

#include <algorithm>
#include <map>

#include "cli/values.h"

namespace jitrun::cli {
namespace {

using Given = std::map<std::string, std::string>;

Dim3 read_extents(const std::string& text, std::string_view flag) {
  std::vector<std::int64_t> extents;
  for (const std::string_view part : split(text, ','))
    extents.push_back(read_count(part, fmt::format("Each extent of {}", flag)));
  if (extents.size() > 3) refuse("{} takes X, X,Y or X,Y,Z, not {}.", flag, text);
  extents.resize(3, 1);
  return {extents[0], extents[1], extents[2]};
}

Arg placeholder(const Parameter& parameter) {
  const bool is_fixed = parameter.element && parameter.element->size != 0;
  const ElementType type = is_fixed ? *parameter.element : ElementType(DType::float64);
  if (parameter.kind == Parameter::Kind::value) return {Array::zeros(type, {}).data(), type};
  return Array::empty(type, std::vector<int>(parameter.rank.value_or(1)));
}

std::string prototype(const std::string& entry, const std::vector<Parameter>& parameters) {
  std::vector<std::string> parts;
  parts.reserve(parameters.size());
  for (const Parameter& parameter : parameters)
    parts.push_back(parameter.type + " " + parameter.name);
  return fmt::format("{}({})", entry, fmt::join(parts, ", "));
}

// The overload whose parameters best match the names given.
const std::vector<Parameter>& choose(const std::vector<std::vector<Parameter>>& overloads,
                                     const Given& given) {
  return *std::ranges::max_element(overloads, {}, [&](const std::vector<Parameter>& parameters) {
    const auto named =
        std::ranges::count_if(parameters, [&](auto& p) { return given.contains(p.name); });
    return std::pair(named, named - std::ssize(parameters));
  });
}

Arg as_arg(const std::variant<Data, Arg>& value) {
  const auto* data = std::get_if<Data>(&value);
  return data != nullptr ? Arg(data->in_c_order()) : std::get<Arg>(value);
}

}  // namespace

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) refuse("'{}' is not of the form {}.", text, form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Options options_of(const CommandLine& line) {
  Options options;
  for (const std::string& text : line.options) {
    auto [key, value] = split_assignment(text, "-o KEY=VALUE");
    options.push_back({std::move(key), std::move(value)});
  }
  const auto add = [&](const char* key, const char* flag, const auto& value) {
    if (value.empty()) return;
    if (std::ranges::count(options, key, &Option::name) != 0)
      refuse("Give {} or -o {}, not both.", flag, key);
    options.push_back({key, value});
  };
  add("entry", "--entry", line.entry);
  add("target", "--target", line.target);
  add("defines", "-D", line.defines);
  add("include_dirs", "-I", line.include_dirs);
  return options;
}

std::optional<LaunchConfig> launch_of(const CommandLine& line) {
  LaunchConfig config;
  if (!line.grid.empty()) config.grid = read_extents(line.grid, "--grid");
  if (!line.block.empty()) config.block = read_extents(line.block, "--block");
  if (!line.shared.empty()) config.shared = read_count(line.shared, "--shared");
  if (!line.threads.empty()) config.n = read_count(line.threads, "--n");
  if (!config.grid && !config.block && !config.shared && !config.n) return std::nullopt;
  if (config.n ? static_cast<bool>(config.grid) : !config.grid || !config.block) {
    refuse("A launch takes both --grid and --block, or else --n.");
  }
  return config;
}

Arguments read_arguments(const CommandLine& line, const Module& module, const std::string& entry,
                         const std::vector<std::vector<Parameter>>& overloads, Missing missing) {
  Given given;
  for (const std::string& text : line.values) {
    const auto assignment = split_assignment(text, "NAME=VALUE");
    if (!given.insert(assignment).second) refuse("'{}' is given twice.", assignment.first);
  }
  const std::vector<Parameter>& parameters = choose(overloads, given);

  Arguments arguments;
  for (const auto& [name, text] : given) {
    if (std::ranges::count(parameters, name, &Parameter::name) != 0) continue;
    const std::vector<Variable> variables = module.variables();
    const auto variable = std::ranges::find(variables, name, &Variable::name);
    if (variable == variables.end())
      refuse("{} has no parameter '{}'.", prototype(entry, parameters), name);
    const Parameter as_array{.name = name,
                             .type = "a variable",
                             .kind = Parameter::Kind::pointer,
                             .element = variable->element};
    arguments.variables.emplace_back(name, as_arg(read_value(as_array, text, line.seed)));
  }

  std::span wanted(parameters);
  while (!wanted.empty() && wanted.back().has_default && !given.contains(wanted.back().name)) {
    wanted = wanted.first(wanted.size() - 1);
  }
  for (const Parameter& parameter : wanted) {
    if (missing == Missing::refuse && !given.contains(parameter.name)) {
      refuse("{} needs a value for '{}': add {}=VALUE.", prototype(entry, parameters),
             parameter.name, parameter.name);
    }
  }
  for (const Parameter& parameter : wanted) {
    const auto text = given.find(parameter.name);
    const auto value = text != given.end() ? read_value(parameter, text->second, line.seed)
                                           : placeholder(parameter);
    const auto* data = std::get_if<Data>(&value);
    if (data != nullptr) arguments.arrays.emplace_back(parameter.name, *data);
    arguments.list.push_back(data != nullptr ? Arg(data->view) : std::get<Arg>(value));
  }
  return arguments;
}

}  // namespace jitrun::cli
