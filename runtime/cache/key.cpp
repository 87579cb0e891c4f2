#include "runtime/cache/key.h"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>
#include <algorithm>

namespace jitrun {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CacheKey::CacheKey(std::string_view kind, std::string_view description)
    : kind_(kind), text_(fmt::format("{}\n", description)) {}

CacheKey& CacheKey::add(std::string_view tag, std::string_view value) {
  const bool plain = value.size() <= 120 &&
                     std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
  text_ +=
      plain ? fmt::format("{} = {}\n", tag, value) : fmt::format("{} # {}\n", tag, digest(value));
  return *this;
}

}  // namespace jitrun
