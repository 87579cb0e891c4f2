// Manifests and artifacts as CBOR, whose strings hold any bytes.
#include "runtime/contract/artifact.h"

#include <nlohmann/json.hpp>

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    if (value) out = *value;
  }
  static void from_json(const json& in, std::optional<T>& value) {
    if (!in.is_null()) value = in.get<T>();
  }
};

namespace jitrun {

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by argument-dependent look-up
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, dtype, alignment, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, dtype, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, severity, file, line, column, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParameterInfo, name, type, kind, element, rank, read_only,
                                   has_default, variable, spelling, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dependency, path, digest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, overloads, dependencies)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EntryPoint, name, symbol, signature, result, result_fields,
                                   can_fault, cooperative, lanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceVariable, name, element, size, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Artifact, entries, warnings, shared_object, cubin, loop_kernels,
                                   variables)
// NOLINTEND(misc-use-internal-linkage)

namespace {

std::string to_cbor(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

}  // namespace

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

template std::optional<Manifest> deserialize(std::string_view);
template std::optional<Artifact> deserialize(std::string_view);

}  // namespace jitrun
