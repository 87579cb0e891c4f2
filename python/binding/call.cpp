#include "python/binding/call.h"

#include <nanobind/stl/complex.h>
#include <algorithm>

#include "python/binding/elements.h"
#include "python/binding/supervision.h"

namespace jitrun::python {
namespace {

using Keywords = std::vector<std::pair<std::string_view, nb::handle>>;

// Its own name or, for a member of a struct of arrays, the struct's.
std::string_view keyword_of(const Parameter& parameter) {
  return std::string_view(parameter.name).substr(0, parameter.name.find_first_of(".["));
}

bool has_parameter(const Signature& signature, std::string_view name) {
  return std::ranges::count(signature, name, keyword_of) != 0;
}

// Only a class that was defined in Python can be one.
bool is_dataclass(nb::handle object) {
  PyTypeObject* type = Py_TYPE(object.ptr());
  return PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) != 0 &&
         type->tp_as_buffer->bf_getbuffer == nullptr &&
         type->tp_as_mapping->mp_subscript == nullptr &&
         nb::hasattr(object.type(), "__dataclass_fields__");
}

std::string prototype(const std::string& entry, const Signature& signature) {
  std::string list;
  for (const Parameter& parameter : signature) {
    list += (list.empty() ? "" : ", ") + parameter.type + " " + parameter.name;
  }
  return entry + "(" + list + ")";
}

// Sorts `keywords` into the places after the first `given`, or says why they do not fit there.
std::optional<std::string> arrange(Keywords& keywords, const Signature& signature,
                                   std::size_t given) {
  const auto place = [&](const Keywords::value_type& keyword) -> std::size_t {
    return std::ranges::find(signature, keyword.first, keyword_of) - signature.begin();
  };
  for (const auto& keyword : keywords) {
    const std::string name(keyword.first);
    if (place(keyword) == signature.size()) {
      const bool is_option = std::ranges::count(known_options(), name, &OptionInfo::name) != 0;
      return "there is no parameter '" + name + "'" +
             (is_option ? ". Give that option where the source is registered" : "");
    }
    if (place(keyword) < given) return "argument '" + name + "' is given twice";
  }
  std::ranges::sort(keywords, {}, place);
  for (const auto& keyword : keywords) {
    if (place(keyword) == given) {
      given += std::ranges::count(signature, keyword.first, keyword_of);
      continue;
    }
    const Parameter& missing = signature[given];
    return "argument '" + missing.name + "' is missing" +
           (missing.has_default ? ", and only the last ones can be left to their defaults" : "");
  }
  return std::nullopt;
}

nb::object number_of(const Result& result, DType dtype) {
  if (dtype == DType::float64) return nb::cast(result.value<double>());
  if (dtype == DType::int64) return nb::cast(result.value<std::int64_t>());
  switch (dtype == DType::bfloat16 ? 'f' : kind_of(dtype)) {
    case 'b': return nb::cast(result.value<bool>());
    case 'i': return nb::cast(result.value<std::int64_t>());
    case 'u': return nb::cast(result.value<std::uint64_t>());
    case 'f': return nb::cast(result.value<double>());
    default: return nb::cast(result.value<std::complex<double>>());
  }
}

nb::tuple to_tuple(const std::vector<Field>& fields) {
  nb::list numbers;
  for (const Field& field : fields) {
    if (field.dtype == DType::record) continue;  // An array form's output, as a whole.
    numbers.append(nb::make_tuple(field.name, name(field.dtype), field.offset));
  }
  return nb::tuple(numbers);
}

// Its text continues "the argument is ...". Empty if they agree.
std::string struct_mismatch(nb::handle dtype, const nb::tuple& fields, const std::string& type) {
  return nb::cast<std::string>(imported("jitrun._records", "mismatch")(dtype, fields, type));
}

nb::object dtype_of(nb::handle array) { return nb::getattr(array, "dtype", nb::none()); }

}  // namespace

const std::vector<Signature>& BoundFunction::signatures() {
  if (!signatures_) {
    auto found = without_gil([&] { return function.signatures(); });
    if (!signatures_) signatures_ = std::move(found);  // Another thread may be reading them.
  }
  return *signatures_;
}

void BoundFunction::check_struct(std::size_t position, nb::handle dtype) {
  if (const auto last = checked_dtypes_.find(position);
      last != checked_dtypes_.end() && last->second.is(dtype)) {
    return;
  }
  std::string problem;
  for (std::size_t k = 0; k < signatures().size(); ++k) {
    const Signature& signature = signatures()[k];
    if (position >= signature.size()) continue;
    const Parameter& parameter = signature[position];
    if (parameter.element && parameter.element->dtype != DType::record) continue;
    const auto fields = without_gil([&] { return function.parameter_fields(k, position); });
    problem = struct_mismatch(dtype, to_tuple(fields), parameter.type);
    if (problem.empty()) break;
  }
  if (!problem.empty()) throw ArgumentError(problem);
  checked_dtypes_[position] = nb::borrow(dtype);
}

[[gnu::noinline]] void BoundFunction::show_warnings(Cache cache) {
  if (is_quiet || (warnings_shown_ && cache == Cache::memory)) return;
  const std::vector<std::string> all = without_gil([&] { return function.warnings(); });
  const std::size_t shown = warnings_shown_.value_or(0);
  warnings_shown_ = std::max(shown, all.size());
  for (std::size_t k = shown; k < all.size(); ++k) {
    const nb::object category = imported("jitrun._errors", "CompileWarning");
    if (PyErr_WarnEx(category.ptr(), all[k].c_str(), 1) != 0) throw nb::python_error();
  }
}

// Flattened, so that the rest of the report is never made.
[[gnu::flatten]] void BoundFunction::show_warnings(const Result& result) {
  const Cache cache = result.report().cache;
  if (!warnings_shown_ || cache != Cache::memory) show_warnings(cache);
}

nb::object plain_value_of(const Result& result) {
  const auto type = result.type();
  if (!result.arrays().empty() || (type && type->dtype == DType::record)) return {};
  return type ? number_of(result, type->dtype) : nb::none();
}

BoundFunction& callable(BoundFunction& function) {
  if (!function.is_global) return function;
  throw ArgumentError(function.function.entry() + " is a __global__ kernel, so it needs a grid. " +
                      "Write kernel[grid, block](...) or kernel.forall(n)(...).");
}

Call::Call(BoundFunction& callee, Arguments& arguments, Objects args, nb::handle keywords)
    : callee_(callee), borrowed_(arguments.borrowed), args_(arguments.values) {
  for (const auto& [position, view] : arguments.unsettled) {
    try {
      args_[position] = settle(position, args[position], view);
    } catch (const ArgumentError& error) {
      refuse(position, error);
    }
  }
  for (const nb::handle argument : args.subspan(args_.size())) add(argument);
  if (keywords.is_valid() && nb::len(keywords) != 0) add_keywords(nb::borrow<nb::dict>(keywords));
}

// Of the first overload that has so many.
const Parameter* Call::parameter_at(std::size_t position) {
  for (const Signature& signature : callee_.signatures()) {
    if (position < signature.size()) return &signature[position];
  }
  return nullptr;
}

// The members that are to fill the next parameters, if those are the members of a struct of arrays.
std::optional<nb::list> Call::spread(nb::handle argument) {
  const Parameter* next = next_parameter();
  const std::size_t end = next != nullptr ? next->name.find_first_of(".[") : std::string::npos;
  if (end == std::string::npos) return std::nullopt;
  nb::list paths;
  for (const Signature& signature : callee_.signatures()) {
    if (args_.size() >= signature.size() || &signature[args_.size()] != next) continue;
    for (const Parameter& member : std::span(signature).subspan(args_.size()))
      paths.append(member.name);
  }
  return nb::cast<nb::list>(imported("jitrun._records", "spread")(
      callee_.function.entry(), next->name.substr(0, end), argument, paths));
}

void Call::add(nb::handle argument) {
  // The look-up of the parameter is kept off the path of ordinary arguments.
  if (PyTuple_Check(argument.ptr()) || is_dataclass(argument)) [[unlikely]] {
    if (const auto members = spread(argument)) {
      for (const nb::handle member : *members) add_one(member);
      kept_.push_back(*members);
      return;
    }
  }
  add_one(argument);
}

void Call::add_one(nb::handle argument) {
  const std::size_t position = args_.size();
  const auto add_scalar = [&](auto... scalar) { args_.emplace_back(scalar...); };
  try {
    if (with_scalar(argument, add_scalar)) return;
    const View view = borrow(argument);
    needs_parameter(view) ? args_.emplace_back(settle(position, argument, view))
                          : args_.emplace_back(view);
  } catch (const ArgumentError& error) {
    refuse(position, error);
  }
}

// The text of `error` continues "the argument is ...".
void Call::refuse(std::size_t position, const ArgumentError& error) {
  const Parameter* parameter = parameter_at(position);
  const std::string name =
      parameter != nullptr ? "'" + parameter->name + "'" : std::to_string(position + 1);
  throw ArgumentError(callee_.function.entry() + ": argument " + name + " is " + error.what());
}

View Call::borrow(nb::handle argument) {
  try {
    return borrowed_.borrow(argument);
  } catch (const NotAnArray&) {
    const Parameter* parameter = next_parameter();
    if (parameter == nullptr || parameter->kind != Parameter::Kind::value) throw;
    const bool is_struct = parameter->element && parameter->element->dtype == DType::record;
    throw ArgumentError(describe_type(argument) + ", but the parameter is " + parameter->type +
                        (is_struct ? ". Pass a structured NumPy scalar." : ". Pass a number."));
  }
}

Arg Call::settle(std::size_t position, nb::handle argument, View view) {
  const Parameter* parameter = parameter_at(position);
  if (parameter != nullptr && parameter->element) view = fit_record(view, *parameter->element);
  // The library reports a struct of another size.
  if (view.dtype() == DType::record && parameter != nullptr && view.type() == parameter->element)
    callee_.check_struct(position, dtype_of(argument));
  // NumPy's scalars arrive as arrays of no dimensions, but a parameter may want a real one.
  const bool wants_array = parameter != nullptr && (parameter->kind == Parameter::Kind::pointer ||
                                                    parameter->kind == Parameter::Kind::array);
  if (view.rank() != 0 || view.on_device() || wants_array) return view;
  return {view.data(), view.type()};
}

void Call::add_keywords(const nb::dict& keywords) {
  const std::vector<Signature>& overloads = callee_.signatures();
  Keywords named;
  Keywords settings;
  for (const auto [key, value] : keywords) {
    const auto name = nb::cast<std::string_view>(key);
    const bool is_setting =
        (name == "out" && !callee_.function.is_global()) || name == "stream" || name == "stop";
    const bool is_parameter = std::ranges::any_of(
        overloads, [&](const Signature& signature) { return has_parameter(signature, name); });
    (is_setting && !is_parameter ? settings : named).emplace_back(name, value);
  }

  std::string refusals;
  const bool fits = named.empty() || std::ranges::any_of(overloads, [&](const Signature& overload) {
                      const auto problem = arrange(named, overload, args_.size());
                      if (!problem) return true;
                      const std::string& entry = callee_.function.entry();
                      refusals += (refusals.empty() ? "" : "\n") + entry + ": " + *problem +
                                  ". The call is " + prototype(entry, overload) + ".";
                      return false;
                    });
  if (!fits) throw ArgumentError(refusals);
  for (const auto& keyword : named) add(keyword.second);
  for (const auto& [name, value] : settings) {
    if (!value.is_none()) set(name, value);
  }
}

// A buffer does not tell a struct's alignment, so that comes from the parameter or the result.
View Call::fit_output(nb::handle array) {
  const std::string what = callee_.function.entry() + ": out";
  View out = borrowed_.borrow(array, what);
  if (out.dtype() != DType::record) return out;
  ElementType wanted = out.type();
  std::vector<Field> fields;
  if (const Parameter* parameter = next_parameter();
      parameter != nullptr && parameter->element && parameter->element->dtype == DType::record) {
    wanted = *parameter->element;
    fields = without_gil([&] { return callee_.function.parameter_fields(0, args_.size()); });
  } else {
    fields = without_gil([&] { return callee_.function.result_fields(args_); });
    for (const Field& field : fields) {
      if (field.dtype == DType::record) continue;
      wanted.alignment = std::max(wanted.alignment, ElementType(field.dtype).alignment);
    }
  }
  const std::string problem = struct_mismatch(dtype_of(array), to_tuple(fields), "the result");
  if (!problem.empty()) throw ArgumentError(what + " is " + problem);
  return fit_record(out, wanted);
}

void Call::set(std::string_view setting, nb::handle value) {
  const std::string& entry = callee_.function.entry();
  if (setting == "stream") {
    stream_ = value;
  } else if (setting == "out") {
    options_.out = fit_output(value);
  } else if (nb::isinstance<std::stop_source>(value)) {
    options_.stop = nb::cast<std::stop_source&>(value).get_token();
  } else {
    throw ArgumentError(entry + ": stop is " + describe_type(value) + ". Pass a jitrun.Stop.");
  }
}

Result Call::run(const Grid* grid) {
  const Function& function = callee_.function;
  if (grid != nullptr && stream_.is_none()) stream_ = grid->stream;
  // A CPU target should refuse a GPU's array as such, and not the stream that came with it.
  const bool has_stream =
      callee_.target == Target::cuda || callee_.target == Target::automatic || !stream_.is_none();
  const auto on_stream = [&](const Stream& stream) {
    if (has_stream) options_.stream = stream;
    if (grid == nullptr) return function.call(args_, options_);
    LaunchConfig config = grid->config;
    config.stream = options_.stream;
    config.stop = options_.stop;
    return function.launch(config, args_);
  };
  return supervise(options_.stop, [&](Pace) { return borrowed_.run(stream_, on_stream); });
}

bool Call::is_compiled() const {
  return without_gil([&] { return callee_.function.is_compiled(args_); });
}

Cache Call::compile() {
  const Cache cache = without_gil([&] { return callee_.function.compile(args_); });
  callee_.show_warnings(cache);
  return cache;
}

std::string Call::inspect(Listing listing) {
  return without_gil([&] { return callee_.function.inspect(listing, args_); });
}

nb::object Call::value_of(const Result& result) const {
  const std::vector<Array>& arrays = result.arrays();
  // An array function's result has a value only where it has no dimensions.
  if (!arrays.empty() && arrays[0].view().rank() != 0 && result.type()) return members_of(result);
  if (const auto type = result.type(); type && (arrays.empty() || !options_.out)) {
    return type->dtype == DType::record ? record_of(result, *type) : number_of(result, type->dtype);
  }
  if (arrays.empty()) return nb::none();
  if (arrays.size() == 1) return sole_output(arrays[0]);
  return members_of(result);
}

nb::object Call::members_of(const Result& result) const {
  const auto fields = without_gil([&] { return callee_.function.result_fields(args_); });
  const std::size_t count = result.arrays().size();
  nb::list arrays;
  nb::list placed;
  bool are_outputs = !result.type();  // Of guvectorize, which has a parameter for each.
  for (std::size_t k = 0; k < count; ++k) {
    arrays.append(borrowed_.output(result.arrays()[k]));
    placed.append(nb::make_tuple(fields[k].name, arrays[k], fields[k].offset));
    are_outputs &= has_parameter(callee_.signatures()[0], fields[k].name);
  }
  if (are_outputs) return nb::tuple(arrays);
  const auto type = result.type();
  std::string bytes(type ? type->size : 0, '\0');
  if (type) result.read(bytes.data(), *type);
  return imported("jitrun._records", "unpack_with_arrays")(
      nb::bytes(bytes.data(), bytes.size()),
      to_tuple({fields.begin() + static_cast<std::ptrdiff_t>(count), fields.end()}), placed);
}

nb::tuple Call::record_fields() const {
  return to_tuple(without_gil([&] { return callee_.function.result_fields(args_); }));
}

nb::object Call::record_of(const Result& result, ElementType type) const {
  std::string bytes(type.size, '\0');
  result.read(bytes.data(), type);
  return imported("jitrun._records", "unpack")(nb::bytes(bytes.data(), bytes.size()),
                                               record_fields());
}

nb::object Call::sole_output(const Array& array) const {
  if (array.dtype() != DType::record || options_.out) return borrowed_.output(array);
  const nb::tuple fields = record_fields();
  if (fields.empty()) return borrowed_.output(array);
  return borrowed_.output(
      array, imported("jitrun._records", "dtype_of")(array.view().type().size, fields));
}

nb::list Call::lenders() const {
  nb::list all = borrowed_.lenders();
  all.append(stream_);
  return all;
}

}  // namespace jitrun::python
