// The functions that a source declares and calls, and leaves for the host to define.
#pragma once

#include "frontend/loops/points_to.h"
#include "runtime/contract/artifact.h"

namespace jitrun::frontend {

bool is_host_function(const clang::Decl* declared);

/// With `arrays_are_remote`, throws Rejection if one is given the address of an array's element.
std::vector<HostFunction> find_host_functions(const PointsTo& points_to, bool arrays_are_remote);

}  // namespace jitrun::frontend
