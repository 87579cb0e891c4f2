// What the cache stores, as CBOR, whose strings hold any bytes.
#include "runtime/contract/artifact.h"

#include <nlohmann/json.hpp>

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

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by argument-dependent look-up
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, dtype, alignment, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, dtype, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, severity, file, line, column, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParameterInfo, name, type, kind, element, rank, read_only,
                                   has_default, variable, spelling, fields, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dependency, path, digest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TemplateParameter, name, has_default, decided_by, is_rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionInfo, name, macro_name, place, decorator, is_candidate,
                                   is_template, is_kernel, overloads, parameters,
                                   template_parameters, pointer_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModuleInfo, language, functions, variables, dependencies, errors,
                                   code_depends_on_machine, entries_depend_on_machine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, overloads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Returned::ArrayMember, offset, element, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Returned::Number, from, to, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Returned, size, arrays, numbers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EntryPoint, name, symbol, signature, result, result_fields,
                                   returned, can_fault, cooperative, lanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceVariable, name, element, size, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostFunction, name, symbol, place, type, sizes, is_in_system)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Artifact, entries, warnings, shared_object, cubin, loop_kernels,
                                   variables, host_functions)
// NOLINTEND(misc-use-internal-linkage)

namespace {

std::string to_cbor(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

}  // namespace

std::string serialize(const ModuleInfo& module) { return to_cbor(module); }
std::string serialize(const Manifest& manifest) { return to_cbor(manifest); }
std::string serialize(const Artifact& artifact) { return to_cbor(artifact); }

template <class T>
std::optional<T> deserialize(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<T>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

template std::optional<ModuleInfo> deserialize(std::string_view);
template std::optional<Manifest> deserialize(std::string_view);
template std::optional<Artifact> deserialize(std::string_view);

}  // namespace jitrun
