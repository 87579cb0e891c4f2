// Finds and reads decorators: [[jit(target="cuda")]].
#pragma once

#include <jitrun/options.hpp>

#include "frontend/source/declarations.h"

namespace jitrun::frontend {

struct Decorator {
  Span span;
  std::size_t token;  ///< Its first.
  Diagnostic place;
  Options options;
};

/// Throws OptionError for one that is misspelt or malformed, or is written as Python's.
std::vector<Decorator> find_decorators(Transcript& transcript, const clang::ASTContext& context,
                                       const Files& files);

}  // namespace jitrun::frontend
