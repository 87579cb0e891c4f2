// The error for options that are not in the table.
#pragma once

#include <jitrun/options.hpp>

namespace jitrun {

/// Names them all, says what each probably meant, and lists the known ones.
[[noreturn]] void refuse_unknown(const Options& unknown);

}  // namespace jitrun
