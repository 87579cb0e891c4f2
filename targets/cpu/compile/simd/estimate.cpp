#include "targets/cpu/compile/simd/estimate.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "targets/cpu/compile/simd/cost.h"
#include "targets/cpu/compile/simd/memory.h"
#include "targets/cpu/compile/simd/private_memory.h"

namespace jitrun::simd {
namespace {

constexpr double floating_point_latency = 12;
// The cost of a scattered access, for each lane.
constexpr double gather = 3;
constexpr double slow_gather = 6;  // Sixteen addresses do not fit the scalar registers.
constexpr double scatter = 4;
constexpr double masking = 3;  // Extra under a mask, where there is no gather instruction.
constexpr double one_by_one = 10;
// What a scalar core loses, on average, to a choice that depends on the data.
constexpr double misprediction = 5;
// The probability that scalar code enters a conditional block. A gang is assumed always to enter
// it.
constexpr double branch_taken = 0.6;
// The average share of a gang's lanes that are active in a divergent loop, by kind of loop.
constexpr double still_computing = 0.5;
constexpr double still_reading = 0.4;    // Lengths that come from data are more uneven.
constexpr double still_searching = 0.1;  // Most searches end early, and a few go far.

bool is_long_product(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::Mul && bytes_of(instruction) > 4;
}

class Estimator {
 public:
  Estimator(const Flow& flow, const Shapes& shapes, const Isa& isa, bool sums_are_short,
            FunctionAnalysisManager& analyses)
      : flow_(flow),
        shapes_(shapes),
        isa_(isa),
        sums_are_short_(sums_are_short),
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
        gang_runs[node] *= trips / share_at_work(facts, loop);
      }
      for (const Instruction& instruction : *facts.block) {
        if (body_.holds(facts)) scalar_ += scalar_runs[node] * scalar_cost(instruction);
        if (isa<SelectInst>(instruction) && body_.has_inside(facts.loop) &&
            !shapes_[&instruction].is_strided())
          scalar_ += misprediction * scalar_runs[node];
        add_gang_cost(instruction, gang_runs[node], masked[node]);
      }
      if (shapes_.divergence().parts_at(node)) {
        if (!guards_gang(facts)) scalar_ += misprediction * scalar_runs[node];
        computing_ += (2 + (2 * registers(4))) * gang_runs[node];
      }
    }
    const double most = std::max({computing_, scattered_, serial_});
    const StringRef bottleneck = vectorized_ > scalar_ ? "an inner loop suits the lanes better"
                                 : most == serial_     ? "most of its work is calls or atomics"
                                 : most == scattered_  ? "its memory accesses are scattered"
                                                       : "its arithmetic is no quicker on vectors";
    return {(computing_ + scattered_ + serial_) / scalar_, bottleneck};
  }

 private:
  double scalar_share(int node) const {
    const Flow::Node& facts = flow_[node];
    const bool is_optional = shapes_.divergence().is_partial(node) &&
                             !guards_gang(flow_[facts.parent]) &&
                             (facts.loop == nullptr ||
                              !flow_.dominators.dominates(facts.block, facts.loop->getLoopLatch()));
    return is_optional ? branch_taken : 1;
  }

  double share_at_work(const Flow::Node& header, const Loop& loop) {
    if (!shapes_.divergence().is_divergent(header.loop)) return 1;
    bool reads = false, writes = false;
    for (const BasicBlock* block : loop.blocks()) {
      reads |= any_of(*block, [&](auto& access) { return is_scattered(access, shapes_); });
      writes |= any_of(*block, std::mem_fn(&Instruction::mayWriteToMemory));
    }
    if (!writes && all_of(loop.getHeader()->phis(), [&](PHINode& phi) { return steps(phi); }))
      return still_searching;
    return reads ? still_reading : still_computing;
  }

  bool steps(PHINode& phi) {
    return evolution_.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution_.getSCEV(&phi));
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
      if (sums_are_short_ && phi.getType()->isFloatingPointTy()) return false;
      RecurrenceDescriptor reduction;
      return steps(phi) || (RecurrenceDescriptor::isReductionPHI(&phi, &loop, reduction) &&
                            !reduction.hasExactFPMath());
    };
    const auto is_simple = [&](Instruction& instruction) {
      Value* pointer = getLoadStorePointerOperand(&instruction);
      if (is_serial(instruction) || is_collective(instruction)) return false;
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

  double gather_cost(const Instruction& load) const {
    const bool by_hand = !isa_.has_gather() || bytes_of(load) < 4;
    return isa_.has_mask_registers() && by_hand ? slow_gather : gather;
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
    } else if (is_serial(instruction)) {
      serial_ += lanes_ * (one + (runs * one_by_one));
    } else if (isa<LoadInst, StoreInst>(instruction)) {
      if (const unsigned step = short_step(instruction, shapes_, isa_)) {
        computing_ += (is_masked ? 5 : 3) * runs * registers(step * bytes_of(instruction));
        return;
      }
      switch (access_of(instruction, shapes_)) {
        case Access::one_address:
        case Access::consecutive:
        case Access::reversed: computing_ += 2 * runs * vectors; break;
        case Access::strided:
        case Access::scattered:
          scattered_ +=
              runs * lanes_ * (isa<LoadInst>(instruction) ? gather_cost(instruction) : scatter);
          if (is_masked && !isa_.has_gather()) scattered_ += runs * lanes_ * masking;
          break;
        case Access::lane_by_lane: scattered_ += runs * lanes_ * one_by_one; break;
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
  const bool sums_are_short_;
  const unsigned lanes_;
  const Body body_;
  LoopInfo& loops_;
  ScalarEvolution& evolution_;

  double scalar_ = 0;
  double vectorized_ = 0;  // The scalar cost of the inner loops that LLVM would vectorise.
  // The gang's cost, in three parts.
  double computing_ = 0;
  double scattered_ = 0;
  double serial_ = 0;
};

}  // namespace

Estimate estimate(const Flow& flow, const Shapes& shapes, const Isa& isa, bool sums_are_short,
                  FunctionAnalysisManager& analyses) {
  return Estimator(flow, shapes, isa, sums_are_short, analyses).run();
}

}  // namespace jitrun::simd
