#include "cli/data/values.h"

#include "cli/data/generators.h"
#include "cli/data/guarded.h"
#include "cli/data/npy.h"
#include "cli/data/numbers.h"
#include "cli/data/table.h"

namespace jitrun::cli {
namespace {

constexpr const char* kinds_of_array =
    "An array is a list (1,2,3), a generator (zeros:10), or a .npy, .csv, .tsv or .txt file";

class ValueReader {
 public:
  ValueReader(const Parameter& parameter, std::string_view text, std::uint64_t seed)
      : parameter_(parameter), whole_(text), text_(trim(text)), seed_(seed) {
    const std::string_view suffix = text_.substr(text_.rfind(':') + 1);
    for (const DType dtype : number_types()) {
      if (name(dtype) != suffix || suffix == text_) continue;
      stated_ = dtype;
      text_.remove_suffix(suffix.size() + 1);
    }
  }

  Array read() const {
    if (text_.empty()) complain("the value is missing. For an empty array, write []");
    if (const auto path = file_in(text_)) return from_file(*path);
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

  Array from_file(const std::string& path) const {
    const std::string column(text_.substr(std::min(path.size() + 1, text_.size())));
    InputFile file(path);
    if (!lowercase(path).ends_with(".npy")) {
      Array table = read_table(path, file.read_all(), {dtype(), parameter_.rank, column});
      if (parameter_.kind != Parameter::Kind::value || table.size() != 1) return table;
      const Array number = guarded_array(table.dtype(), {});
      number.copy_from(table);
      return number;
    }
    if (!column.empty()) complain("a .npy file has no named columns");
    Array array = read_npy(file);
    if (stated_ && stated_ != array.dtype()) {
      complain(fmt::format("a .npy file keeps its own type, here {}", name(array.dtype())));
    }
    return parameter_.kind == Parameter::Kind::pointer ? in_c_order(array) : array;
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
      complain("the generators are zeros, ones, arange and rand" +
               after_stop(suggestion(parts[0], generator_names())));
    }
    if (parts.size() != 2 || parts[1].empty()) {
      Words names;
      for (const DType known : number_types()) names.emplace_back(name(known));
      complain(fmt::format("a generator is KIND:SHAPE or KIND:SHAPE:TYPE, and the types are {}{}",
                           join(names), after_stop(suggestion(parts.back(), names))));
    }
    Dims shape;
    for (const std::string_view extent : split_list(parts[1], "x")) {
      shape.push_back(
          read_count(extent, fmt::format("{}={}: each extent", parameter_.name, whole_)));
    }
    const DType type = dtype();
    try {
      return generate(parts[0], type, shape, parameter_.name, seed_);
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
  std::uint64_t seed_;
};

}  // namespace

Array read_value(const Parameter& parameter, std::string_view text, std::uint64_t seed) {
  return ValueReader(parameter, text, seed).read();
}

std::optional<std::string> file_in(std::string_view text) {
  const std::string lower = lowercase(text) + ":";
  std::size_t end = none;
  for (const std::string_view ending : {".npy:", ".csv:", ".tsv:", ".txt:"}) {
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
  const bool is_fixed = parameter.element && parameter.element->size != 0;
  return is_fixed ? *parameter.element : ElementType(DType::float64);
}

}  // namespace jitrun::cli
