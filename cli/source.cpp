#include "cli/source.h"

#include <algorithm>

#include "cli/data/input_file.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

Options options_of(const CommandLine& line) {
  Options options;
  for (const std::string& text : line.options) {
    auto [key, value] = split_assignment(text, "-o KEY=VALUE");
    options.push_back({std::move(key), std::move(value)});
  }
  const auto add = [&](const char* key, const char* flag, const auto& value) {
    if (value.empty()) return;
    if (std::ranges::count(options, key, &Option::name) != 0) {
      refuse("Give {} or -o {}, not both.", flag, key);
    }
    options.push_back({key, value});
  };
  add("entry", "--entry", line.entry);
  add("target", "--target", line.target);
  add("defines", "-D", line.defines);
  add("include_dirs", "-I", line.include_dirs);
  return options;
}

// Once each, however often `bench` compiles the source.
void show_warning(LogLevel severity, std::string_view message) {
  static Words shown;
  if (severity < LogLevel::warning || contains(shown, message)) return;
  shown.emplace_back(message);
  print_message(message);
}

}  // namespace

void read_piped_source(CommandLine& line) {
  std::error_code unknown;
  if (line.file == "-" || std::filesystem::is_fifo(line.file, unknown)) {
    line.source = InputFile(line.file).read_all();
  }
}

decltype(RuntimeOptions::log) command_log() {
  return environment("JITRUN_LOG") ? nullptr : show_warning;
}

Module load_source(const CommandLine& line) {
  return load_source(line, Runtime({.log = command_log()}));
}

Module load_source(const CommandLine& line, const Runtime& runtime) {
  if (line.file.ends_with(".py"))
    refuse("{} is Python, and the command reads only C++ and CUDA. Run it with python.", line.file);
  return line.source ? runtime.load(*line.source, options_of(line))
                     : runtime.load_file(line.file, options_of(line));
}

}  // namespace jitrun::cli
