// What each command prints with --json: one line.
#pragma once

#include "cli/bench/findings.h"
#include "cli/call.h"
#include "cli/commands/check.h"
#include "cli/commands/doctor.h"

namespace jitrun::cli {

std::string as_json(const Outcome& outcome);
std::string as_json(const std::vector<Checked>& checked);
std::string as_json(const Comparison& comparison);
/// For `inspect`.
std::string as_json(const Function& function, const std::string& view, const std::string& text);
std::string as_json(const std::vector<Diagnosis>& diagnoses);
std::string as_json(const CacheInfo& info);
std::string as_json(const std::vector<CacheEntry>& entries);
std::string as_json(const BundleInfo& info);

}  // namespace jitrun::cli
