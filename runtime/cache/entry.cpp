#include "runtime/cache/entry.h"

#include <fmt/format.h>
#include <charconv>

#include "runtime/cache/key.h"

namespace jitrun {
namespace {

constexpr std::string_view magic_and_version = "jitrun cache 1 ";
constexpr std::size_t checksum_size = 32;

}  // namespace

std::string encode_entry(const EntryContents& contents) {
  const std::string file = fmt::format("{}{}\n{}{}", magic_and_version, contents.key.size(),
                                       contents.key, contents.payload);
  return file + digest(file);
}

std::optional<EntryContents> decode_entry(std::string_view file) {
  if (!file.starts_with(magic_and_version) ||
      file.size() <= magic_and_version.size() + checksum_size) {
    return std::nullopt;
  }
  std::string_view rest = file.substr(0, file.size() - checksum_size);
  if (!file.ends_with(digest(rest))) return std::nullopt;

  rest.remove_prefix(magic_and_version.size());
  std::size_t key_size = 0;
  const char* after = std::from_chars(rest.data(), rest.data() + rest.size(), key_size).ptr;
  rest.remove_prefix(after - rest.data());
  if (!rest.starts_with('\n') || key_size >= rest.size()) return std::nullopt;
  return EntryContents{rest.substr(1, key_size), rest.substr(1 + key_size)};
}

}  // namespace jitrun
