// Arrays made from a word and a shape, such as rand:1024x1536.
#pragma once

#include "cli/data/elements.h"

namespace jitrun::cli {

Words generator_names();

/// `kind` is one of generator_names(). What rand gives depends on `label` and `seed` alone.
Array generate(std::string_view kind, DType dtype, const Dims& shape, std::string_view label,
               std::uint64_t seed);

}  // namespace jitrun::cli
