// What there is of the driver, the GPUs and the toolkit.
#pragma once

#include <jitrun/target.hpp>

namespace jitrun::cuda {

/// Makes no context. What is missing has the cause and the remedy for its value.
std::vector<Fact> survey_installation();

}  // namespace jitrun::cuda
