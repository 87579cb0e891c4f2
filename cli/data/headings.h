// Tells the titles and headers at the top of a table from its data.
#pragma once

#include "cli/data/rows.h"

namespace jitrun::cli {

/// The number of rows above the data, where `column` may name a column. A row that might be data
/// with a slip in it is not among them. Throws ArgumentError if there are no data.
std::size_t count_headings(const Rows& text, std::string_view column);

/// "Unit Price" and "unit_price" are one name.
bool is_same_name(std::string_view a, std::string_view b);

}  // namespace jitrun::cli
