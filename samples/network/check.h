// Whether the kernels compute the network's loss, and its gradient.
#pragma once

#include <jitrun/target.hpp>

/// Checks, in doubles, the loss against plain host loops, and every layer's gradient against
/// central differences of the loss. Prints the errors, and returns whether they are small.
bool check_gradient(jitrun::Target target);
