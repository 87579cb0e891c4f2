// Arrays as PNG pictures.
#pragma once

#include <cstdio>

#include "cli/data/elements.h"

namespace jitrun::cli {

/// Why the array cannot be a picture, or null.
const char* png_objection(const Array& array);

/// How write_png() changes the array's values, in words, or nothing if it does not.
std::string png_rescaling(const Array& array);

/// uint8 is written as it is. Other values run from black to white: over 0 to 1 if they all lie
/// there, and otherwise from the least to the greatest.
/// Returns false, and leaves the cause in errno, if writing fails.
bool write_png(std::FILE* file, const Array& array);

}  // namespace jitrun::cli
