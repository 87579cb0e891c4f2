#include "cli/arguments.h"

#include <algorithm>
#include <map>

#include "cli/data/elements.h"
#include "cli/data/guarded.h"
#include "cli/data/values.h"

namespace jitrun::cli {
namespace {

using Given = std::map<std::string, std::string>;

// CUDA code may read any array as float4s, since cudaMalloc's memory allows it.
constexpr std::size_t cuda_alignment = 16;

Arg placeholder(const Parameter& parameter) {
  const ElementType type = element_type_for(parameter);
  if (parameter.kind == Parameter::Kind::value) return {Array::zeros(type, {}).data(), type};
  return Array::empty(type, std::vector<int>(parameter.rank.value_or(1)));
}

// One that gives way to the type of the arrays beside it.
Arg plain_number(const Array& value) {
  return with_type(value.dtype(), [&]<class T>(T) { return Arg(elements<T>(value)[0]); });
}

// The overload whose parameters best match the names given.
const std::vector<Parameter>& choose(const Overloads& overloads, const Given& given) {
  return *std::ranges::max_element(overloads, {}, [&](const std::vector<Parameter>& parameters) {
    const auto named =
        std::ranges::count_if(parameters, [&](auto& p) { return given.contains(p.name); });
    return std::pair(named, named - std::ssize(parameters));
  });
}

Given given_in(const CommandLine& line) {
  Given given;
  for (const std::string& text : line.values) {
    const auto assignment = split_assignment(text, "NAME=VALUE");
    if (!given.insert(assignment).second) refuse("'{}' is given twice.", assignment.first);
  }
  return given;
}

class ArgumentReader {
 public:
  ArgumentReader(const CommandLine& line, const Module& module, const Function& function,
                 const Overloads& overloads)
      : line_(line),
        module_(module),
        function_(function),
        given_(given_in(line)),
        parameters_(choose(overloads, given_)) {}

  Arguments read(Missing missing) && {
    std::vector<Parameter> variables;
    for (const auto& [name, text] : given_) {
      if (is_parameter(name)) continue;
      if (const auto variable = variable_as_parameter(name)) {
        variables.push_back(*variable);
        continue;
      }
      if (name != "out" || function_.is_global()) refuse_name(name);
      arguments_.out_text = text;
    }
    for (const std::string& text : line_.spare_values) {
      given_.insert(split_assignment(text, "NAME=VALUE"));
    }
    for (const Parameter& parameter : needed(missing)) read_parameter(parameter);
    for (const Parameter& variable : variables) {
      arguments_.variables.emplace_back(variable.name, value_of(variable));
    }
    return std::move(arguments_);
  }

 private:
  bool is_parameter(const std::string& name) const {
    return std::ranges::count(parameters_, name, &Parameter::name) != 0;
  }

  std::string prototype() const {
    Words parts;
    for (const Parameter& parameter : parameters_) {
      parts.push_back(parameter.type + " " + parameter.name);
    }
    return fmt::format("{}({})", function_.entry(), join(parts));
  }

  [[noreturn]] void refuse_name(const std::string& name) const {
    Words unused;
    for (const Parameter& parameter : parameters_) {
      if (!given_.contains(parameter.name)) unused.push_back(parameter.name);
    }
    for (const Variable& variable : module_.variables()) unused.push_back(variable.name);
    const bool is_option = std::ranges::count(known_options(), name, &OptionInfo::name) != 0;
    refuse("{} has no parameter '{}'.{}", prototype(), name,
           is_option ? fmt::format(" For the option, write -o {}={}.", name, given_.at(name))
                     : suggestion(name, unused));
  }

  // All but those at the end that are left to their defaults.
  std::span<const Parameter> needed(Missing missing) const {
    std::span needed(parameters_);
    while (!needed.empty() && needed.back().has_default && !given_.contains(needed.back().name)) {
      needed = needed.first(needed.size() - 1);
    }
    for (const Parameter& parameter : needed) {
      if (missing == Missing::invent || given_.contains(parameter.name)) continue;
      refuse("{0} needs a value for '{1}': add {1}=VALUE.", prototype(), parameter.name);
    }
    return needed;
  }

  std::optional<Parameter> variable_as_parameter(const std::string& name) const {
    const std::vector<Variable> variables = module_.variables();
    const auto variable = std::ranges::find(variables, name, &Variable::name);
    if (variable == variables.end()) return std::nullopt;
    return Parameter{.name = name,
                     .type = "a variable",
                     .kind = Parameter::Kind::pointer,
                     .element = variable->element};
  }

  // Each is read once, when it is first needed: "like:" may name a later parameter.
  Array value_of(const Parameter& parameter) {
    const std::string& text = given_.at(parameter.name);
    const auto [known, is_new] = values_.try_emplace(parameter.name);
    if (is_new) known->second = read_value(parameter, text, context());
    if (!known->second) {
      refuse("{}={}: that leads back to '{}', so nothing gives it a shape.", parameter.name, text,
             parameter.name);
    }
    return *known->second;
  }

  ValueContext context() {
    ValueContext context{.seed = line_.seed, .value_of = [this](const std::string& name) {
                           return value_of(*std::ranges::find(parameters_, name, &Parameter::name));
                         }};
    for (const Parameter& parameter : parameters_) {
      if (given_.contains(parameter.name)) context.names.push_back(parameter.name);
    }
    return context;
  }

  void read_parameter(const Parameter& parameter) {
    const auto text = given_.find(parameter.name);
    if (text == given_.end()) return arguments_.list.push_back(placeholder(parameter));
    Array value = value_of(parameter);
    if (value.view().rank() == 0 && !takes_only_arrays(parameter)) {
      const bool has_own_type = parameter.element || file_in(text->second) || is_like(text->second);
      arguments_.list.push_back(has_own_type ? Arg(value.data(), value.view().type())
                                             : plain_number(value));
      return;
    }
    if (function_.is_global() && parameter.kind != Parameter::Kind::array) {
      value = realigned(value, cuda_alignment);
    }
    arguments_.list.emplace_back(value);
    arguments_.arrays.push_back({parameter.name, value});
    if (!parameter.read_only) arguments_.written.push_back(value);
  }

  const CommandLine& line_;
  const Module& module_;
  const Function& function_;
  Given given_;
  const std::vector<Parameter>& parameters_;
  std::map<std::string, std::optional<Array>> values_;  // Nothing for one that is being read.
  Arguments arguments_;
};

}  // namespace

Arguments read_arguments(const CommandLine& line, const Module& module, const Function& function,
                         const Overloads& overloads, Missing missing) {
  return ArgumentReader(line, module, function, overloads).read(missing);
}

}  // namespace jitrun::cli
