// The numbers in a .csv, .tsv or .txt file.
#pragma once

#include "cli/data/elements.h"

namespace jitrun::cli {

struct TableRequest {
  DType dtype = DType::float64;
  std::optional<int> rank;  ///< With none, a single row or column has one dimension.
  std::string column;       ///< A name or a number from 1; empty for the whole table.
};

/// Throws ArgumentError, with `file`, the line and the cause, rather than guess.
Array read_table(std::string file, std::string bytes, const TableRequest& request);

}  // namespace jitrun::cli
