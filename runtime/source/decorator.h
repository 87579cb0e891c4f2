// Finds and reads decorators: [[jit(target="cuda")]].
#pragma once

#include <jitrun/options.hpp>

#include "runtime/source/outline.h"

namespace jitrun {

struct Decorator {
  Tokens tokens;
  std::string function;  ///< The qualified name of what it decorates.
  Options options;
};

/// Throws OptionError for one that is misspelt, malformed or misplaced, or is written as Python's.
std::vector<Decorator> find_decorators(const Scan& scan, const std::vector<Declaration>& outline,
                                       const Files& files);

}  // namespace jitrun
