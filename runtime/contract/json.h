// What the cache and bundles share of writing JSON and CBOR.
#pragma once

#include <jitrun/options.hpp>

#include <nlohmann/json.hpp>
#include <optional>

#include "runtime/contract/module_info.h"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<T>& value) {
    if (!in.is_null()) value = in.get<T>();
  }
};

template <>
struct nlohmann::adl_serializer<jitrun::Option> {
  using Value = jitrun::OptionValue;

  static void to_json(json& out, const jitrun::Option& option) {
    out = json::array({option.name, write(option.value)});
  }
  static jitrun::Option from_json(const json& in) { return {in.at(0), read(in.at(1))}; }

  static json write(const Value& value) {
    const auto write_one = []<class T>(const T& held) {
      json out = json::array();
      if constexpr (std::is_same_v<T, Value::List>) {
        for (const Value& item : held) out.push_back(write(item));
      } else {
        out = held;
      }
      return out;
    };
    return std::visit(write_one, value.value);
  }
  static Value read(const json& in) {
    if (in.is_boolean()) return in.get<bool>();
    if (in.is_number_integer()) return in.get<std::int64_t>();
    if (in.is_number()) return in.get<double>();
    if (!in.is_array()) return in.get<std::string>();
    Value::List items;
    for (const json& item : in) items.push_back(read(item));
    return items;
  }
};

namespace jitrun {

inline std::string to_cbor(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): the library finds it by argument-dependent look-up
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dependency, path, digest, is_system)

}  // namespace jitrun
