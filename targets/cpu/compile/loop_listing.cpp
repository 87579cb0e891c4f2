#include "targets/cpu/compile/loop_listing.h"

#include <set>

#include "runtime/support/text.h"

namespace jitrun::cpu {
namespace {

// Of the loops that LLVM vectorised and `concerns` picks, the most lanes.
int vectorized_lanes(const LaneFindings& findings, const auto& concerns) {
  int lanes = 1;
  for (const codegen::VectorizerNote& note : findings.notes) {
    if (concerns(note)) lanes = std::max(lanes, note.lanes);
  }
  return lanes;
}

std::string describe_sweep(const simd::SweepOutcome& sweep, const LaneFindings& findings) {
  if (sweep.lanes > 1) return "widened to " + describe_lanes(sweep.lanes, {});
  const auto is_sweep = [&](const codegen::VectorizerNote& note) {
    return note.function == sweep.function && note.file.ends_with("jitrun/space.h");
  };
  const int lanes = vectorized_lanes(findings, is_sweep);
  // LLVM may have split off a trivial case, such as an inner loop of no steps, and done only that.
  if (lanes > 1 && !sweep.has_inner_loop) return "vectorised to " + describe_lanes(lanes, {});
  return describe_lanes(1, sweep.reason.empty() ? "LLVM's vectoriser saw no gain" : sweep.reason);
}

// A loop in a template may fare differently in each instantiation.
std::string describe_parallel(int id, const Settings& settings, const LaneFindings& findings) {
  if (const std::string reason = why_one_lane(settings); !reason.empty()) {
    return describe_lanes(1, reason);
  }
  std::set<std::string> fates;
  for (auto [it, end] = findings.sweeps.equal_range(id); it != end; ++it) {
    fates.insert(describe_sweep(it->second, findings));
  }
  return fates.empty() ? describe_lanes(1, "it never runs") : join(fates, ", or ");
}

}  // namespace

std::string describe_lanes(unsigned lanes, std::string_view reason) {
  return lanes > 1 ? fmt::format("{} lanes", lanes) : fmt::format("no lanes: {}", reason);
}

std::string list_loops(const Request& request, std::vector<frontend::LoopNote> loops,
                       const LaneFindings& findings) {
  for (auto& [loop, id] : loops) {
    if (id) {
      loop.message += "; " + describe_parallel(*id, request.settings, findings);
      continue;
    }
    const std::filesystem::path name = std::filesystem::path(loop.file).filename();
    const int lanes = vectorized_lanes(findings, [&](const codegen::VectorizerNote& note) {
      return note.line == loop.line && std::filesystem::path(note.file).filename() == name;
    });
    if (lanes > 1) loop.message += "; vectorised to " + describe_lanes(lanes, {});
  }
  return frontend::list_loops(loops, request.files);
}

}  // namespace jitrun::cpu
