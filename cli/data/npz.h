// NumPy's .npz format: a ZIP archive with a .npy file for each array.
#pragma once

#include "cli/data/elements.h"
#include "cli/data/input_file.h"

namespace jitrun::cli {

/// The array called `name`, or with no name the file's only array. Throws ArgumentError.
Array read_npz(InputFile& file, const std::string& name);

}  // namespace jitrun::cli
