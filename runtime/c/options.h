// Options as one string, such as: target=parallel defines=A=1,B=2 entry="scale<float, 16>"
#pragma once

#include <jitrun/runtime.hpp>

namespace jitrun::c {

/// Null gives no options. Throws OptionError for text of another form; the names and values are
/// checked when source is registered.
Options parse_options(const char* text);

/// Throws OptionError for an unknown name or a bad value too.
RuntimeOptions parse_runtime_options(const char* text);

}  // namespace jitrun::c
