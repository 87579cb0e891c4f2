// How a sample that needs a GPU ends without one.
#pragma once

#include <cstdlib>
#include <string_view>

/// 77, which test runners count as a skip, unless JITRUN_REQUIRE_GPU=1 makes it a failure.
inline int status_without_gpu() {
  const char* required = std::getenv("JITRUN_REQUIRE_GPU");
  return required != nullptr && std::string_view(required) == "1" ? 1 : 77;
}
