// `jitrun cache`.
#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "cli/command_line.h"
#include "cli/elements.h"

namespace jitrun::cli {
namespace {

using Json = nlohmann::ordered_json;

double mebibytes(std::int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

void print(const Json& json) {
  fmt::print("{}\n", json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void show_info(const CacheInfo& info, bool json) {
  if (json) {
    print({{"folder", info.folder.string()},
           {"entries", info.entries},
           {"bytes", info.bytes},
           {"max_bytes", info.max_bytes}});
  } else {
    fmt::print("folder:  {}\nentries: {}\nsize:    {:.2f} of {:.0f} MiB\n",
               info.folder.empty() ? "none" : info.folder.string(), info.entries,
               mebibytes(info.bytes), mebibytes(info.max_bytes));
  }
}

void show_entries(const std::vector<CacheEntry>& entries, bool json) {
  Json rows = Json::array();
  for (const CacheEntry& entry : entries) {
    const std::time_t used = std::chrono::system_clock::to_time_t(entry.last_used);
    rows.push_back({{"id", entry.id},
                    {"description", entry.description},
                    {"bytes", entry.bytes},
                    {"last_used", used}});
    if (!json)
      fmt::print("{:.12}  {:%F %T}  {:8} bytes  {}\n", entry.id, fmt::localtime(used), entry.bytes,
                 entry.description);
  }
  if (json) print(rows);
}

}  // namespace

void manage_cache(const std::string& action, std::optional<std::int64_t> max_mb, bool json) {
  if (max_mb && action != "prune") refuse("--max-mb is for 'jitrun cache prune'.");
  const Runtime runtime(
      {.log = [](LogLevel, std::string_view message) { fmt::print(stderr, "{}\n", message); }});
  if (action == "list") return show_entries(runtime.cache_entries(), json);
  if (action == "prune") runtime.prune_cache(max_mb ? std::optional(*max_mb << 20) : std::nullopt);
  if (action == "clear") runtime.clear_cache();
  show_info(runtime.cache_info(), json);
}

}  // namespace jitrun::cli
