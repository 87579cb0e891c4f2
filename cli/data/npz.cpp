#include "cli/data/npz.h"

#include <map>

#include "cli/data/npy.h"
#include "cli/data/zip.h"

namespace jitrun::cli {
namespace {

using EntriesByName = std::map<std::string, ZipEntry>;

// Of two with one name the later holds, as in NumPy.
EntriesByName list_arrays(InputFile& file) {
  constexpr std::string_view ending = ".npy";
  EntriesByName arrays;
  for (const ZipEntry& entry : read_zip_directory(file)) {
    if (!entry.name.ends_with(ending)) continue;
    arrays[entry.name.substr(0, entry.name.size() - ending.size())] = entry;
  }
  return arrays;
}

[[noreturn]] void refuse_choice(const InputFile& file, const std::string& name,
                                const EntriesByName& arrays) {
  if (arrays.empty()) file.complain("it holds no arrays");
  Words names;
  for (const auto& [known, entry] : arrays) names.push_back(known);
  if (name.empty()) {
    refuse("{0} holds several arrays: {1}. Name one, as in {0}:{2}.", file.name(), join(names),
           names[0]);
  }
  refuse("{} has no array '{}'.{} It holds: {}.", file.name(), name, suggestion(name, names),
         join(names));
}

}  // namespace

Array read_npz(InputFile& file, const std::string& name) {
  const EntriesByName arrays = list_arrays(file);
  const auto chosen = name.empty() && arrays.size() == 1 ? arrays.begin() : arrays.find(name);
  if (chosen == arrays.end()) refuse_choice(file, name, arrays);
  ZipMember member(file, chosen->second, fmt::format("{}:{}", file.name(), chosen->first));
  Array array = read_npy(member);
  member.verify();
  return array;
}

}  // namespace jitrun::cli
