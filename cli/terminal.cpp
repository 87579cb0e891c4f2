#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>
#include <algorithm>
#include <cstdlib>

#include "cli/text.h"

namespace jitrun::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool takes_escapes(int descriptor) {
  return ::isatty(descriptor) != 0 && variable("TERM") != "dumb";
}

void write_error(std::string_view text) {
  [[maybe_unused]] const auto ignored = ::write(STDERR_FILENO, text.data(), text.size());
}

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

}  // namespace

std::string styled(std::string_view text, Style style, std::FILE* stream) {
  if (!takes_escapes(::fileno(stream)) || !variable("NO_COLOR").empty()) return std::string(text);
  return fmt::format("\33[{}m{}\33[0m", static_cast<int>(style), text);
}

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_message(std::string_view text) {
  std::string shown;
  for (const std::string_view line : split_list(text, "\n")) {
    std::string marked(line);
    for (const auto& [word, style] :
         {std::pair<std::string_view, Style>{"error:", Style::red}, {"warning:", Style::yellow}}) {
      const std::size_t at = marked.find(word);
      if (at != std::string::npos) marked.replace(at, word.size(), styled(word, style, stderr));
    }
    shown += marked + "\n";
  }
  std::fflush(stdout);
  erase_progress();
  write_error(shown);
}

void print_error(std::string_view text) {
  const bool is_placed = text.find(": error: ") < text.find('\n');
  print_message(is_placed ? text
                          : fmt::format("{} {}", styled("jitrun:", Style::red, stderr), text));
}

void show_progress(double done, std::string_view label) {
  if (!takes_escapes(STDERR_FILENO)) return;
  constexpr std::size_t cells = 24;
  const std::string filled(static_cast<std::size_t>(std::clamp(done, 0.0, 1.0) * cells), '#');
  const std::string line = fmt::format("[{:<{}}] {:3.0f}% {}", filled, cells, 100 * done, label);
  // A line that wrapped could not be drawn over.
  write_error(fmt::format("\r{}\33[K", line.substr(0, terminal_width() - 1)));
}

void erase_progress() {
  if (takes_escapes(STDERR_FILENO)) write_error("\r\33[K");
}

}  // namespace jitrun::cli
