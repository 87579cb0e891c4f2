#include "cli/data/rows.h"

#include <rapidjson/encodedstream.h>
#include <algorithm>
#include <ranges>

namespace jitrun::cli {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Just past the quote that closes the one at `open`. Two quotes in a row close nothing.
std::size_t skip_quoted(std::string_view text, std::size_t open) {
  for (std::size_t at = open + 1; (at = text.find('"', at)) != none; at += 2) {
    if (at + 1 == text.size() || text[at + 1] != '"') return at + 1;
  }
  return none;
}

// A spreadsheet's #N/A, #DIV/0! or #NAME?, which must not pass for a comment.
bool starts_with_error_value(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  return text.starts_with("#N/A") ||
         (end != none && end > 3 && (text[end] == '!' || text[end] == '?'));
}

void replace_all(std::string& text, std::string_view old, char with) {
  if (text.find(old) == none) return;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size();) {
    const bool matches = text.compare(at, old.size(), old) == 0;
    text[kept++] = matches ? with : text[at];
    at += matches ? old.size() : 1;
  }
  text.resize(kept);
}

// RapidJSON tells the encoding from four bytes, which it takes for a mark or two ASCII characters.
// It is shown the first two twice, so that a heading may go on in any script.
struct Bytes : rapidjson::MemoryStream {
  explicit Bytes(const std::string& text)
      : MemoryStream(text.data(), text.size()), start(text.substr(0, 2) + text.substr(0, 2)) {}
  // NOLINTNEXTLINE(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)
  const char* Peek4() const { return start.size() == 4 ? start.data() : nullptr; }
  std::string start;
};

}  // namespace

bool looks_numeric(std::string_view field) {
  if (field.find_first_not_of("0123456789.,+-eEj()") == none) {
    return field == "-" || (field.find_first_of("0123456789") != none && !field.ends_with(',') &&
                            field.find_first_of("eEj") != 0);
  }
  if (field.starts_with('-') || field.starts_with('+')) field.remove_prefix(1);
  static const Words words{"nan", "inf", "infinity", "true", "false", "na", "n/a", "null", "none"};
  return starts_with_error_value(field) || (field.size() <= 8 && contains(words, lowercase(field)));
}

std::size_t width_of(const Fields& fields) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("'{}{}'", text.substr(0, longest), text.size() > longest ? "..." : "");
}

Rows::Rows(std::string file, std::string bytes) : file_(std::move(file)), text_(std::move(bytes)) {
  decode();
  find_rows();
  if (!rows.empty() && trim(rows[0].text).size() == 5 && rows[0].text.starts_with("sep=")) {
    separator = rows[0].text[4];  // Excel's way of stating it.
    rows.erase(rows.begin());
  } else {
    find_separator();
  }
  // Spreadsheets save an empty row as bare separators. A lone "" is a missing value instead.
  std::erase_if(rows, [&](const Row& row) {
    if (row.text.find_first_not_of(" \t,;\"") != none) return false;
    const Fields& found = fields(row);
    return found.size() > 1 && std::ranges::all_of(found, &std::string_view::empty);
  });
}

void Rows::complain(std::int64_t line, std::string_view problem) const {
  refuse("{}:{}: {}", file_, line, problem);
}

void Rows::decode() {
  Bytes bytes(text_);
  rapidjson::AutoUTFInputStream<unsigned, Bytes> input(bytes);
  // Text of single bytes stays as it is, since its numbers are the same in every code page.
  if (input.GetType() != rapidjson::kUTF8) {
    using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    std::string narrow(2 * text_.size(), '\0');
    rapidjson::InsituStringStream output(narrow.data());
    output.PutBegin();
    bool is_valid = true;
    while (is_valid && (input.Peek() != 0 || bytes.Tell() < text_.size())) {
      is_valid = ToUtf8::Transcode(input, output);
    }
    is_valid = is_valid && text_.size() % 2 == 0;
    text_.assign(narrow, 0, output.PutEnd(narrow.data()));
    if (!is_valid) complain(1 + std::ranges::count(text_, '\n'), "the UTF-16 text is damaged.");
  }
  if (text_.starts_with("\uFEFF")) text_.erase(0, 3);
  replace_all(text_, "\r\n", '\n');
  replace_all(text_, "\r", '\n');
  // Form feeds and vertical tabs separate nothing, but are trimmed off a field, as '\r' would be.
  std::ranges::replace_if(text_, [](char c) { return c == '\f' || c == '\v'; }, '\r');
  replace_all(text_, "\u2212", '-');  // The typographer's minus sign.
  if (const std::size_t zero = text_.find('\0'); zero != none) {
    complain(1 + std::ranges::count(text_.substr(0, zero), '\n'),
             "there is a zero byte, so this is not text in UTF-8 or UTF-16.");
  }
}

std::size_t Rows::end_of_row(std::size_t start, std::int64_t line) const {
  std::size_t at = start;
  while (at < text_.size() && text_[at] != '\n') {
    const bool opens =
        text_[at] == '"' && (at == start || std::string_view(" \t,;").find(text_[at - 1]) != none);
    at = opens ? skip_quoted(text_, at) : at + 1;
    if (at == none) complain(line, "a quote is never closed.");
  }
  return at;
}

void Rows::find_rows() {
  const std::string_view all = text_;
  std::int64_t line = 1;
  for (std::size_t start = 0; start < all.size();) {
    std::size_t end = std::min(all.find('\n', start), all.size());
    const std::string_view content = trim(all.substr(start, end - start));
    if (content.starts_with('#') && !starts_with_error_value(content)) {
      comments.push_back({content.substr(1), line});
    } else if (!content.empty()) {
      end = end_of_row(start, line);
      rows.push_back({all.substr(start, end - start), line});
    }
    line += 1 + std::ranges::count(all.substr(start, end - start), '\n');
    start = end + 1;
  }
}

// It is the one that finds the most numbers in a row. The search is from the end, away from titles.
void Rows::find_separator() {
  for (const Row& row : std::views::reverse(rows)) {
    if (row.text.find_first_of("\t;, ", row.text.find_first_not_of(" \t")) == none) continue;
    const auto numbers_with = [&](char candidate) {
      const Fields& found = split_row(row.text, candidate);
      return found.size() > 1 ? std::ranges::count_if(found, looks_numeric) : 0;
    };
    std::ptrdiff_t most = 0;
    for (const char candidate : {'\t', ';', ','}) {
      const std::ptrdiff_t count = numbers_with(candidate);
      if (count <= most) continue;
      most = count;
      separator = candidate;
    }
    // Text has spaces too, so they beat another separator only by leaving nothing but numbers.
    const std::ptrdiff_t spaced = numbers_with(' ');
    const bool is_clean = spaced == std::ssize(fields_) && (spaced > most || separator == ',');
    if (spaced > 0 && (most == 0 || is_clean)) separator = ' ';
    if (most + spaced > 0) return;
  }
}

const Fields& Rows::fields(const Row& row) const { return split_row(row.text, separator); }

const Fields& Rows::split_row(std::string_view text, char at) const {
  const auto separates = [&](char c) { return at == ' ' ? is_blank(c) : c == at; };
  if (at == ' ') text = trim(text);
  fields_.clear();
  for (std::size_t start = 0; start <= text.size();) {
    while (start < text.size() && is_blank(text[start]) && (at != '\t' || text[start] == ' ')) {
      ++start;
    }
    std::size_t end = start;
    if (text.substr(start).starts_with('"')) end = std::min(skip_quoted(text, start), text.size());
    while (end < text.size() && !separates(text[end])) ++end;
    std::string_view field = trim(text.substr(start, end - start));
    if (field.size() > 1 && field.starts_with('"') && field.ends_with('"')) {
      field = trim(field.substr(1, field.size() - 2));
    }
    fields_.push_back(field);
    start = end + 1;
  }
  return fields_;
}

}  // namespace jitrun::cli
