#include "cli/json.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "cli/summary.h"

namespace jitrun::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::int64_t most_values = 4096;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

// JSON has no NaN or infinity, so those are strings.
Json json_of(long double wide) {
  const auto real = static_cast<double>(wide);
  if (std::isfinite(real)) return real;
  return std::isnan(real) ? "nan" : real > 0 ? "inf" : "-inf";
}

// A complex number is a pair.
Json json_at(const Array& array, std::int64_t k) {
  const std::complex<long double> value = value_at(array, k);
  if (is_complex(array.dtype())) return Json::array({json_of(value.real()), json_of(value.imag())});
  if (!is_integer(array.dtype())) return json_of(value.real());
  if (array.dtype() == DType::bool_) return value.real() != 0;
  if (value.real() < 0) return static_cast<std::int64_t>(value.real());
  return static_cast<std::uint64_t>(value.real());
}

Json json_of(const Array& array) {
  Json json{{"dtype", name(array.dtype())},
            {"shape", std::vector(array.shape().begin(), array.shape().end())},
            {"sum", json_at(sum_of(array), 0)}};
  if (array.size() > most_values) return json;
  Json& values = json["values"] = Json::array();
  for (std::int64_t k = 0; k < array.size(); ++k) values.push_back(json_at(array, k));
  return json;
}

Json json_of(const Case& what, const Measurement& found, const Group& group) {
  Json json{{"target", what.line.target}};
  if (what.size) json["size"] = *what.size;
  if (!what.line.block.empty()) json["block"] = what.line.block;
  if (!what.varied.empty()) json["defines"] = what.varied;
  if (!found.ran()) {
    json["error"] = found.note.text();
    return json;
  }
  json["device"] = found.device.text();
  json["cache"] = name(found.cache);
  json["ms"] = {{"compile", found.compile_ms}, {"transfer", found.transfer_ms},
                {"run", found.run_ms},         {"call", found.call_ms},
                {"min", found.least_ms},       {"max", found.most_ms}};
  json["spread"] = found.spread;
  json["runs"] = found.runs;
  json["bytes_moved"] = found.bytes_moved;
  json["speedup"] = group.speedup(found);
  json["agrees"] = found.is_right();
  if (!found.is_right()) json["difference"] = found.note.text();
  const auto best = group.fastest();
  json["fastest"] = best && &group.measurements[*best] == &found;
  return json;
}

}  // namespace

std::string as_json(const Outcome& outcome) {
  const Report& report = outcome.report;
  Json json{{"entry", outcome.entry},
            {"target", name(report.target)},
            {"device", report.device},
            {"cache", name(report.cache)},
            {"ms",
             {{"compile", outcome.compile_ms},
              {"transfer", report.transfer_ms},
              {"run", outcome.run_ms}}},
            {"return", nullptr},
            {"arrays", Json::object()}};
  if (!report.reason.empty()) json["reason"] = report.reason;
  for (const auto& [label, number] : outcome.returned) {
    std::string field = label.substr(std::string_view("return").size());
    if (field.starts_with('.')) field.erase(0, 1);
    (field.empty() ? json["return"] : json["return"][field]) = json_at(number, 0);
  }
  for (const auto& [label, array] : outcome.arrays) json["arrays"][label] = json_of(array);
  return dump(json);
}

std::string as_json(const std::vector<Checked>& checked) {
  Json rows = Json::array();
  for (const auto& [function, cache] : checked) {
    rows.push_back({{"entry", function.entry()},
                    {"target", name(function.target())},
                    {"cache", cache ? Json(name(*cache)) : Json()}});
  }
  return dump({{"checked", rows}});
}

std::string as_json(const BundleInfo& info) {
  Json entries = Json::array();
  for (const auto& [description, platform, bytes] : info.entries)
    entries.push_back({{"description", description}, {"platform", platform}, {"bytes", bytes}});
  return dump({{"release", info.release},
               {"usable", info.is_usable},
               {"files", Words(info.files.begin(), info.files.end())},
               {"entries", entries}});
}

std::string as_json(const Comparison& comparison) {
  Json results = Json::array();
  for (const Group& group : comparison.groups) {
    for (std::size_t k = 0; k < group.cases.size(); ++k) {
      results.push_back(json_of(group.cases[k], group.measurements[k], group));
    }
  }
  Json json{{"entry", comparison.entry}};
  if (!comparison.plan.swept.empty()) json["sweep"] = comparison.plan.swept;
  json["results"] = std::move(results);
  json["agree"] = comparison.all_agree();
  json["findings"] = comparison.findings();
  return dump(json);
}

std::string as_json(const Function& function, const std::string& view, const std::string& text) {
  return dump({{"entry", function.entry()}, {"target", name(function.target())}, {view, text}});
}

std::string as_json(const std::vector<Diagnosis>& diagnoses) {
  Json json{{"version", version()}};
  for (const Diagnosis& found : diagnoses) {
    Json& subject = json[found.subject];
    subject["ok"] = found.works;
    if (!found.works) subject["error"] = found.detail;
    Json& facts = subject["facts"] = Json::object();
    for (const Fact& fact : found.facts) facts[fact.name] = fact.value;
  }
  return dump(json);
}

std::string as_json(const CacheInfo& info) {
  return dump({{"folder", info.folder.string()},
               {"entries", info.entries},
               {"bytes", info.bytes},
               {"max_bytes", info.max_bytes}});
}

std::string as_json(const std::vector<CacheEntry>& entries) {
  Json rows = Json::array();
  for (const CacheEntry& entry : entries) {
    rows.push_back({{"id", entry.id},
                    {"description", entry.description},
                    {"bytes", entry.bytes},
                    {"last_used", std::chrono::system_clock::to_time_t(entry.last_used)}});
  }
  return dump(rows);
}

}  // namespace jitrun::cli
