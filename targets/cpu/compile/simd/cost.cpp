// Costs are in simple instructions, of which a core does about four in a cycle.
#include "targets/cpu/compile/simd/cost.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "targets/cpu/compile/simd/memory.h"
#include "targets/cpu/compile/simd/private_memory.h"
#include "targets/cpu/compile/simd/vector_math.h"

namespace jitrun::simd {
namespace {

constexpr double guessed_trips = 32;
constexpr double division = 16;
constexpr double math_call = 80;
constexpr double other_call = 40;
constexpr double atomic = 60;
constexpr double floating_point_latency = 12;
constexpr double short_body = 12;
// For each lane.
constexpr double gather = 3;
constexpr double scatter = 4;
constexpr double masking = 3;  // Of either, where the processor has neither.
constexpr double taking_turns = 10;
// What a scalar core loses, on average, to a choice that depends on the data.
constexpr double misprediction = 5;
// The share of scalar runs that enter a conditional block, all of which a gang pays for.
constexpr double branch_taken = 0.6;
// The share of a gang that is still at work, on average, in a loop that lanes leave apart.
constexpr double still_looping = 0.5;

bool is_vector_intrinsic(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic != nullptr &&
         (isTriviallyVectorizable(intrinsic->getIntrinsicID()) || isa<WithOverflowInst>(intrinsic));
}

bool takes_turns(const Instruction& instruction) {
  if (isa<CallInst>(instruction)) {
    return primitive_of(instruction) == Primitive::none && !is_vector_intrinsic(instruction) &&
           !has_vector_math(instruction);
  }
  return instruction.isAtomic() || instruction.getOpcode() == Instruction::FRem;
}

bool guards_gang(const Flow& flow, int node) {
  const auto* branch = dyn_cast<BranchInst>(flow[node].block->getTerminator());
  return branch != nullptr && branch->isConditional() &&
         primitive_of(*branch->getCondition()) == Primitive::lane_below;
}

// The part of a function that runs the iterations, as against what prepares and joins them.
class Body {
 public:
  explicit Body(const Flow& flow) {
    for (const Flow::Node& node : flow) {
      const auto is_guard = [](auto& i) { return primitive_of(i) == Primitive::lane_below; };
      if (node.loop == nullptr || none_of(*node.block, is_guard)) continue;
      loops_.push_back(node.loop);
      depth_ = std::max(depth_, node.loop->getLoopDepth());
    }
  }

  bool holds(const Flow::Node& node) const {
    return loops_.empty() || any_of(loops_, [&](Loop* loop) { return loop->contains(node.block); });
  }
  /// Whether it is one of the user's, and not one that steps from gang to gang.
  bool has_inside(const Loop* loop) const {
    return loop != nullptr && loop->getLoopDepth() > depth_;
  }

 private:
  SmallVector<Loop*, 2> loops_;
  unsigned depth_ = 0;
};

unsigned bytes_of(const Instruction& instruction) {
  Type* type = isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType()
                                                    : instruction.getType();
  return type->isPointerTy() ? 8 : type->getScalarSizeInBits() / 8;
}

// How the optimiser spells a conversion to int and back.
bool keeps_low_word(const Instruction& instruction) {
  using namespace PatternMatch;
  return match(&instruction, m_AShr(m_Value(), m_Value())) ||
         match(&instruction, m_And(m_Value(), m_SpecificInt(0xffff'ffff)));
}

bool is_scattered(const Instruction& access, const Shapes& shapes) {
  return isa<LoadInst, StoreInst>(access) && access_of(access, shapes) >= Access::strided;
}

bool is_long_product(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::Mul && bytes_of(instruction) > 4;
}

double scalar_cost(const Instruction& instruction) {
  if (isa<PHINode, GetElementPtrInst, AllocaInst, FreezeInst, TruncInst>(instruction)) return 0.1;
  if (has_vector_math(instruction)) return math_call;
  if (takes_turns(instruction)) return instruction.isAtomic() ? atomic : other_call;
  if (instruction.isIntDivRem()) return isa<Constant>(instruction.getOperand(1)) ? 4 : 2 * division;
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  const bool is_root = intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::sqrt;
  return is_root || instruction.getOpcode() == Instruction::FDiv ? division : 1;
}

class Estimator {
 public:
  Estimator(const Flow& flow, const Shapes& shapes, const Isa& isa,
            FunctionAnalysisManager& analyses)
      : flow_(flow),
        shapes_(shapes),
        isa_(isa),
        lanes_(shapes.lanes()),
        body_(flow),
        loops_(analyses.getResult<LoopAnalysis>(*flow[0].block->getParent())),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(*flow[0].block->getParent())) {}

  Estimate run() {
    // How often each node runs, for one lane and for a gang.
    std::vector<double> scalar_runs(flow_.size(), 1);
    std::vector<double> gang_runs(flow_.size(), 1);
    BitVector masked(flow_.size());
    for (int node = 0; node < flow_.size(); ++node) {
      const Flow::Node& facts = flow_[node];
      if (facts.parent >= 0) {
        scalar_runs[node] = scalar_runs[facts.parent] * scalar_share(node);
        gang_runs[node] = gang_runs[facts.parent];
        masked[node] = masked[facts.parent] || scalar_share(node) < 1 ||
                       shapes_.divergence().is_divergent(facts.loop);
      }
      if (facts.is_header()) {
        Loop& loop = *loops_.getLoopFor(facts.block);
        const unsigned known = evolution_.getSmallConstantTripCount(&loop);
        const double trips = known != 0 ? known : guessed_trips;
        scalar_runs[node] *= trips * scalar_pace(loop, scalar_runs[node] * trips);
        gang_runs[node] *=
            trips / (shapes_.divergence().is_divergent(facts.loop) ? still_looping : 1);
      }
      for (const Instruction& instruction : *facts.block) {
        if (body_.holds(facts)) scalar_ += scalar_runs[node] * scalar_cost(instruction);
        if (isa<SelectInst>(instruction) && body_.has_inside(facts.loop) &&
            !shapes_[&instruction].is_strided())
          scalar_ += misprediction * scalar_runs[node];
        add_gang_cost(instruction, gang_runs[node], masked[node]);
      }
      if (shapes_.divergence().parts_at(node)) {
        if (!guards_gang(flow_, node)) scalar_ += misprediction * scalar_runs[node];
        computing_ += (2 + (2 * registers(4))) * gang_runs[node];
      }
    }
    const double most = std::max({computing_, scattered_, turns_});
    const StringRef handicap = vectorized_ > scalar_ ? "an inner loop suits the lanes better"
                               : most == turns_      ? "most of its work is calls or atomics"
                               : most == scattered_  ? "its memory accesses are scattered"
                                                     : "its arithmetic is no quicker on vectors";
    return {(computing_ + scattered_ + turns_) / scalar_, handicap};
  }

 private:
  double scalar_share(int node) const {
    const Flow::Node& facts = flow_[node];
    const bool is_optional = shapes_.divergence().is_partial(node) &&
                             !guards_gang(flow_, facts.parent) &&
                             (facts.loop == nullptr ||
                              !flow_.dominators.dominates(facts.block, facts.loop->getLoopLatch()));
    return is_optional ? branch_taken : 1;
  }

  // The time of an iteration without a gang, relative to the sum of its instructions.
  double scalar_pace(Loop& loop, double runs) {
    if (!loop.isInnermost() || !body_.has_inside(&loop)) return 1;
    double cost = 0;
    unsigned widest = 4;
    bool gathers = false;
    for (const BasicBlock* block : loop.blocks()) {
      for (const Instruction& instruction : *block) {
        cost += scalar_cost(instruction);
        if (!isa<LoadInst, StoreInst>(instruction)) continue;
        widest = std::max(widest, bytes_of(instruction));
        gathers |= is_scattered(instruction, shapes_);
      }
    }
    if (llvm_vectorizes(loop)) {
      vectorized_ += runs * cost;
      return 1.5 * widest / isa_.vector_bytes;
    }
    const bool waits = any_of(loop.getHeader()->phis(), [](const PHINode& phi) {
      return phi.getType()->isFloatingPointTy();
    });
    // Where each iteration has data of its own, the loop is often short, and a core overlaps them.
    return waits && !gathers ? std::max(1.0, floating_point_latency / cost) : 1;
  }

  bool llvm_vectorizes(Loop& loop) {
    if (loop.getExitingBlock() == nullptr ||
        !evolution_.hasLoopInvariantBackedgeTakenCount(&loop) ||
        evolution_.getSmallConstantMaxTripCount(&loop) - 1 < isa_.vector_bytes / 4) {
      return false;
    }
    const auto steps_or_reduces = [&](PHINode& phi) {
      RecurrenceDescriptor reduction;
      return (evolution_.isSCEVable(phi.getType()) &&
              isa<SCEVAddRecExpr>(evolution_.getSCEV(&phi))) ||
             (RecurrenceDescriptor::isReductionPHI(&phi, &loop, reduction) &&
              !reduction.hasExactFPMath());
    };
    const auto is_simple = [&](Instruction& instruction) {
      Value* pointer = getLoadStorePointerOperand(&instruction);
      if (takes_turns(instruction) || is_collective(instruction)) return false;
      if (pointer == nullptr) return true;
      const SCEV* address = evolution_.getSCEV(pointer);
      if (evolution_.isLoopInvariant(address, &loop)) return isa<LoadInst>(instruction);
      const auto* series = dyn_cast<SCEVAddRecExpr>(address);
      if (series == nullptr) return false;
      if (is_interleaved(instruction)) return true;
      const auto* step = dyn_cast<SCEVConstant>(series->getStepRecurrence(evolution_));
      return step != nullptr && step->getAPInt().abs() == bytes_of(instruction);
    };
    return all_of(loop.getHeader()->phis(), steps_or_reduces) &&
           all_of(loop.blocks(), [&](BasicBlock* block) { return all_of(*block, is_simple); });
  }

  double registers(unsigned element_bytes) const {
    return std::max(1.0, 1.0 * lanes_ * element_bytes / isa_.vector_bytes);
  }

  void add_gang_cost(const Instruction& instruction, double runs, bool is_masked) {
    const double one = runs * scalar_cost(instruction);
    const double vectors = registers(bytes_of(instruction));
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (instruction.isTerminator() || shapes_[&instruction].is_strided() ||
        (update != nullptr && combines(*update, shapes_))) {
      computing_ += one;
    } else if (takes_turns(instruction)) {
      turns_ += lanes_ * (one + (runs * taking_turns));
    } else if (isa<LoadInst, StoreInst>(instruction)) {
      switch (access_of(instruction, shapes_)) {
        case Access::one_address:
        case Access::consecutive:
        case Access::reversed: computing_ += 2 * runs * vectors; break;
        case Access::strided:
        case Access::scattered:
          scattered_ += runs * lanes_ * (isa<LoadInst>(instruction) ? gather : scatter);
          if (is_masked && !isa_.has_gather()) scattered_ += runs * lanes_ * masking;
          break;
        case Access::lane_by_lane: scattered_ += runs * lanes_ * taking_turns; break;
      }
    } else if (instruction.isIntDivRem() && bytes_of(instruction) > 4) {
      computing_ += lanes_ * (one + (2 * runs));
    } else if (is_long_product(instruction) && !isa_.has_mask_registers()) {
      computing_ += 6 * runs * vectors;
    } else {
      computing_ += 1.5 * vectors * std::max(one, runs * 0.5);
    }
  }

  const Flow& flow_;
  const Shapes& shapes_;
  const Isa& isa_;
  const unsigned lanes_;
  const Body body_;
  LoopInfo& loops_;
  ScalarEvolution& evolution_;

  double scalar_ = 0;
  double vectorized_ = 0;  // What inner loops would add to that, did LLVM not vectorise them.
  // The gang's cost, in three parts.
  double computing_ = 0;
  double scattered_ = 0;
  double turns_ = 0;
};

}  // namespace

unsigned choose_lanes(const Flow& flow, const Shapes& shapes, const Isa& isa) {
  const Body body(flow);
  double effort = 0;
  double all = 0;
  double of_eight_bytes = 0;
  const Loop* busiest = nullptr;
  double most_work = 0;
  for (const Flow::Node& node : flow) {
    if (!body.holds(node)) continue;
    const double weight = std::pow(guessed_trips, flow.loops.getLoopDepth(node.block));
    double work = 0;
    for (const Instruction& instruction : *node.block) {
      const bool is_data = !instruction.getType()->isPointerTy() && bytes_of(instruction) != 0;
      if (!is_data || shapes[&instruction].is_strided()) continue;
      effort += scalar_cost(instruction);
      work += weight;
      if (bytes_of(instruction) >= 8) of_eight_bytes += weight;
    }
    all += work;
    if (work > most_work) std::tie(most_work, busiest) = std::pair(work, node.loop);
  }
  // Between two barriers there is often little to do, and each gang pays for its turn.
  const auto takes_a_turn = [&](const Flow::Node& node) {
    return (!body.has_inside(busiest) || busiest->contains(node.block)) &&
           any_of(*node.block, is_barrier);
  };
  if (any_of(flow, takes_a_turn)) return most_lanes;

  // In a short body, the steps from gang to gang count for much.
  unsigned registers = effort <= short_body ? 4 : 1;
  if (body.has_inside(busiest)) {
    const auto carried = count_if(busiest->getHeader()->phis(),
                                  [&](const PHINode& phi) { return !shapes[&phi].is_strided(); });
    registers = carried > 5 ? 1 : carried > 1 || shapes.divergence().is_divergent(busiest) ? 2 : 4;
    // Each lane then needs a register for its address.
    if (any_of(busiest->blocks(), [&](auto* block) {
          return any_of(*block, [&](auto& i) { return is_scattered(i, shapes); });
        }))
      registers = 1;
  }
  const unsigned element_bytes = 2 * of_eight_bytes > all ? 8 : 4;
  return std::clamp(registers * isa.vector_bytes / element_bytes, 8U, most_lanes);
}

bool is_plain_loop(const Flow& flow, const Shapes& shapes) {
  const Body body(flow);
  double effort = 0;
  bool gathers = false;
  const auto is_plain = [&](const Instruction& instruction) {
    if (!shapes[&instruction].is_strided()) effort += scalar_cost(instruction);
    // LLVM sees a stride through a conversion, but not through a remainder or the like.
    if (shapes[&instruction].is_strided() && !shapes[&instruction].is_uniform() &&
        !isa<CastInst>(instruction) && shapes.piecewise_operand(instruction) != nullptr &&
        !keeps_low_word(instruction)) {
      return false;
    }
    if (has_vector_math(instruction) || takes_turns(instruction) || instruction.isIntDivRem()) {
      return shapes[&instruction].is_uniform();
    }
    // LLVM knows few reductions that look at their running value.
    if (isa<PHINode>(instruction) && !shapes[&instruction].is_strided()) {
      return none_of(instruction.users(), IsaPred<CmpInst>);
    }
    const Value* address = getLoadStorePointerOperand(&instruction);
    if (address == nullptr) return true;
    gathers |= !shapes[address].is_strided();
    return !is_interleaved(instruction);
  };
  for (int node = 0; node < flow.size(); ++node) {
    if (!body.holds(flow[node])) continue;
    const bool branches = shapes.divergence().parts_at(node) && !guards_gang(flow, node);
    if (body.has_inside(flow[node].loop) || branches || !all_of(*flow[node].block, is_plain))
      return false;
  }
  // LLVM gathers only from arrays that it can tell apart, which matters if there is more to do.
  return !gathers || effort <= short_body;
}

Estimate estimate(const Flow& flow, const Shapes& shapes, const Isa& isa,
                  FunctionAnalysisManager& analyses) {
  return Estimator(flow, shapes, isa, analyses).run();
}

}  // namespace jitrun::simd
