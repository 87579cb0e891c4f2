// What `check` finds, and what `inspect` can show.
#pragma once

#include "cli/command_line.h"

namespace jitrun::cli {

struct Checked {
  Function function;
  std::optional<Cache> cache;  ///< Nothing for a template, which was read and not compiled.
};

/// Compiles the entry for the line's values or, with neither given, every entry that needs none.
std::vector<Checked> compile_entries(const CommandLine& line, const Module& module);

struct NamedListing {
  std::string_view name;
  Listing listing;
};

inline constexpr NamedListing views[] = {
    {"loops", Listing::loops},        {"signature", Listing::signature}, {"ir", Listing::ir},
    {"asm", Listing::assembly},       {"cuda", Listing::cuda},           {"ptx", Listing::ptx},
    {"resources", Listing::resources}};

}  // namespace jitrun::cli
