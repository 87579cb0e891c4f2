// What the parts of a bundle are.
#pragma once

#include "runtime/bundle/archive.h"
#include "runtime/contract/files.h"
#include "runtime/contract/machine.h"
#include "runtime/contract/module_info.h"
#include "runtime/options/settings.h"

namespace jitrun {
class CacheKey;
}

namespace jitrun::bundle {

/// Every release reads these three, and so can rebuild any bundle.
inline constexpr std::string_view calls_part = "calls", platforms_part = "platforms",
                                  release_part = "release";
/// The rest are for the release that wrote them.
inline constexpr std::string_view code_folder = "code/", key_folder = "key/", file_folder = "file/";

/// The version, and which build of it this is.
const std::string& own_release();

/// One thing that the compiler made: a ModuleInfo, a Manifest or an Artifact.
struct Product {
  Platform platform;
  std::string source;               ///< The main file's full path.
  std::vector<Dependency> headers;  ///< The user's. Each text is the part in code/ of its digest.
  std::string part;                 ///< The one that holds it.
};

/// All that was made for one key.
struct Shelf {
  std::string key;
  std::string kind;
  std::string label;  ///< For messages.
  std::vector<Product> products;
};

/// These give the part that has the shelf for a key, and the one that has the sources of a name.
std::string part_for(const CacheKey& key);
std::string part_for(const std::filesystem::path& source);

std::string encode(const Shelf& shelf);
std::string encode(const Files::Texts& sources);
/// T is one of those two. Throws Unreadable.
template <class T>
T decode(std::string_view bytes);

}  // namespace jitrun::bundle
