// What `doctor` finds.
#pragma once

#include <jitrun/target.hpp>

namespace jitrun::cli {

/// Of one target, or of the cache.
struct Diagnosis {
  std::string subject;
  std::vector<Fact> facts;
  bool works = false;
  std::string detail;  ///< What was tried or, if that failed, the cause and the remedy.
};

}  // namespace jitrun::cli
