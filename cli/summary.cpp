#include "cli/summary.h"

#include <array>

#include "cli/data/numbers.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

constexpr std::int64_t most_shown_values = 8;

// One chain of additions would take longer than loading a large array does.
template <class Wide, class T>
Wide add_up(std::span<T> values) {
  constexpr std::size_t lanes = 8;
  constexpr std::size_t few = 4096;  // These are added in order, as a reader would.
  std::array<Wide, lanes> partial{};
  std::size_t k = 0;
  for (; k + few < values.size(); k += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      partial[lane] += static_cast<Wide>(values[k + lane]);
    }
  }
  Wide sum = 0;
  for (const Wide part : partial) sum += part;
  for (; k < values.size(); ++k) sum += static_cast<Wide>(values[k]);
  return sum;
}

std::string text_at(const Array& array, std::int64_t k) {
  return number_text(array.dtype(), element_at(array, k));
}

std::string preview(const Array& array) {
  Words shown;
  for (std::int64_t k = 0; k < array.size(); ++k) {
    if (k == most_shown_values / 2 && array.size() > most_shown_values) {
      shown.emplace_back("...");
      k = array.size() - (most_shown_values / 2);
    }
    shown.push_back(text_at(array, k));
  }
  return fmt::format("[{}]", join(shown));
}

}  // namespace

Array sum_of(const Array& array) {
  return with_type(array.dtype(), [&]<class T>(T) {
    using Wide = std::conditional_t<Complex<T>, std::complex<double>, double>;
    Array sum = Array::empty(ElementType::of<Wide>(), {});
    elements<Wide>(sum)[0] = add_up<Wide>(elements<T>(array));
    return sum;
  });
}

std::string as_text(const Outcome& outcome) {
  const Report& report = outcome.report;
  std::string text = fmt::format(
      "{} ran on {} ({})\ncompile {:.2f} ms (cache: {}), transfer {:.2f} ms, run {:.3f} ms\n",
      outcome.entry, styled(name(report.target), Style::green), report.device, outcome.compile_ms,
      name(report.cache), report.transfer_ms, outcome.run_ms);
  if (!report.reason.empty()) text += fmt::format("auto chose it because {}\n", report.reason);
  for (const auto& [label, number] : outcome.returned) {
    text += fmt::format("{}: {}\n", styled(label, Style::bold), text_at(number, 0));
  }
  for (const auto& [label, array] : outcome.arrays) {
    text += fmt::format("{}: {}, sum {}, {}\n", styled(label, Style::bold), describe(array),
                        text_at(sum_of(array), 0), preview(array));
  }
  return text;
}

std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n')) lines += fmt::format("  {}\n", line);
  return lines;
}

}  // namespace jitrun::cli
