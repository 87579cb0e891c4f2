// `jitrun cache`.
#include <ctime>

#include "cli/command_line.h"
#include "cli/json.h"
#include "cli/summary.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

std::string as_text(const CacheInfo& info) {
  return fmt::format("folder:  {}\nentries: {}\nsize:    {:.2f} of {:.0f} MiB\n",
                     info.folder.empty() ? "none" : info.folder.string(), info.entries,
                     mebibytes(info.bytes), mebibytes(info.max_bytes));
}

std::string as_text(const std::vector<CacheEntry>& entries) {
  std::string text;
  for (const CacheEntry& entry : entries) {
    const std::time_t used = std::chrono::system_clock::to_time_t(entry.last_used);
    char when[32] = {};
    std::strftime(when, sizeof when, "%F %T", std::localtime(&used));
    text +=
        fmt::format("{:.12}  {}  {:8} bytes  {}\n", entry.id, when, entry.bytes, entry.description);
  }
  return text;
}

}  // namespace

void manage_cache(const std::string& action, std::optional<std::int64_t> max_mb, bool json) {
  if (max_mb && action != "prune") refuse("--max-mb is for 'jitrun cache prune'.");
  const Runtime runtime({.log = [](LogLevel, std::string_view text) { print_message(text); }});
  const auto show = [&](const auto& what) { print(json ? as_json(what) : as_text(what)); };
  if (action == "list") return show(runtime.cache_entries());
  if (action == "prune") runtime.prune_cache(max_mb ? std::optional(*max_mb << 20) : std::nullopt);
  if (action == "clear") runtime.clear_cache();
  show(runtime.cache_info());
}

}  // namespace jitrun::cli
