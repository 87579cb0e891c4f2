#include "targets/cpu/compile/simd/widen.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/isolation.h"
#include "targets/cpu/compile/simd/control.h"
#include "targets/cpu/compile/simd/cost.h"
#include "targets/cpu/compile/simd/estimate.h"
#include "targets/cpu/compile/simd/lanes.h"
#include "targets/cpu/compile/simd/masks.h"
#include "targets/cpu/compile/simd/memory.h"
#include "targets/cpu/compile/simd/obstacles.h"
#include "targets/cpu/compile/simd/private_memory.h"
#include "targets/cpu/compile/simd/simplify.h"
#include "targets/cpu/compile/simd/split_accesses.h"

namespace jitrun::simd {
namespace {

// A gang must promise to be this much faster, as the estimate is rough.
constexpr double least_gain = 1.25;

class Widener {
 public:
  Widener(Function& function, codegen::Optimizer& optimizer, const WidenOptions& options)
      : function_(function),
        optimizer_(optimizer),
        options_(options),
        isa_(isa_of(function)),
        at_any_cost_(options.at_any_cost || optimizer.processor().always_widens) {}

  Gang run() {
    simplify_for_lanes(function_, optimizer_);
    if (const auto obstacle = find_obstacle(function_)) return refuse(*obstacle);
    const std::uint64_t private_bytes = separate_private_memory(function_);
    optimizer_.run(function_, "loop-simplify,lcssa");
    const Flow flow(function_);
    if (flow.is_irreducible()) return refuse("a goto or a switch leads into one of its loops");

    const Body body(flow);
    has_inner_loop_ =
        any_of(flow, [&](const Flow::Node& node) { return body.has_inside(node.loop); });

    const Shapes trial(flow, 16);
    if (const auto obstacle = find_obstacle(flow, trial.divergence())) return refuse(*obstacle);
    if (!at_any_cost_ && options_.may_leave_to_llvm && is_plain_loop(flow, trial)) return {};
    const unsigned lanes =
        std::clamp(choose_lanes(flow, trial, isa_), options_.fewest_lanes, options_.most_lanes);
    if (lanes * private_bytes > options_.most_stack_bytes) {
      return refuse("its local arrays are too large to have one for each lane");
    }

    const Shapes shapes(flow, lanes);
    Gang gang{&function_, lanes, 1, {}};
    if (!at_any_cost_) {
      const Estimate cost =
          estimate(flow, shapes, isa_, options_.sums_are_short, optimizer_.analyses());
      if (cost.break_even * least_gain > lanes) return refuse(cost.bottleneck);
      gang.break_even = static_cast<unsigned>(std::ceil(cost.break_even));
    }
    limit_access_code(flow, shapes, isa_);
    widen_body(function_, flow, shapes, isa_);
    finish();
    return gang;
  }

 private:
  Gang refuse(StringRef reason) const {
    return {.reason = reason.str(), .has_inner_loop = has_inner_loop_};
  }

  void finish() {
    std::string fault;
    raw_string_ostream out(fault);
    if (verifyFunction(function_, &out)) frontend::abandon("jitrun's SIMD pass failed: " + fault);
    const std::string bits = std::to_string(8 * isa_.vector_bytes);
    function_.addFnAttr("min-legal-vector-width", bits);
    function_.addFnAttr("prefer-vector-width", bits);
    function_.addFnAttr(Attribute::NoInline);
    function_.addFnAttr(gang_attribute);
    optimizer_.run(function_,
                   "instsimplify,early-cse,simplifycfg,early-cse,simplifycfg,instcombine<no-verify-"
                   "fixpoint>,adce,"
                   "simplifycfg,loop-mssa(licm)");
  }

  Function& function_;
  codegen::Optimizer& optimizer_;
  const WidenOptions& options_;
  const Isa isa_;
  const bool at_any_cost_;
  bool has_inner_loop_ = false;
};

}  // namespace

Gang widen(Function& scalar, codegen::Optimizer& optimizer, const WidenOptions& options) {
  ValueToValueMapTy copies;
  Function* copy = CloneFunction(&scalar, copies);
  copy->setName(scalar.getName() + ".lanes");
  copy->setLinkage(GlobalValue::InternalLinkage);
  Gang gang = Widener(*copy, optimizer, options).run();
  optimizer.analyses().clear(*copy, {});
  if (gang.function == nullptr) copy->eraseFromParent();
  return gang;
}

void finish_gang(Function& function) {
  spread_masks(function, isa_of(function));
  split_accesses(function, isa_of(function));
}

}  // namespace jitrun::simd
