// The format of one cache file:
//
//   file     = header key payload checksum
//   header   = "jitrun cache " version " " key-size "\n"     ; decimal numbers
//   checksum = digest(header key payload)                    ; 32 hexadecimal digits
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace jitrun {

struct EntryContents {
  std::string_view key;
  std::string_view payload;
};

std::string encode_entry(const EntryContents& contents);
/// Nothing for a damaged file, or one of another version. The result points into `file`.
std::optional<EntryContents> decode_entry(std::string_view file);

}  // namespace jitrun
