#include "targets/cpu/compile/simd/lanes.h"

#include <llvm/IR/PatternMatch.h>

#include "targets/cpu/compile/simd/cost.h"
#include "targets/cpu/compile/simd/private_memory.h"
#include "targets/cpu/compile/simd/vector_math.h"
#include "targets/llvm/long_code.h"

namespace jitrun::simd {
namespace {

// For a body up to this cost, the loop's own overhead matters, so gangs are made wider.
constexpr double short_body = 12;
constexpr unsigned cache_ways = 8;  // Of the smallest first-level cache.

// The work in which lanes differ.
struct Workload {
  double effort = 0;  // Of doing each instruction once.
  bool is_mostly_64_bit = false;
  const Loop* busiest = nullptr;  // If most of it is in a loop of the user's.
};

Workload weigh(const Flow& flow, const Shapes& shapes) {
  const Body body(flow);
  Workload workload;
  double lead_of_64_bits = 0;
  double most_work = 0;
  for (const Flow::Node& node : flow) {
    if (!body.holds(node)) continue;
    const double weight = std::pow(guessed_trips, flow.loops.getLoopDepth(node.block));
    double work = 0;
    for (const Instruction& instruction : *node.block) {
      const bool is_data = !instruction.getType()->isPointerTy() && bytes_of(instruction) != 0;
      if (!is_data || shapes[&instruction].is_strided()) continue;
      workload.effort += scalar_cost(instruction);
      work += weight;
      lead_of_64_bits += bytes_of(instruction) >= 8 ? weight : -weight;
    }
    if (work <= most_work) continue;
    most_work = work;
    workload.busiest = body.has_inside(node.loop) ? node.loop : nullptr;
  }
  workload.is_mostly_64_bit = lead_of_64_bits > 0;
  return workload;
}

// How many vector registers wide a gang should be. A loop-carried value waits for its previous
// iteration, and spreading it over several registers lets those chains overlap.
unsigned registers_for(const Loop& loop, const Shapes& shapes) {
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(*block, [&](auto& access) { return is_scattered(access, shapes); })) return 1;
  }
  const auto running = count_if(loop.getHeader()->phis(),
                                [&](const PHINode& phi) { return !shapes[&phi].is_strided(); });
  return running > 5 ? 1 : running > 1 || shapes.divergence().is_divergent(&loop) ? 2 : 4;
}

// Whether each lane goes along a row of its own in the loop. Rows are often a multiple of 4 KiB
// apart, and then all their lines contend for one set of the cache.
bool walks_rows(const Loop& loop, const Shapes& shapes) {
  const auto is_in_row = [&](const Instruction& access) {
    if (!is_scattered(access, shapes) || is_interleaved(access)) return false;
    const auto* address = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(&access));
    return address != nullptr && loop.contains(address) &&
           loop.isLoopInvariant(address->getPointerOperand()) &&
           all_of(address->indices(),
                  [&](const Value* index) { return shapes[index].is_uniform(); });
  };
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, is_in_row); });
}

// LLVM sees a stride through a conversion to int and back, but not through a remainder or the like.
bool hides_stride(const Instruction& instruction, const Shapes& shapes) {
  using namespace PatternMatch;
  const bool converts = isa<CastInst>(instruction) ||
                        match(&instruction, m_AShr(m_Value(), m_Value())) ||
                        match(&instruction, m_And(m_Value(), m_SpecificInt(0xffff'ffff)));
  return shapes[&instruction].kind == Shape::likely && !converts &&
         shapes.piecewise_operand(instruction) != nullptr;
}

bool is_plain(const Instruction& instruction, const Shapes& shapes) {
  const Shape shape = shapes[&instruction];
  if (has_vector_math(instruction) || is_serial(instruction) || instruction.isIntDivRem())
    return shape.is_uniform();
  // LLVM vectorises few reductions whose running value is compared, as in an argmax.
  if (isa<PHINode>(instruction) && !shape.is_strided())
    return none_of(instruction.users(), IsaPred<CmpInst>);
  return !hides_stride(instruction, shapes) && !is_interleaved(instruction);
}

}  // namespace

unsigned choose_lanes(const Flow& flow, const Shapes& shapes, const Isa& isa) {
  const auto [effort, is_mostly_64_bit, busiest] = weigh(flow, shapes);
  // Between two barriers there is often little to do, and each gang pays for its turn.
  for (const Flow::Node& node : flow) {
    if ((busiest == nullptr || busiest->contains(node.block)) && any_of(*node.block, is_barrier))
      return most_lanes;
  }
  if (busiest != nullptr && walks_rows(*busiest, shapes)) return cache_ways;
  const unsigned registers = busiest != nullptr     ? registers_for(*busiest, shapes)
                             : effort <= short_body ? 4
                                                    : 1;
  return std::clamp(registers * isa.vector_bytes / (is_mostly_64_bit ? 8 : 4), 8U, most_lanes);
}

bool is_plain_loop(const Flow& flow, const Shapes& shapes) {
  const Body body(flow);
  bool gathers = false;
  SmallVector<BasicBlock*> blocks;
  for (int node = 0; node < flow.size(); ++node) {
    if (!body.holds(flow[node])) continue;
    const bool branches = shapes.divergence().parts_at(node) && !guards_gang(flow[node]);
    if (branches || body.has_inside(flow[node].loop)) return false;
    blocks.push_back(flow[node].block);
    for (const Instruction& instruction : *flow[node].block) {
      if (!is_plain(instruction, shapes)) return false;
      const Value* address = getLoadStorePointerOperand(&instruction);
      gathers |= address != nullptr && !shapes[address].is_strided();
    }
  }
  if (codegen::is_too_long_to_vectorize(blocks)) return false;
  // LLVM gathers only from arrays that it can tell apart, which matters if there is more to do.
  return !gathers || weigh(flow, shapes).effort <= short_body;
}

}  // namespace jitrun::simd
