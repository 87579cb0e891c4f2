#include "cli/data/values.h"

#include "cli/data/generators.h"
#include "cli/data/guarded.h"
#include "cli/data/npy.h"
#include "cli/data/npz.h"
#include "cli/data/numbers.h"
#include "cli/data/png_reader.h"
#include "cli/data/table.h"

namespace jitrun::cli {
namespace {

constexpr const char* kinds_of_array =
    "An array is a list (1,2,3), a generator (zeros:10), or a .npy, .npz, .png, .csv, .tsv "
    "or .txt file";

bool has_fixed_element(const Parameter& parameter) {
  return parameter.element && parameter.element->size != 0;
}

class ValueReader {
 public:
  ValueReader(const Parameter& parameter, std::string_view text, const ValueContext& context)
      : parameter_(parameter), whole_(text), text_(trim(text)), context_(context) {
    const std::string_view suffix = text_.substr(text_.rfind(':') + 1);
    // After these comes an array's name, even one such as "int8".
    const std::string_view before = text_.substr(0, text_.size() - suffix.size());
    if (before == "like:" || lowercase(before).ends_with(".npz:")) return;
    for (const DType dtype : number_types()) {
      if (name(dtype) != suffix || suffix == text_) continue;
      stated_ = dtype;
      text_.remove_suffix(suffix.size() + 1);
    }
  }

  Array read() const {
    if (text_.empty()) complain("the value is missing. For an empty array, write []");
    if (const auto path = file_in(text_)) return from_file(*path);
    if (is_like(text_)) return zeros_like(std::string(text_.substr(text_.find(':') + 1)));
    if (text_.find(':') != none) return generated();
    if (takes_only_arrays(parameter_) || text_.find_first_of(",[") != none) return list();
    return scalar();
  }

 private:
  [[noreturn]] void complain(std::string_view problem) const {
    refuse("{}={}: {}{}", parameter_.name, whole_, problem, problem.ends_with('?') ? "" : ".");
  }

  DType dtype() const {
    const DType chosen = stated_.value_or(element_type_for(parameter_).dtype);
    if (chosen == DType::record || chosen == DType::bfloat16) {
      complain(fmt::format("the parameter is {}, and only the library can pass {}", parameter_.type,
                           chosen == DType::record ? "structs" : "bfloat16"));
    }
    return chosen;
  }

  // Nothing if the value is free to keep a type of its own.
  std::optional<DType> required_dtype() const {
    return stated_ || has_fixed_element(parameter_) ? std::optional(dtype()) : std::nullopt;
  }

  Array from_file(const std::string& path) const {
    const std::string part(text_.substr(std::min(path.size() + 1, text_.size())));
    const std::string ending = lowercase(path.substr(path.rfind('.')));
    InputFile file(path);
    if (ending == ".npz") return from_numpy(read_npz(file, part), ending);
    if (ending != ".npy" && ending != ".png") return from_table(file, part);
    if (!part.empty()) complain(fmt::format("a {} file has no named columns", ending));
    if (ending == ".npy") return from_numpy(read_npy(file), ending);
    return read_png(file, {.dtype = required_dtype(), .has_channel_axis = parameter_.rank == 3});
  }

  Array from_table(InputFile& file, const std::string& column) const {
    Array table = read_table(file.name(), file.read_all(), {dtype(), parameter_.rank, column});
    if (parameter_.kind != Parameter::Kind::value || table.size() != 1) return table;
    const Array number = guarded_array(table.dtype(), {});
    number.copy_from(table);
    return number;
  }

  Array from_numpy(const Array& array, std::string_view ending) const {
    if (stated_ && stated_ != array.dtype()) {
      complain(fmt::format("a {} file keeps its own type, here {}", ending, name(array.dtype())));
    }
    return parameter_.kind == Parameter::Kind::pointer ? in_c_order(array) : array;
  }

  Array zeros_like(const std::string& other) const {
    if (other.find(':') != none) refuse_form("it is like:NAME or like:NAME:TYPE");
    if (!contains(context_.names, other)) {
      Words others = context_.names;
      std::erase(others, parameter_.name);
      complain(fmt::format("no argument '{}' is given.{} The others are: {}", other,
                           suggestion(other, others), others.empty() ? "none" : join(others)));
    }
    const Array model = context_.value_of(other);
    return generate("zeros", required_dtype().value_or(model.dtype()), model.shape(),
                    parameter_.name, context_.seed);
  }

  [[noreturn]] void refuse_form(std::string_view form) const {
    Words names;
    for (const DType known : number_types()) names.emplace_back(name(known));
    complain(fmt::format("{}, and the types are {}{}", form, join(names),
                         after_stop(suggestion(text_.substr(text_.rfind(':') + 1), names))));
  }

  // In its own natural type: whether that suits the parameter is for the call to say.
  Array scalar() const {
    const auto as = [&](DType dtype) -> std::optional<Array> {
      const Array number = guarded_array(dtype, {});
      return parse_number(text_, dtype, number.data()) ? std::optional(number) : std::nullopt;
    };
    if (stated_) {
      if (const auto number = as(*stated_)) return *number;
      complain(fmt::format("that is not a value of type {}", name(*stated_)));
    }
    if (parse_exactly<std::int64_t>(text_)) return *as(DType::int64);
    if (parse_exactly<std::uint64_t>(text_)) return *as(DType::uint64);
    // 1e6 is how people type a count. With a point, as 2.0, it stays a floating number.
    if (is_integer(element_type_for(parameter_).dtype) && text_.find('.') == none) {
      if (const auto count = as(DType::int64)) return *count;
    }
    for (const DType dtype : {DType::float64, DType::bool_, DType::complex128}) {
      if (const auto number = as(dtype)) return *number;
    }
    complain(parameter_.kind == Parameter::Kind::value
                 ? fmt::format("the parameter is {}, and that is not a number", parameter_.type)
                 : fmt::format("that is not a number. {}", kinds_of_array));
  }

  Array list() const {
    std::string_view inner = text_;
    if (inner.starts_with('[') && inner.ends_with(']')) {
      inner = trim(inner.substr(1, inner.size() - 2));
    }
    if (inner.starts_with('[')) complain("a list has one dimension; use a file or a generator");
    const std::vector<std::string_view> items = split_list(inner, ",");
    Array array = guarded_array(dtype(), {items.size()});
    for (std::int64_t k = 0; k < array.size(); ++k) {
      if (parse_number(trim(items[k]), array.dtype(), element_at(array, k))) continue;
      complain(fmt::format("'{}' is not a value of type {}. {}", items[k], name(array.dtype()),
                           kinds_of_array));
    }
    return array;
  }

  Array generated() const {
    const std::vector<std::string_view> parts = split_list(text_, ":");
    if (!is_generator(text_)) {
      Words kinds = generator_names();
      kinds.emplace_back("like");
      complain("the generators are zeros, ones, arange and rand" +
               after_stop(suggestion(parts[0], kinds)));
    }
    if (parts.size() != 2 || parts[1].empty()) {
      refuse_form("a generator is KIND:SHAPE or KIND:SHAPE:TYPE");
    }
    Dims shape;
    for (const std::string_view extent : split_list(parts[1], "x")) {
      shape.push_back(
          read_count(extent, fmt::format("{}={}: each extent", parameter_.name, whole_)));
    }
    const DType type = dtype();
    try {
      return generate(parts[0], type, shape, parameter_.name, context_.seed);
    } catch (const ArgumentError& error) {
      complain(error.what());
    }
  }

  static std::string after_stop(const std::string& sentence) {
    return sentence.empty() ? "" : "." + sentence;
  }

  const Parameter& parameter_;
  std::string_view whole_;
  std::string_view text_;  // Without a type.
  std::optional<DType> stated_;
  const ValueContext& context_;
};

}  // namespace

ValueContext context_of(const std::vector<Named>& arrays, std::uint64_t seed) {
  ValueContext context{.seed = seed, .value_of = [&arrays](const std::string& name) {
                         return std::ranges::find(arrays, name, &Named::name)->array;
                       }};
  for (const Named& named : arrays) context.names.push_back(named.name);
  return context;
}

Array read_value(const Parameter& parameter, std::string_view text, const ValueContext& context) {
  return ValueReader(parameter, text, context).read();
}

std::optional<std::string> file_in(std::string_view text) {
  const std::string lower = lowercase(text) + ":";
  std::size_t end = none;
  for (const std::string_view ending : {".npy:", ".npz:", ".png:", ".csv:", ".tsv:", ".txt:"}) {
    if (const std::size_t at = lower.find(ending); at != none) {
      end = std::min(end, at + ending.size() - 1);
    }
  }
  return end == none ? std::nullopt : std::optional<std::string>(text.substr(0, end));
}

bool is_generator(std::string_view text) {
  const std::size_t colon = text.find(':');
  return colon != none && contains(generator_names(), text.substr(0, colon));
}

ElementType element_type_for(const Parameter& parameter) {
  return has_fixed_element(parameter) ? *parameter.element : ElementType(DType::float64);
}

}  // namespace jitrun::cli
