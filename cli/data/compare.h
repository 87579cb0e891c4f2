// Whether two results are the same but for rounding.
#pragma once

#include <optional>

#include "cli/data/elements.h"

namespace jitrun::cli {

/// An element may be off by `absolute + relative * |expected|`. NaN matches NaN.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// The relative error that rounding to this type may cause in an ordinary kernel.
double usual_error(DType dtype);
/// Of the finite elements.
double mean_magnitude(const Array& array);

/// Nothing if they match; otherwise a sentence that gives the worst element. The types may differ,
/// and so may the shapes by extents of 1.
std::optional<std::string> difference(const Named& actual, const Array& expected,
                                      const Tolerance& tolerance);

}  // namespace jitrun::cli
