// NumPy's .npy format.
#pragma once

#include <cstdio>

#include "cli/elements.h"

namespace jitrun::cli {

/// Versions 1 to 3, in either byte order and either layout. Throws ArgumentError.
Data read_npy(const std::filesystem::path& path);
/// `array` is in C order. Returns false, and leaves the cause in errno, if writing fails.
bool write_npy(std::FILE* file, const Array& array);

}  // namespace jitrun::cli
