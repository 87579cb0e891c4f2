#include "cli/data/table.h"

#include <algorithm>

#include "cli/data/guarded.h"
#include "cli/data/headings.h"
#include "cli/data/numbers.h"

namespace jitrun::cli {
namespace {

std::string_view without_sign(std::string_view field) {
  return field.substr(field.find_first_of("+-") == 0 ? 1 : 0);
}

// As 1,234, whose comma may as well mark thousands.
bool may_be_grouped(std::string_view field) {
  field = without_sign(field);
  const std::size_t comma = field.find(',');
  return comma >= 1 && comma <= 3 && field.size() == comma + 4 && field[0] != '0';
}

class TableReader {
 public:
  TableReader(std::string file, std::string bytes, const TableRequest& request)
      : text_(std::move(file), std::move(bytes)), request_(request) {}

  Array read() {
    find_data();
    if (commas_may_be_decimal()) resolve_commas();
    measure();
    if (!request_.column.empty()) {
      begin_ = find_column();
      end_ = begin_ + 1;
    }
    Array array = guarded_array(request_.dtype, shape());
    std::byte* element = bytes_of(array).data();
    for (const Row& row : data_) {
      const Fields& fields = text_.fields(row);
      for (std::size_t column = begin_; column < end_; ++column) {
        convert(row, column, column < fields.size() ? fields[column] : "", element);
        element += array.view().type().size;
      }
    }
    check_marks();
    return array;
  }

 private:
  struct Place {
    std::int64_t line = 0;
    std::string field;
  };

  void find_data() {
    const std::span<const Row> rows = text_.rows;
    const std::size_t first = count_headings(text_, request_.column);
    data_ = rows.subspan(first);
    headings_.assign(rows.rend() - static_cast<std::ptrdiff_t>(first), rows.rend());
    if (!headings_.empty()) header_ = text_.fields(headings_[0]);
    // NumPy saves a header as a comment.
    for (const Row& comment : std::views::reverse(text_.comments)) {
      if (comment.line < data_[0].line) headings_.push_back(comment);
    }
  }

  // As in "price" above "1,5": more fields than the header names, and all of them digits.
  bool commas_may_be_decimal() const {
    if (text_.separator != ',' || header_.empty() || is_integer(request_.dtype)) return false;
    const std::size_t named = width_of(header_);
    bool is_wider = false;
    for (const Row& row : data_) {
      const std::size_t width = width_of(text_.fields(row));
      if (width > 2 * named || row.text.find_first_not_of("0123456789,+-eE") != none) return false;
      is_wider |= width > header_.size();
    }
    return is_wider;
  }

  void resolve_commas() {
    const bool is_one_column = header_.size() == 1;
    if (is_one_column && request_.rank == 2 && request_.column.empty()) return;
    if (is_one_column && (request_.rank == 1 || is_same_name(header_[0], request_.column))) {
      text_.separator = '\n';
      return;
    }
    text_.complain(
        data_[0].line,
        fmt::format("the rows have more fields than {} above them, so their commas may be "
                    "decimal or may separate columns. Start the file with the line sep=; "
                    "for the one, or put # before the title for the other.",
                    excerpt(headings_[0].text)));
  }

  // Finds the columns that hold anything, and checks that every row has them.
  void measure() {
    first_ = text_.fields(data_[0]);
    begin_ = first_.size();
    for (const Row& row : data_) {
      const Fields& fields = text_.fields(row);
      check_alignment(row, fields);
      const auto filled = std::ranges::find_if_not(fields, &std::string_view::empty);
      begin_ = std::min<std::size_t>(begin_, filled - fields.begin());
      end_ = std::max(end_, width_of(fields));
    }
    if (begin_ >= end_) text_.complain(data_[0].line, "the file holds no numbers.");
    if (header_.size() == first_.size()) {
      end_ = std::max(end_, width_of(header_));
      // pandas and R save the rows' labels first, under no name.
      const bool has_labels = end_ > 1 && header_[0].empty() && !header_[1].empty();
      if (has_labels) begin_ = 1;
      if (!header_[0].empty()) begin_ = 0;
    }
    const std::string label = lowercase(text_.fields(data_.back())[0]);
    if (label == "total" || label == "totals" || label == "sum") {
      text_.complain(data_.back().line,
                     "this row looks like totals. Remove it, or put # before it.");
    }
  }

  void check_alignment(const Row& row, const Fields& fields) const {
    if (fields.size() == first_.size() || width_of(fields) == width_of(first_)) return;
    text_.complain(row.line,
                   fmt::format("this row has {} field{}, but line {} has {}.", fields.size(),
                               fields.size() == 1 ? "" : "s", data_[0].line, first_.size()));
  }

  std::size_t find_column() const {
    const std::string& wanted = request_.column;
    for (const Row& heading : headings_) {
      const Fields& names = text_.fields(heading);
      const bool is_exact = std::ranges::count(names, wanted) != 0;
      const auto matches = [&](std::string_view name) {
        return is_exact ? name == wanted : is_same_name(name, wanted);
      };
      const auto found = std::ranges::find_if(names, matches);
      if (found == names.end()) continue;
      if (std::ranges::count_if(names, matches) > 1) {
        text_.complain(heading.line,
                       fmt::format("several columns are named '{}'. Give the number of "
                                   "one, counting from 1.",
                                   wanted));
      }
      check_alignment(heading, names);
      return found - names.begin();
    }
    const auto number = parse_exactly<std::size_t>(wanted);
    if (number >= 1U && number <= end_) return *number - 1;
    const Words names(header_.begin(), header_.end());
    text_.complain(
        names.empty() ? data_[0].line : headings_[0].line,
        fmt::format("there is no column '{}'.{} The columns are {}{}numbered 1 to {}.", wanted,
                    suggestion(wanted, names), join(names), names.empty() ? "" : ", also ", end_));
  }

  Dims shape() const {
    const std::size_t columns = end_ - begin_;
    const bool is_flat = columns == 1 || data_.size() == 1;
    if (request_.rank == 1 && !is_flat) {
      const bool may_be_decimal = columns == 2 && text_.separator == ',' && header_.empty();
      text_.complain(
          data_[0].line,
          fmt::format(
              "there are {} columns, but the parameter has one dimension. Choose a column by "
              "name or number, as in FILE:1.{}",
              columns,
              may_be_decimal ? " If the commas are decimal, start the file with the line sep=;"
                             : ""));
    }
    if (is_flat && request_.rank != 2) return {data_.size() * columns};
    return {data_.size(), columns};
  }

  void convert(const Row& row, std::size_t column, std::string_view field, void* element) {
    if (field.empty()) {
      text_.complain(
          row.line, fmt::format("column {} is empty. For a missing value, write nan.", column + 1));
    }
    const std::size_t comma = field.find(',');
    std::string_view number = field;
    if (comma != none) {
      with_point_ = field;
      with_point_[comma] = '.';
      number = with_point_;
      if (!first_comma_) first_comma_ = {row.line, excerpt(field)};
      commas_are_decimal_ |= !may_be_grouped(field);
    } else if (!first_point_ && field.find('.') != none) {
      first_point_ = {row.line, excerpt(field)};
    }
    if (parse_number(number, request_.dtype, element)) return;
    const bool is_grouped = looks_numeric(field) && std::ranges::count(number, '.') > 1;
    text_.complain(row.line, fmt::format("{} in column {} is not a value of type {}.{}",
                                         excerpt(field), column + 1, name(request_.dtype),
                                         is_grouped ? " Save the file without thousands separators."
                                         : is_text(field) && end_ - begin_ > 1
                                             ? " To read one column, write FILE:NAME."
                                             : ""));
  }

  void check_marks() const {
    if (!first_comma_) return;
    if (first_point_) {
      text_.complain(
          first_comma_->line,
          fmt::format("{} has a comma, but {} on line {} has a point. Use one decimal mark, "
                      "and no thousands separators.",
                      first_comma_->field, first_point_->field, first_point_->line));
    }
    // Semicolons are what spreadsheets separate by where the decimal mark is a comma.
    if (commas_are_decimal_ || text_.separator == ';') return;
    text_.complain(
        first_comma_->line,
        fmt::format("the comma in {} may be decimal or may mark thousands. Save the file "
                    "with decimal points and no thousands separators.",
                    first_comma_->field));
  }

  Rows text_;
  const TableRequest& request_;
  std::span<const Row> data_;
  std::vector<Row> headings_;  // The rows above the data, nearest first, and then the comments.
  Fields header_;              // Of the row just above the data.
  Fields first_;               // Of the first row of data.
  std::size_t begin_ = 0, end_ = 0;  // The columns to read.
  std::optional<Place> first_comma_, first_point_;
  bool commas_are_decimal_ = false;
  std::string with_point_;
};

}  // namespace

Array read_table(std::string file, std::string bytes, const TableRequest& request) {
  return TableReader(std::move(file), std::move(bytes), request).read();
}

}  // namespace jitrun::cli
