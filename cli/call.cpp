#include "cli/call.h"

#include <algorithm>

#include "cli/data/values.h"
#include "cli/faults.h"
#include "cli/launch.h"
#include "cli/source.h"

namespace jitrun::cli {
namespace {

using Clock = std::chrono::steady_clock;

const Named* find_in(const std::vector<Named>& list, const std::string& name) {
  const auto found = std::ranges::find(list, name, &Named::name);
  return found != list.end() ? &*found : nullptr;
}

[[noreturn]] void refuse_unknown(const std::string& name, std::string_view flag,
                                 const Words& known) {
  refuse("{}: there is no array '{}'.{} There are: {}.", flag, name, suggestion(name, known),
         known.empty() ? "none" : join(known));
}

std::string returned_name(const std::string& field) {
  return "return" + (field.empty() || field[0] == '[' ? field : "." + field);
}

}  // namespace

const Named* Outcome::try_find(const std::string& name) const {
  if (const Named* array = find_in(arrays, name)) return array;
  if (const Named* value = find_in(returned, name)) return value;
  return find_in(returned, returned_name(name));
}

const Named& Outcome::find(const std::string& name, std::string_view flag) const {
  if (const Named* found = try_find(name)) return *found;
  Words known;
  for (const std::vector<Named>* list : {&arrays, &returned}) {
    for (const Named& named : *list) known.push_back(named.name);
  }
  refuse_unknown(name, flag, known);
}

Call::Call(const CommandLine& line)
    : module_(load_source(line)),
      function_(module_.function()),
      launch_(launch_of(line, function_)) {
  if (function_.is_global() && !launch_) {
    refuse("{} is a __global__ kernel. Give --grid and --block, or --n.", function_.entry());
  }
  function_.device();  // Starting a GPU is no part of the compile's time.

  auto start = Clock::now();
  const Overloads overloads = function_.signatures();
  compile_ms_ = milliseconds_since(start);
  arguments_ = read_arguments(line, module_, function_, overloads, Missing::refuse);
  start = Clock::now();
  cache_ = function_.compile(arguments_.list);
  compile_ms_ += milliseconds_since(start);
  result_fields_ = function_.result_fields(arguments_.list);
  if (arguments_.out_text) read_out(*arguments_.out_text, line.seed);
  for (const auto& [name, value] : arguments_.variables) require(name, name);
}

void Call::read_out(const std::string& text, std::uint64_t seed) {
  if (result_fields_.empty() || result_fields_[0].name != "out") {
    refuse("{} has no parameter or array result 'out'.", function_.entry());
  }
  out_ = read_value(
      {.name = "out", .kind = Parameter::Kind::array, .element = result_fields_[0].dtype}, text,
      context_of(arguments_.arrays, seed));
  arguments_.arrays.push_back({"out", *out_});
  arguments_.written.push_back(*out_);
}

void Call::watch(const Variable& variable) {
  if (find_in(variables_, variable.name) != nullptr) return;
  variables_.push_back({variable.name, Array::empty(variable.element, {variable.size})});
}

std::optional<Array> Call::require(const std::string& name, std::string_view flag) {
  if (const Named* argument = find_in(arguments_.arrays, name)) return argument->array;
  if (name == "return" && !function_.is_global()) return std::nullopt;
  Words known;
  for (const Named& argument : arguments_.arrays) known.push_back(argument.name);
  // The fields are a struct's numbers or an array form's outputs.
  for (const Field& field : result_fields_) {
    if (field.dtype == DType::record) continue;
    if (name == field.name || name == returned_name(field.name)) return std::nullopt;
    if (!contains(known, field.name)) known.push_back(field.name);
  }
  for (const Variable& variable : module_.variables()) {
    if (variable.element.dtype == DType::record) continue;
    known.push_back(variable.name);
    if (variable.name != name) continue;
    watch(variable);
    return find_in(variables_, name)->array;
  }
  refuse_unknown(name, flag, known);
}

void Call::make_repeatable() {
  for (const Array& array : arguments_.written) {
    originals_.emplace_back(Array::empty(array.dtype(), array.shape())).copy_from(array);
  }
  if (!function_.is_global()) return;
  // These come first, so that the values which the user gave are set over them.
  for (const Variable& variable : module_.variables()) {
    const Array initial = Array::empty(variable.element, {variable.size});
    module_.get(variable.name, initial.view());
    arguments_.variables.emplace(arguments_.variables.begin(), variable.name, initial);
    if (variable.element.dtype != DType::record) watch(variable);
  }
}

bool Call::is_input(const Array& array) const {
  const auto is_same = [&](const Array& other) { return other.data() == array.data(); };
  return std::ranges::any_of(arguments_.arrays, is_same, &Named::array) &&
         std::ranges::none_of(arguments_.written, is_same);
}

Outcome Call::run() {
  for (std::size_t k = 0; k < originals_.size(); ++k) originals_[k].copy_to(arguments_.written[k]);
  for (const auto& [name, value] : arguments_.variables) module_.set(name, value);
  CallOptions options;
  if (out_) options.out = out_->view();

  const FaultWatch faults(function_.entry(), arguments_.arrays);
  const auto start = Clock::now();
  const Result result = launch_ ? function_.launch(*launch_, arguments_.list)
                                : function_.call(arguments_.list, options);
  result.wait();
  const double call_ms = milliseconds_since(start);
  faults.check_margins();

  Outcome outcome{.entry = function_.entry(), .report = result.report(), .compile_ms = compile_ms_};
  // An array form may need more code than its inputs foretold, as for an `out` of another type.
  if (outcome.report.cache != Cache::miss) outcome.report.cache = cache_;
  outcome.run_ms = std::max(call_ms - outcome.report.transfer_ms, 0.0);
  collect(result, outcome);
  return outcome;
}

void Call::collect(const Result& result, Outcome& outcome) const {
  if (const auto type = result.type()) {
    const Array whole = Array::empty(*type, {});
    result.read(whole.data(), *type);
    const bool is_struct = type->dtype == DType::record;
    const auto arrays =
        static_cast<std::ptrdiff_t>(result.arrays().size());  // They are listed first.
    const std::vector<Field> numbers(result_fields_.begin() + arrays, result_fields_.end());
    for (const Field& field : is_struct ? numbers : std::vector{Field{"", type->dtype}}) {
      if (field.dtype == DType::record) continue;
      const Array number = Array::empty(field.dtype, {});
      std::memcpy(number.data(), &bytes_of(whole)[field.offset], bytes_of(number).size());
      outcome.returned.push_back({returned_name(field.name), number});
    }
  }
  outcome.arrays = arguments_.arrays;
  for (std::size_t k = 0; k < result.arrays().size(); ++k) {
    const std::string& name = result_fields_.at(k).name;
    const Array& output = result.arrays()[k];
    if (output.dtype() != DType::record) {
      if (find_in(outcome.arrays, name) == nullptr) outcome.arrays.push_back({name, output});
    } else if (!result.type()) {
      refuse("{}: '{}' is an array of structs, which only the library can read.", outcome.entry,
             name);
    }
  }
  for (const Named& variable : variables_) {
    module_.get(variable.name, variable.array.view());
    outcome.arrays.push_back(variable);
  }
}

}  // namespace jitrun::cli
