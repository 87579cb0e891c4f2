// The array forms. Each checks a call, broadcasts and allocates, and then runs a wrapper: a few
// generated lines that call the user's function in a prange loop. So no target knows them.
#pragma once

#include "runtime/dispatch/function_impl.h"

namespace jitrun {

std::shared_ptr<Access::FunctionImpl> make_vectorize_function(Registration registration);
std::shared_ptr<Access::FunctionImpl> make_guvectorize_function(Registration registration);
std::shared_ptr<Access::FunctionImpl> make_reduce_function(Registration registration);
std::shared_ptr<Access::FunctionImpl> make_stencil_function(Registration registration);

}  // namespace jitrun
