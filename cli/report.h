// What the commands print, for people or as JSON.
#pragma once

#include "cli/elements.h"

namespace jitrun::cli {

struct Outcome {
  std::string entry;
  Report report;  ///< With the compile's cache status.
  double compile_ms = 0;
  double run_ms = 0;
  Result result;
  std::vector<Field> result_fields;
  std::vector<std::pair<std::string, Array>> arrays;  ///< In C order.
};

std::string as_text(const Outcome& outcome);
std::string as_json(const Outcome& outcome);

/// What `check` did with an entry: compiled it or, for a template, only read it.
struct Checked {
  Function function;
  std::optional<Cache> cache;
};

std::string as_text(const std::vector<Checked>& checked);
std::string as_json(const std::vector<Checked>& checked);
/// For `inspect`.
std::string as_json(const Function& function, const std::string& listing, const std::string& text);

}  // namespace jitrun::cli
