#include "cli/report.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>

namespace jitrun::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::int64_t most_json_values = 4096;
constexpr std::size_t most_shown_values = 8;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

// A complex number is a pair. JSON has no NaN or infinity, so those are strings.
template <class T>
Json json_of(T value) {
  if constexpr (Complex<T>) {
    return Json::array({json_of(value.real()), json_of(value.imag())});
  } else if constexpr (std::is_integral_v<T>) {
    return value;
  } else {
    const auto real = static_cast<double>(value);
    if (std::isfinite(real)) return real;
    return std::isnan(real) ? "nan" : real > 0 ? "inf" : "-inf";
  }
}

template <class T>
std::string text_of(T value) {
  if constexpr (Complex<T>) {
    return fmt::format("{}{:+}j", value.real(), value.imag());
  } else if constexpr (std::is_same_v<T, _Float16>) {
    return fmt::format("{:.4}", static_cast<float>(value));
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
auto sum_of(std::span<T> values) {
  using Wide = std::conditional_t<Complex<T>, std::complex<double>, double>;
  Wide sum = 0;
  for (const T value : values) sum += static_cast<Wide>(value);
  return sum;
}

// Calls use(name, number) for the result, or for each number in a struct result.
template <class Use>
void for_each_returned(const Outcome& outcome, Use use) {
  const auto type = outcome.result.type();
  if (!type) return;
  std::vector<std::byte> bytes(type->size);
  outcome.result.read(bytes.data(), *type);
  for (const Field& field : type->dtype == DType::record ? outcome.result_fields
                                                         : std::vector{Field{"", type->dtype, 0}}) {
    with_type(field.dtype, [&](auto number) {
      std::memcpy(&number, bytes.data() + field.offset, sizeof number);
      use(field.name, number);
    });
  }
}

template <class T>
std::string preview(std::span<T> values) {
  std::vector<std::string> shown;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (k == most_shown_values / 2 && values.size() > most_shown_values) {
      shown.emplace_back("...");
      k = values.size() - (most_shown_values / 2);
    }
    shown.push_back(text_of(values[k]));
  }
  return fmt::format("[{}]", fmt::join(shown, ", "));
}

}  // namespace

std::string as_text(const Outcome& outcome) {
  const Report& report = outcome.report;
  std::string text = fmt::format(
      "{} ran on {} ({})\ncompile {:.2f} ms (cache: {}), transfer {:.2f} ms, run {:.3f} ms\n",
      outcome.entry, name(report.target), report.device, outcome.compile_ms, name(report.cache),
      report.transfer_ms, outcome.run_ms);
  for_each_returned(outcome, [&](const std::string& field, auto number) {
    text += fmt::format("return{}{}: {}\n", field.empty() || field[0] == '[' ? "" : ".", field,
                        text_of(number));
  });
  for (const auto& [label, array] : outcome.arrays) {
    with_type(array.dtype(), [&]<class T>(T) {
      text += fmt::format("{}: {}[{}], sum {}, {}\n", label, name(array.dtype()),
                          fmt::join(array.shape(), ", "), text_of(sum_of(elements<T>(array))),
                          preview(elements<T>(array)));
    });
  }
  return text;
}

std::string as_json(const Outcome& outcome) {
  const Report& report = outcome.report;
  Json json{{"entry", outcome.entry},
            {"target", name(report.target)},
            {"device", report.device},
            {"cache", name(report.cache)},
            {"ms",
             {{"compile", outcome.compile_ms},
              {"transfer", report.transfer_ms},
              {"run", outcome.run_ms}}},
            {"return", nullptr},
            {"arrays", Json::object()}};
  for_each_returned(outcome, [&](const std::string& field, auto number) {
    (field.empty() ? json["return"] : json["return"][field]) = json_of(number);
  });
  for (const auto& [label, array] : outcome.arrays) {
    Json& entry = json["arrays"][label];
    entry["dtype"] = name(array.dtype());
    entry["shape"] = std::vector(array.shape().begin(), array.shape().end());
    with_type(array.dtype(), [&]<class T>(T) {
      entry["sum"] = json_of(sum_of(elements<T>(array)));
      if (array.size() > most_json_values) return;
      Json& values = entry["values"] = Json::array();
      for (const T value : elements<T>(array)) values.push_back(json_of(value));
    });
  }
  return dump(json);
}

std::string as_text(const std::vector<Checked>& checked) {
  std::string text;
  for (const auto& [function, cache] : checked) {
    text +=
        cache ? fmt::format("{}: ok on {}\n", function.entry(), name(function.target()))
              : fmt::format("{}: a template; give it arguments to compile it\n", function.entry());
  }
  return text;
}

std::string as_json(const std::vector<Checked>& checked) {
  Json rows = Json::array();
  for (const auto& [function, cache] : checked) {
    rows.push_back({{"entry", function.entry()},
                    {"target", name(function.target())},
                    {"cache", cache ? Json(name(*cache)) : Json()}});
  }
  return dump({{"checked", rows}});
}

std::string as_json(const Function& function, const std::string& listing, const std::string& text) {
  return dump({{"entry", function.entry()}, {"target", name(function.target())}, {listing, text}});
}

}  // namespace jitrun::cli
