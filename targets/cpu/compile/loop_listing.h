// The listing of loops on CPU targets, which says what became of each in SIMD lanes too.
#pragma once

#include "targets/cpu/compile/pipeline.h"
#include "targets/llvm/codegen.h"

namespace jitrun::cpu {

/// "16 lanes", or "no lanes: " and the reason.
std::string describe_lanes(unsigned lanes, std::string_view reason);

struct LaneFindings {
  std::multimap<int, simd::SweepOutcome> sweeps;
  std::vector<codegen::VectorizerNote> notes;
};

std::string list_loops(const Request& request, std::vector<frontend::LoopNote> loops,
                       const LaneFindings& findings);

}  // namespace jitrun::cpu
