// What the cache stores, as CBOR, whose strings hold any bytes.
#include "runtime/contract/artifact.h"

#include "runtime/contract/json.h"

namespace jitrun {

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by argument-dependent look-up
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, dtype, alignment, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, dtype, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, severity, file, line, column, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParameterInfo, name, type, kind, element, rank, read_only,
                                   has_default, variable, spelling, fields, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TemplateParameter, name, has_default, decided_by, is_rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Workload, operations, depth)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionInfo, name, macro_name, place, decorator, is_candidate,
                                   is_template, is_kernel, workload, overloads, parameters,
                                   template_parameters, pointer_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModuleInfo, language, functions, variables, dependencies, errors,
                                   code_depends_on_machine, entries_depend_on_machine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, overloads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Returned::ArrayMember, offset, element, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Returned::Number, from, to, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Returned, size, arrays, numbers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EntryPoint, name, symbol, signature, result, result_fields,
                                   returned, can_fault, cooperative, is_serial, lanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceVariable, name, element, size, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostFunction, name, symbol, place, type, sizes, is_in_system)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Artifact, entries, warnings, shared_object, cubin, ptx,
                                   loop_kernels, variables, host_functions)
// NOLINTEND(misc-use-internal-linkage)

namespace {

void rename_file(nlohmann::json& node, const std::string& from, const std::string& to) {
  if (!node.is_structured()) return;
  for (const auto& [key, value] : node.items()) {
    if ((key == "file" || key == "path") && value == from) value = to;
    rename_file(value, from, to);
  }
}

}  // namespace

std::string serialize(const ModuleInfo& module) { return to_cbor(module); }
std::string serialize(const Manifest& manifest) { return to_cbor(manifest); }
std::string serialize(const Artifact& artifact) { return to_cbor(artifact); }

std::string with_file_renamed(std::string bytes, const std::string& from, const std::string& to) {
  if (from == to) return bytes;
  auto value = nlohmann::json::from_cbor(bytes, true, false);
  rename_file(value, from, to);
  return to_cbor(value);
}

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
