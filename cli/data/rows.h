// Text as rows of fields, whatever its encoding, line ends, separator and quoting.
#pragma once

#include "cli/text.h"

namespace jitrun::cli {

struct Row {
  std::string_view text;  ///< A quoted field may take it over several lines.
  std::int64_t line = 0;
};

using Fields = std::vector<std::string_view>;

class Rows {
 public:
  /// `file` names the text in errors, which are ArgumentErrors.
  Rows(std::string file, std::string bytes);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  /// Without blanks or quotes around them. They last until the next call.
  const Fields& fields(const Row& row) const;

  [[noreturn]] void complain(std::int64_t line, std::string_view problem) const;

  std::vector<Row> rows;      ///< Without those that are empty.
  std::vector<Row> comments;  ///< Without their '#'.
  /// A space stands for any run of blanks, and a newline for there being one column.
  char separator = ',';

 private:
  void decode();
  void find_rows();
  std::size_t end_of_row(std::size_t start, std::int64_t line) const;
  void find_separator();
  const Fields& split_row(std::string_view text, char at) const;

  std::string file_;
  std::string text_;
  mutable Fields fields_;
};

/// Whether a field is written as a number, with any marks, or as the lack of one.
bool looks_numeric(std::string_view field);
inline bool is_text(std::string_view field) { return !field.empty() && !looks_numeric(field); }
/// The number of fields, without the empty ones at the end.
std::size_t width_of(const Fields& fields);
/// In quotes, and cut short, for a message.
std::string excerpt(std::string_view text);

}  // namespace jitrun::cli
