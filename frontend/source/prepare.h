// Makes the text that a compiler is given: the source, less its decorators and host code.
#pragma once

#include "runtime/contract/compiler.h"

namespace jitrun::frontend {

struct Preparation {
  PreparedSource source;
  std::vector<Diagnostic> warnings;
  /// Notes on what was left out, each for errors that mention its name, or for any if it has none.
  std::vector<std::pair<std::string, Diagnostic>> notes;

  /// Adds the notes that may explain the errors.
  void explain(Rejection& rejection) const;
};

Preparation prepare(const Request& request, const Outline& outline);

}  // namespace jitrun::frontend
