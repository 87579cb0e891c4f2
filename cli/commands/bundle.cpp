// `jitrun bundle`.
#include <fstream>

#include "cli/commands/check.h"
#include "cli/json.h"
#include "cli/source.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

namespace fs = std::filesystem;

Words items_of(std::string_view list) {
  if (list.empty()) return {};
  const std::vector<std::string_view> items = split_list(list, ",");
  return {items.begin(), items.end()};
}

// A bundle may have any name. One whose start is damaged still has its extension.
bool is_source(const CommandLine& line) {
  if (line.source) return true;
  if (line.file.ends_with(".json") || line.file.ends_with(".jrb")) return false;
  std::string first_line;
  std::getline(std::ifstream(line.file), first_line);
  return !first_line.starts_with("jitrun bundle ") && !first_line.starts_with('{');
}

void compile_named(const CommandLine& line, const Module& module) {
  const Function function = module.function(line.entry);
  function.compile(
      read_arguments(line, module, function, function.signatures(), Missing::invent).list);
}

void add_source(const BundleWriter& writer, CommandLine line) {
  const Runtime runtime = writer.runtime();
  const Words targets = line.target.empty() ? Words{""} : items_of(line.target);
  // A program may leave the target to the decorator, or pick the entry from the whole module.
  const auto also_load = [&](std::string CommandLine::* unsaid) -> std::optional<Module> {
    CommandLine shorter = line;
    (shorter.*unsaid).clear();
    try {
      return load_source(shorter, runtime);
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  for (const std::string& target : targets) {
    line.target = target;
    for (const Checked& checked : compile_entries(line, load_source(line, runtime))) {
      if (checked.cache) continue;
      refuse("{0} is a template. Give it arguments, with --entry {0} if there are other entries.",
             checked.function.entry());
    }
    also_load(&CommandLine::target);
    if (line.entry.empty()) continue;
    try {
      if (const auto whole = also_load(&CommandLine::entry)) compile_named(line, *whole);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no program could do so either
    }
  }
}

void add_files(const BundleWriter& writer, const CommandLine& line) {
  if (!line.entry.empty() || !line.target.empty() || !line.options.empty() ||
      !line.defines.empty() || !line.include_dirs.empty()) {
    refuse("{} has its calls' options already. --entry, --target, -o, -D and -I are for a source.",
           line.file);
  }
  writer.add(line.file);
  for (const std::string& more : line.values) writer.add(more);
}

std::string for_make(const fs::path& path) {
  std::string text;
  for (const char c : path.native()) {
    if (c == ' ' || c == '#' || c == '$') text += c == '$' ? '$' : '\\';
    text += c;
  }
  return text;
}

void write_depfile(const BundleLine& extra, const BundleInfo& info) {
  std::string rule = for_make(fs::absolute(extra.output)) + ":";
  for (const fs::path& file : info.files) {
    if (fs::exists(file)) rule += " " + for_make(file);
  }
  std::ofstream out(extra.depfile);
  if (!(out << rule << '\n' << std::flush))
    refuse("cannot write {}: {}", extra.depfile, last_error());
}

std::string listing(const std::string& path, const BundleInfo& info) {
  std::string text = fmt::format("{}: made by jitrun {}\n", path, info.release);
  if (!info.is_usable)
    text +=
        fmt::format("That is another release. Rebuild it: jitrun bundle {0} --output {0}\n", path);
  for (const fs::path& file : info.files) text += fmt::format("from {}\n", file.string());
  std::string_view last;
  for (const BundleInfo::Entry& entry : info.entries) {
    if (std::exchange(last, entry.description) != entry.description)
      text += styled(entry.description, Style::bold) + "\n";
    text += fmt::format("    {:<28}{:>9} bytes\n", entry.platform, entry.bytes);
  }
  return text;
}

}  // namespace

void bundle(const CommandLine& line, const BundleLine& extra) {
  if (extra.output.empty() && !extra.lists)
    refuse("give --output PATH to make a bundle, or --list.");
  if (extra.output.empty() && !line.values.empty()) refuse("--list takes one bundle.");
  if (!extra.output.empty()) {
    const bool from_source = is_source(line);
    std::error_code absent;
    if (fs::file_size(extra.output, absent) != 0 && !absent && !extra.output.ends_with(".jrb") &&
        (extra.output.ends_with(".json") || is_source({.file = extra.output}))) {
      refuse("--output {} would replace a file that is no bundle.", extra.output);
    }
    const BundleWriter writer(
        {.cpus = items_of(extra.cpus), .archs = items_of(extra.archs), .log = command_log()});
    from_source ? add_source(writer, line) : add_files(writer, line);
    writer.write(extra.output);
  }
  const std::string& path = extra.output.empty() ? line.file : extra.output;
  const BundleInfo info = bundle_info(path);
  if (!extra.depfile.empty()) write_depfile(extra, info);
  if (line.json) return print(as_json(info));
  if (extra.lists) return print(listing(path, info));
  print(fmt::format("{}: {} compiled {}, {} bytes\n", path, info.entries.size(),
                    info.entries.size() == 1 ? "entry" : "entries", fs::file_size(path)));
}

}  // namespace jitrun::cli
