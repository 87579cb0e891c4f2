#include "cli/values.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "cli/npy.h"

namespace jitrun::cli {
namespace {

std::string_view trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// Whether the whole of `text` is a T, which it then sets.
template <class T>
bool parse(std::string_view text, T& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if constexpr (std::is_same_v<T, bool>) {
    value = text == "true" || text == "True" || text == "1";
    return value || text == "false" || text == "False" || text == "0";
  } else if constexpr (Complex<T>) {
    typename T::value_type real = 0;
    typename T::value_type imaginary = 0;
    std::size_t sign = text.size();
    if (text.ends_with('j')) {
      sign = text.find_last_of("+-");
      if (sign != 0 && sign != std::string_view::npos && (text[sign - 1] | ' ') == 'e')
        sign = text.find_last_of("+-", sign - 1);
      if (sign == std::string_view::npos) sign = 0;
      if (!parse(text.substr(sign, text.size() - sign - 1), imaginary)) return false;
    }
    const bool valid = (sign == 0 && !text.empty()) || parse(text.substr(0, sign), real);
    value = {real, imaginary};
    return valid;
  } else if constexpr (std::is_same_v<T, _Float16> || std::is_same_v<T, float>) {
    double wide = 0;
    const bool valid = parse(text, wide);
    value = static_cast<T>(wide);
    return valid;
  } else {
    const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
    return result.ec == std::errc() && result.ptr == text.data() + text.size();
  }
}

// SplitMix64: each element is a function of its position, so no state is kept.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Only as many bits as T holds, so that rounding cannot reach 1.
template <class T>
T uniform(std::uint64_t stream, std::uint64_t position) {
  if constexpr (Complex<T>) {
    using Real = T::value_type;
    return {uniform<Real>(stream, position), uniform<Real>(~stream, position)};
  } else {
    constexpr int digits = sizeof(T) == 8 ? 53 : sizeof(T) == 4 ? 24 : 11;
    const std::uint64_t bits = scramble(stream + ((position + 1) * 0x9e3779b97f4a7c15));
    return static_cast<T>(static_cast<double>(bits >> (64 - digits)) /
                          static_cast<double>(1ULL << digits));
  }
}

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

  std::variant<Data, Arg> read() const {
    if (whole_.ends_with(".npy")) return from_file();
    for (const std::string_view extension : {".csv", ".tsv", ".txt"}) {
      if (whole_.find(extension) != std::string_view::npos) {
        complain("this version of jitrun reads arrays from .npy files only");
      }
    }
    if (text_.find(':') != std::string_view::npos) return Data(generate());
    const bool takes_array =
        parameter_.kind == Parameter::Kind::array || parameter_.kind == Parameter::Kind::pointer;
    if (takes_array || text_.find_first_of(",[") != std::string_view::npos) return Data(list());
    return scalar();
  }

 private:
  [[noreturn]] void complain(std::string_view problem) const {
    refuse("{}={}: {}.", parameter_.name, whole_, problem);
  }

  DType dtype() const {
    const bool is_fixed = parameter_.element && parameter_.element->size != 0;
    const DType chosen = stated_.value_or(is_fixed ? parameter_.element->dtype : DType::float64);
    if (chosen == DType::record)
      complain(fmt::format("the parameter is {}, and only the library can pass structs",
                           parameter_.type));
    return chosen;
  }

  std::variant<Data, Arg> from_file() const {
    Data data = read_npy(whole_);
    if (data.view.rank() == 0 && parameter_.kind != Parameter::Kind::pointer &&
        parameter_.kind != Parameter::Kind::array) {
      return Arg(data.view.data(), data.view.type());
    }
    return parameter_.kind == Parameter::Kind::pointer ? Data(data.in_c_order()) : data;
  }

  // In its own natural type: whether that suits the parameter is for the call to say.
  Arg scalar() const {
    if (stated_) return {list().data(), *stated_};
    if (std::int64_t number = 0; parse(text_, number)) return number;
    if (std::uint64_t number = 0; parse(text_, number)) return number;
    if (double number = 0; parse(text_, number)) return number;
    if (bool flag = false; parse(text_, flag)) return flag;
    if (std::complex<double> number; parse(text_, number)) return number;
    complain(fmt::format("the parameter is {}, and that is not a number", parameter_.type));
  }

  Array list() const {
    std::string_view inner = text_;
    if (inner.starts_with('[') && inner.ends_with(']'))
      inner = trim(inner.substr(1, inner.size() - 2));
    if (inner.starts_with('['))
      complain("a list has one dimension; use a .npy file or a generator");
    const std::vector<std::string_view> items = split(inner, ',');
    Array array = Array::empty(dtype(), {items.size()});
    with_type(array.dtype(), [&]<class T>(T) {
      for (std::size_t k = 0; k < items.size(); ++k) {
        if (parse(trim(items[k]), elements<T>(array)[k])) continue;
        complain(
            fmt::format("'{}' is not a value of type {}. An array is a list (1,2,3), a generator "
                        "(zeros:10) or a .npy file",
                        items[k], name(array.dtype())));
      }
    });
    return array;
  }

  Array generate() const {
    const std::vector<std::string_view> parts = split(text_, ':');
    const std::string_view kind = parts[0];
    if (kind != "zeros" && kind != "ones" && kind != "arange" && kind != "rand") {
      complain("the generators are zeros, ones, arange and rand");
    }
    if (parts.size() != 2) {
      std::vector<std::string_view> names;
      for (const DType known : number_types()) names.push_back(name(known));
      complain(fmt::format("a generator is KIND:SHAPE or KIND:SHAPE:TYPE, and the types are {}",
                           fmt::join(names, ", ")));
    }
    Dims shape;
    for (const std::string_view extent : split(parts[1], 'x')) {
      shape.push_back(
          read_count(extent, fmt::format("{}={}: each extent", parameter_.name, whole_)));
    }
    Array array = Array::empty(dtype(), shape);
    with_type(array.dtype(), [&]<class T>(T) { fill(kind, elements<T>(array)); });
    return array;
  }

  template <class T>
  void fill(std::string_view kind, std::span<T> values) const {
    const auto from_count = [](std::size_t count) {
      if constexpr (Complex<T>)
        return T(static_cast<T::value_type>(count));
      else
        return static_cast<T>(count);
    };
    if (kind == "zeros" || kind == "ones") {
      std::ranges::fill(values, from_count(kind == "ones" ? 1 : 0));
    } else if (kind == "arange") {
      if constexpr (std::is_integral_v<T>) {
        if (!values.empty() &&
            values.size() - 1 > static_cast<std::uint64_t>(std::numeric_limits<T>::max())) {
          complain(fmt::format("{} does not fit in {}", values.size() - 1, name(dtype())));
        }
      }
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = from_count(k);
    } else if constexpr (std::is_integral_v<T>) {
      complain(fmt::format("rand is uniform in [0, 1), which {} cannot hold", name(dtype())));
    } else {
      std::uint64_t stream = scramble(seed_);
      for (const char c : parameter_.name)
        stream = scramble(stream + static_cast<unsigned char>(c));
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = uniform<T>(stream, k);
    }
  }

  const Parameter& parameter_;
  std::string_view whole_;
  std::string_view text_;  // Without a type.
  std::optional<DType> stated_;
  std::uint64_t seed_;
};

}  // namespace

std::variant<Data, Arg> read_value(const Parameter& parameter, std::string_view text,
                                   std::uint64_t seed) {
  return ValueReader(parameter, text, seed).read();
}

std::int64_t read_count(std::string_view text, std::string_view what) {
  std::int64_t count = 0;
  if (!parse(trim(text), count) || count < 0)
    refuse("{} must be a whole number from 0 up, not '{}'.", what, text);
  return count;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator))
    parts.emplace_back(part.begin(), part.end());
  return parts;
}

}  // namespace jitrun::cli
