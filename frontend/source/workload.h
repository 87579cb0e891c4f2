// A first guess at how much work a function is, for target="auto" to start from.
#pragma once

#include <clang/AST/Decl.h>

#include "runtime/contract/module_info.h"

namespace jitrun::frontend {

/// It goes by the syntax alone, so it serves for a template too.
Workload estimate_workload(const clang::FunctionDecl& function);

}  // namespace jitrun::frontend
