// What a bundle holds, for people and build systems.
#include <jitrun/bundle.hpp>

#include <set>

#include "runtime/bundle/catalogue.h"
#include "runtime/bundle/record.h"
#include "runtime/cache/key.h"
#include "runtime/support/text.h"

namespace jitrun::bundle {
namespace {

std::vector<std::filesystem::path> files_of(const Record& record) {
  std::set<std::filesystem::path> files;
  for (const RecordedSource& source : record) {
    if (source.is_file()) files.insert(source.full_path());
    for (const auto& [header, text] : source.files)
      files.insert((source.full_path().parent_path() / header).lexically_normal());
  }
  return {files.begin(), files.end()};
}

std::vector<BundleInfo::Entry> entries_of(const Archive& archive) {
  std::vector<BundleInfo::Entry> entries;
  for (const std::string& name : archive.names_in(key_folder)) {
    const auto shelf = decode<Shelf>(archive.at(name));
    if (shelf.kind != CacheKey::kernel) continue;
    for (const Product& product : shelf.products) {
      entries.push_back({shelf.key.substr(0, shelf.key.find('\n')), describe(product.platform),
                         std::ssize(archive.at(product.part))});
    }
  }
  std::ranges::sort(entries, {}, [](const BundleInfo::Entry& entry) {
    return std::tie(entry.description, entry.platform, entry.bytes);
  });
  return entries;
}

}  // namespace
}  // namespace jitrun::bundle

jitrun::BundleInfo jitrun::bundle_info(const std::filesystem::path& path) try {
  using namespace bundle;
  const Archive archive(path);
  archive.verify();
  BundleInfo info;
  info.release = archive.at(release_part);
  info.is_usable = info.release == own_release();
  info.files = files_of(read_record(archive.at(calls_part)));
  if (info.is_usable) info.entries = entries_of(archive);
  return info;
} catch (const bundle::Unreadable& error) {
  raise<ArgumentError>("{} {}.", path.string(), error.what());
}
