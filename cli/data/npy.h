// NumPy's .npy format.
#pragma once

#include <cstdio>

#include "cli/data/elements.h"
#include "cli/data/input.h"

namespace jitrun::cli {

/// Versions 1 to 3, in either byte order and either layout. Throws ArgumentError.
Array read_npy(Input& file);
/// Returns false, and leaves the cause in errno, if writing fails.
bool write_npy(std::FILE* file, const Array& array);

}  // namespace jitrun::cli
