#include "cli/bench/table.h"

#include <algorithm>

#include "cli/summary.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

struct Line {
  Words cells;
  std::optional<Style> style;
};

enum Column : std::uint8_t { size, target, variant };

Line line_for(const Group& group, std::size_t k) {
  const Case& what = group.cases[k];
  const Measurement& found = group.measurements[k];
  Line line{{what.size ? std::to_string(*what.size) : "", what.line.target, what.variant}, {}};
  if (!found.ran()) {
    line.cells.insert(line.cells.end(), {"-", "-", "-", "-", "-", "-", "failed"});
    line.style = Style::red;
    return line;
  }
  const bool is_cached = found.cache != Cache::miss && found.cache != Cache::off;
  const bool is_judged = !what.line.expects.empty();
  const char* result = is_judged               ? (found.is_right() ? "right" : "wrong")
                       : k == group.baseline() ? "reference"
                                               : (found.is_right() ? "agrees" : "differs");
  line.cells.insert(
      line.cells.end(),
      {(is_cached ? "cached " : "") + rounded(found.compile_ms), rounded(found.transfer_ms),
       rounded(found.run_ms), rounded(found.call_ms), fmt::format("{:.1f}%", 100 * found.spread),
       rounded(group.speedup(found)) + "x", result});
  if (k == group.fastest()) line.style = Style::green;
  if (!found.is_right()) line.style = Style::red;
  return line;
}

// Words go to the left and figures to the right. A column with only a heading is left out.
std::string lay_out(const std::vector<Line>& lines) {
  Words texts(lines.size());
  for (std::size_t column = 0; column < lines[0].cells.size(); ++column) {
    std::size_t width = 0;
    for (const Line& line : std::span(lines).subspan(1)) {
      width = std::max(width, line.cells[column].size());
    }
    if (width == 0) continue;
    width = std::max(width, lines[0].cells[column].size());
    for (std::size_t k = 0; k < lines.size(); ++k) {
      const std::string& cell = lines[k].cells[column];
      texts[k] += column + 1 == lines[k].cells.size()     ? cell
                  : column == target || column == variant ? fmt::format("{:<{}}  ", cell, width)
                                                          : fmt::format("{:>{}}  ", cell, width);
    }
  }
  for (std::size_t k = 0; k < lines.size(); ++k) {
    if (lines[k].style) texts[k] = styled(texts[k], *lines[k].style);
  }
  return join(texts, "\n") + "\n";
}

std::string table_of(const Comparison& comparison) {
  std::vector<Line> lines{{{comparison.plan.swept, "target", "variant", "compile ms", "transfer ms",
                            "run ms", "call ms", "spread", "speed-up", "result"},
                           Style::bold}};
  for (const Group& group : comparison.groups) {
    for (std::size_t k = 0; k < group.cases.size(); ++k) {
      if (group.measurements[k].status != Status::cannot_run) lines.push_back(line_for(group, k));
    }
  }
  return lay_out(lines);
}

std::string devices_of(const Comparison& comparison) {
  Words devices;
  for (const Measurement& found : comparison.measurements) {
    if (found.ran() && !contains(devices, found.device.text())) {
      devices.push_back(found.device.text());
    }
  }
  return join(devices, " and ");
}

// A failure that repeats, as a missing GPU's does, is told once for each target.
std::string notes_of(const Comparison& comparison) {
  std::string text;
  Words told;
  for (std::size_t k = 0; k < comparison.measurements.size(); ++k) {
    const Case& what = comparison.plan.cases[k];
    const Measurement& found = comparison.measurements[k];
    const std::string key = what.line.target + found.note.text();
    if (found.is_right() || (!found.ran() && contains(told, key))) continue;
    told.push_back(key);
    const std::string at =
        what.size ? fmt::format(" at {}={}", comparison.plan.swept, *what.size) : "";
    const std::string heading =
        found.status == Status::cannot_run
            ? what.line.target + " was left out:"
            : fmt::format("{}{} {}:", what.label(), at, found.ran() ? "differs" : "failed");
    text += fmt::format("\n{}\n{}", styled(heading, Style::yellow), indented(found.note.text()));
  }
  return text;
}

}  // namespace

std::string as_text(const Comparison& comparison) {
  const Words findings = comparison.findings();
  return fmt::format("{} on {}\n\n{}{}{}", comparison.entry, devices_of(comparison),
                     table_of(comparison), notes_of(comparison),
                     findings.empty() ? "" : "\n" + join(findings, "\n") + "\n");
}

}  // namespace jitrun::cli
