#include "cli/data/headings.h"

#include <algorithm>

#include "cli/data/numbers.h"

namespace jitrun::cli {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_with_digit(std::string_view field) { return !field.empty() && is_digit(field[0]); }

// As "$5" and "about 5" do, and "x5" does not.
bool holds_number(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto before = static_cast<unsigned char>(at == 0 ? ' ' : text[at - 1]);
    if (is_digit(text[at]) && std::isalnum(before) == 0 && before != '_') return true;
    const std::string_view letter = text.substr(at, 3);
    if (letter >= "\uFF10" && letter <= "\uFF19") return true;  // The full-width digits.
  }
  return false;
}

// A header may hold numbers, such as years. One that could count to a column is not taken so.
bool names_by_number(const Fields& fields, std::string_view column) {
  return parse_exactly<std::size_t>(column) > fields.size() &&
         std::ranges::count(fields, column) != 0;
}

}  // namespace

std::size_t count_headings(const Rows& text, std::string_view column) {
  const std::vector<Row>& rows = text.rows;
  if (rows.empty()) text.complain(1, "the file holds no numbers.");
  const std::size_t width = width_of(text.fields(rows.back()));
  const bool has_text_columns = std::ranges::any_of(text.fields(rows.back()), is_text);

  std::size_t count = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const Fields& fields = text.fields(rows[k]);
    if (width_of(fields) == 0) continue;
    const bool fits = width_of(fields) == width;
    const bool is_words = std::ranges::none_of(fields, looks_numeric) &&
                          !(fits && std::ranges::all_of(fields, starts_with_digit));
    // Where data may start with text too, such a row is a title only if a header follows.
    const bool is_title = !fits && is_text(fields[0]);
    if (is_words || names_by_number(fields, column) || (is_title && !has_text_columns)) {
      count = k + 1;
    } else if (!is_title) {
      break;
    }
  }
  // In one column, a bad first value has no neighbour to show that it is no heading.
  while (width == 1 && count > 1 && rows[count - 1].line == rows[count - 2].line + 1 &&
         (holds_number(rows[count - 1].text) ||
          (!column.empty() && is_same_name(text.fields(rows[count - 2])[0], column)))) {
    --count;
  }
  if (count == rows.size()) {
    text.complain(rows.back().line,
                  fmt::format("no row has a number; this one is {}.", excerpt(rows.back().text)));
  }
  return count;
}

bool is_same_name(std::string_view a, std::string_view b) {
  const auto plain = [](std::string_view name) {
    std::string letters = lowercase(name);
    std::erase_if(letters, [](char c) { return c == ' ' || c == '_'; });
    return letters;
  };
  return plain(a) == plain(b);
}

}  // namespace jitrun::cli
