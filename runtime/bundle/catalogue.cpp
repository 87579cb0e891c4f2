#include "runtime/bundle/catalogue.h"

#include "runtime/contract/compiler.h"
#include "runtime/contract/json.h"
#include "runtime/support/text.h"

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by argument-dependent look-up
namespace jitrun {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Platform, cpu, gpu, cuda_version)
}  // namespace jitrun

namespace jitrun::bundle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Product, platform, source, headers, part)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shelf, key, kind, label, products)
// NOLINTEND(misc-use-internal-linkage)

const std::string& own_release() {
  static const std::string& release = *new std::string(
      fmt::format("{} (build {})", version(), digest(runtime_identity()).substr(0, 12)));
  return release;
}

std::string part_for(const CacheKey& key) { return std::string(key_folder) + key.file_name(); }

std::string part_for(const std::filesystem::path& source) {
  return std::string(file_folder) + digest(source.filename().native());
}

std::string encode(const Shelf& shelf) { return to_cbor(shelf); }
std::string encode(const Files::Texts& sources) { return to_cbor(sources); }

template <class T>
T decode(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<T>();
  } catch (const nlohmann::json::exception&) {
    throw Unreadable("is damaged");
  }
}

template Shelf decode(std::string_view);
template Files::Texts decode(std::string_view);

}  // namespace jitrun::bundle
