// What `check` finds, and what `inspect` can show.
#pragma once

#include <jitrun/jitrun.hpp>

namespace jitrun::cli {

struct Checked {
  Function function;
  std::optional<Cache> cache;  ///< Nothing for a template, which was read and not compiled.
};

struct NamedListing {
  std::string_view name;
  Listing listing;
};

inline constexpr NamedListing views[] = {
    {"loops", Listing::loops},        {"signature", Listing::signature}, {"ir", Listing::ir},
    {"asm", Listing::assembly},       {"cuda", Listing::cuda},           {"ptx", Listing::ptx},
    {"resources", Listing::resources}};

}  // namespace jitrun::cli
