// A gang always runs the earliest node, in Flow's order, at which lanes may be waiting. Those nodes
// are known at compile time. So a divergent branch becomes a jump to its first target, which ends
// in a jump to the next, while a uniform branch stays a branch. This is partial linearisation (Moll
// and Hack, PLDI 2018), extended to handle loops in the same pass.
//
// A node's mask and its phis are variables, to which each incoming edge adds its lanes. A node
// whose mask is empty is skipped with its whole subtree, so that scalar loads, stores and calls
// never run when no lane is active.
#include "targets/cpu/compile/simd/control.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <set>

#include "targets/cpu/compile/simd/cost.h"
#include "targets/cpu/compile/simd/instructions.h"
#include "targets/cpu/compile/simd/uniform_tests.h"

namespace jitrun::simd {
namespace {

// A block this short runs for an empty mask too: the test would cost as much, and mispredict.
constexpr std::size_t most_unguarded_instructions = 12;
// A subtree this short gets a second copy, with unmasked accesses, for when all lanes are active.
constexpr std::size_t most_doubled_instructions = 160;

class Linearizer {
 public:
  Linearizer(Function& function, const Flow& flow, const Shapes& shapes, const Isa& isa)
      : flow_(flow),
        divergence_(shapes.divergence()),
        build_(function, isa, shapes.lanes()),
        values_(build_, shapes),
        stations_(flow.size()) {}

  void run() {
    Function& function = build_.function;
    BasicBlock* entry = build_.new_block();
    entry->moveBefore(&function.front());
    build_.SetInsertPoint(entry);
    declare_variables();
    emit_subtree(0, build_.all_lanes(), false);
    EliminateUnreachableBlocks(function);
    DominatorTree dominators(function);
    PromoteMemToReg(variables_, dominators);
  }

 private:
  using Nodes = std::set<int>;

  struct NodeState {
    BasicBlock* entrance = nullptr;
    BasicBlock* repeat = nullptr;  // Where a header's back edge goes.
    AllocaInst* mask = nullptr;
    SmallVector<SmallVector<AllocaInst*, 3>> phis;
    Nodes waiting;  // Later nodes at which lanes may wait while this one runs.
    std::optional<UniformTest>
        entry;  // Whether its parent's lanes come here, if it is a plain `if`.
  };

  void declare_variables() {
    const auto declare = [&](Type* type) {
      return variables_.emplace_back(build_.new_local(type));
    };
    for (const auto& [node, station] : zip(flow_, stations_)) {
      station.mask = declare(build_.all_lanes()->getType());
      for (PHINode& phi : node.block->phis()) {
        station.phis.push_back(to_vector<3>(map_range(values_.part_types(phi), declare)));
      }
    }
  }

  Value* read(AllocaInst* variable) {
    return build_.CreateLoad(variable->getAllocatedType(), variable);
  }

  // Resets a node's mask and phis. Its parent calls this, as every path to the node passes there.
  void open(NodeState& station) {
    station.entrance = build_.new_block();
    station.entry.reset();
    build_.CreateStore(Constant::getNullValue(station.mask->getAllocatedType()), station.mask);
    for (const auto& parts : station.phis) {
      for (AllocaInst* part : parts) {
        build_.CreateStore(PoisonValue::get(part->getAllocatedType()), part);
      }
    }
  }

  // Where to go when lanes may wait at any of `nodes`.
  BasicBlock* first_of(Nodes nodes) {
    if (nodes.empty()) {
      BasicBlock* end = build_.new_block();
      IRBuilder<>(end).CreateRetVoid();
      return end;
    }
    NodeState& first = stations_[nodes.extract(nodes.begin()).value()];
    first.waiting.merge(nodes);
    return first.entrance;
  }

  bool runs_unguarded(int node) const {
    const Flow::Node& facts = flow_[node];
    const bool is_leaf = facts.end == node + 1;
    const bool goes_straight =
        facts.block->getUniqueSuccessor() != nullptr && facts.ahead.size() == 1;
    return is_leaf && (goes_straight || divergence_.parts_at(node)) &&
           facts.block->size() <= most_unguarded_instructions &&
           all_of(drop_end(*facts.block), is_cheap_to_speculate);
  }

  bool deserves_full_copy(int node) const {
    const bool sets_mask = divergence_.is_partial(node) || flow_[node].is_header();
    if (!sets_mask || in_masked_copy_ || divergence_.is_divergent(flow_[node].loop)) return false;
    // With mask registers, a masked access costs nothing extra. A copy then pays only by saving the
    // mask that each gang would compute on entering a short body.
    const bool masks_are_cheap = build_.isa.has_mask_registers();
    if (masks_are_cheap && !guards_gang(flow_[flow_[node].parent])) return false;
    std::size_t size = 0;
    unsigned deepest = 0;
    std::optional<unsigned> deepest_gain;
    for (int inner = node; inner < flow_[node].end; ++inner) {
      const unsigned depth = flow_.loops.getLoopDepth(flow_[inner].block);
      deepest = std::max(deepest, depth);
      for (const Instruction& instruction : *flow_[inner].block) {
        const bool calls = isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) &&
                           !is_barrier(instruction);
        size += calls ? most_doubled_instructions / 2 : 1;
        const Value* address = getLoadStorePointerOperand(&instruction);
        if (address != nullptr && !values_.shapes[address].is_uniform() &&
            !divergence_.is_divergent(flow_[inner].loop)) {
          deepest_gain = std::max(deepest_gain.value_or(0), depth);
        }
      }
    }
    if (masks_are_cheap && deepest > flow_.loops.getLoopDepth(flow_[node].block)) return false;
    return deepest_gain == deepest && size <= most_doubled_instructions / (masks_are_cheap ? 4 : 1);
  }

  void emit_child(int node, Value* parent_mask) {
    NodeState& station = stations_[node];
    build_.SetInsertPoint(station.entrance);
    const bool is_partial = divergence_.is_partial(node);
    Value* mask = is_partial ? read(station.mask) : parent_mask;
    if (is_partial && runs_unguarded(node)) return emit_subtree(node, mask, true);
    const auto skip_if = [&](Value* is_empty) {
      BasicBlock* body = build_.new_block();
      build_.CreateCondBr(is_empty, first_of(station.waiting), body);
      build_.SetInsertPoint(body);
    };
    const auto entry = is_partial ? station.entry : std::nullopt;
    const bool is_doubled = !GangBuilder::is_full(mask) && deserves_full_copy(node);
    if (is_doubled) {
      Value* is_full =
          entry && GangBuilder::is_full(parent_mask) ? entry->all_true : build_.all(mask);
      BasicBlock* full = build_.new_block();
      BasicBlock* masked = build_.new_block();
      build_.CreateCondBr(is_full, full, masked,
                          MDBuilder(build_.getContext()).createBranchWeights(8, 1));
      build_.SetInsertPoint(full);
      emit_subtree(node, build_.all_lanes(), false);
      build_.SetInsertPoint(masked);
    }
    if (entry) skip_if(entry->all_false);
    if (is_partial) skip_if(build_.CreateNot(build_.any(mask)));
    const SaveAndRestore within(in_masked_copy_, in_masked_copy_ || is_doubled);
    emit_subtree(node, mask, false);
  }

  void emit_subtree(int node, Value* mask, bool may_be_empty) {
    const Flow::Node& facts = flow_[node];
    NodeState& station = stations_[node];
    if (facts.is_header()) {
      station.repeat = build_.new_block();
      build_.CreateBr(station.repeat);
      build_.SetInsertPoint(station.repeat);
      if (divergence_.is_divergent(facts.loop)) {
        mask = read(station.mask);
        for (const int exit : flow_.exits(*facts.loop)) station.waiting.insert(exit);
      }
    }
    for (const auto& [phi, parts] : zip(facts.block->phis(), station.phis)) {
      values_.define_parts(phi, to_vector(map_range(parts, [&](auto* p) { return read(p); })));
    }
    for (Instruction& instruction :
         make_range(facts.block->getFirstNonPHIIt(), facts.block->getTerminator()->getIterator())) {
      widen_instruction(instruction, values_, mask);
    }
    const SmallVector<int> children = flow_.children(node);
    for (const int child : children) open(stations_[child]);
    emit_terminator(node, mask, may_be_empty);
    for (const int child : children) emit_child(child, mask);
  }

  void emit_terminator(int node, Value* mask, bool may_be_empty) {
    Instruction& terminator = *flow_[node].block->getTerminator();
    build_.SetCurrentDebugLocation(terminator.getDebugLoc());
    if (terminator.getNumSuccessors() == 0) {
      build_.CreateBr(first_of(stations_[node].waiting));
    } else if (terminator.getNumSuccessors() == 1) {
      emit_edge(node, terminator.getSuccessor(0), mask, may_be_empty);
    } else if (values_.shapes[terminator.getOperand(0)].is_uniform()) {
      emit_uniform_branch(node, terminator, mask);
    } else {
      emit_varying_branch(node, terminator, mask, may_be_empty);
    }
  }

  void emit_uniform_branch(int node, Instruction& terminator, Value* mask) {
    SmallMapVector<BasicBlock*, BasicBlock*, 2> edges;
    values_
        .copy(terminator,
              [&](Use& operand) -> Value* {
                auto* target = dyn_cast<BasicBlock>(operand);
                if (target == nullptr) return values_.scalar(operand);
                if (!edges.contains(target)) edges[target] = build_.new_block();
                return edges[target];
              })
        ->setMetadata(LLVMContext::MD_loop, nullptr);
    for (const auto& [target, edge] : edges) {
      build_.SetInsertPoint(edge);
      emit_edge(node, target, mask, false);
    }
  }

  // For an edge that all the node's lanes take.
  void emit_edge(int node, BasicBlock* target, Value* mask, bool may_be_empty) {
    if (flow_.is_dead_end(target)) return widen_dead_end(flow_[node].block, target, values_, mask);
    const int next = flow_.node_of(target);
    send(node, next, mask, mask, may_be_empty);
    if (next <= node) {
      build_.CreateBr(stations_[next].repeat);
      return;
    }
    Nodes waiting = stations_[node].waiting;
    waiting.insert(next);
    build_.CreateBr(first_of(std::move(waiting)));
  }

  void emit_varying_branch(int node, Instruction& terminator, Value* mask, bool may_be_empty) {
    SmallVector<std::pair<BasicBlock*, Value*>, 2> edges;
    for (const auto& [target, condition] : conditions_of(terminator)) {
      Value* taking = build_.narrow(mask, condition);
      if (flow_.is_dead_end(target)) {
        fail_if_any(node, target, taking);
      } else {
        edges.emplace_back(target, taking);
      }
    }
    if (edges.size() == 1) return emit_edge(node, edges[0].first, mask, may_be_empty);

    if (!may_be_empty) record_entry_tests(node, terminator);
    Nodes waiting = stations_[node].waiting;
    waiting.insert(flow_[node].ahead.begin(), flow_[node].ahead.end());
    for (const auto& [target, taking] : edges)
      send(node, flow_.node_of(target), taking, mask, true);
    if (flow_[node].is_latch()) {
      const NodeState& header = stations_[flow_.node_of(flow_[node].loop->getHeader())];
      build_.CreateCondBr(build_.any(read(header.mask)), header.repeat, first_of(waiting));
    } else {
      build_.CreateBr(first_of(waiting));
    }
  }

  void record_entry_tests(int node, Instruction& terminator) {
    if (!isa<BranchInst>(terminator)) return;
    const std::optional<UniformTest> taken = uniform_test(terminator.getOperand(0), values_);
    if (!taken) return;
    for (const unsigned side : {0, 1}) {
      const BasicBlock* target = terminator.getSuccessor(side);
      const int child = flow_.node_of(target);
      if (flow_[child].parent == node && target->getSinglePredecessor() != nullptr)
        stations_[child].entry = side == 0 ? *taken : !*taken;
    }
  }

  SmallMapVector<BasicBlock*, Value*, 2> conditions_of(Instruction& terminator) {
    SmallMapVector<BasicBlock*, Value*, 2> conditions;
    const auto add = [&](BasicBlock* target, Value* condition) {
      Value*& known = conditions[target];
      known = known != nullptr ? build_.CreateOr(known, condition) : condition;
    };
    Value* chosen = values_.vector(terminator.getOperand(0));
    auto* choice = dyn_cast<SwitchInst>(&terminator);
    if (choice == nullptr) {
      add(terminator.getSuccessor(0), chosen);
      add(terminator.getSuccessor(1), build_.CreateNot(chosen));
      return conditions;
    }
    Value* unmatched = build_.all_lanes();
    for (const auto& label : choice->cases()) {
      Value* matches = build_.CreateICmpEQ(chosen, build_.splat(label.getCaseValue()));
      add(label.getCaseSuccessor(), matches);
      unmatched = build_.CreateAnd(build_.CreateNot(matches), unmatched);
    }
    add(choice->getDefaultDest(), unmatched);
    return conditions;
  }

  void fail_if_any(int node, BasicBlock* dead_end, Value* mask) {
    BasicBlock* failure = build_.new_block();
    BasicBlock* onwards = build_.new_block();
    build_.CreateCondBr(build_.any(mask), failure, onwards);
    build_.SetInsertPoint(failure);
    widen_dead_end(flow_[node].block, dead_end, values_, mask);
    build_.SetInsertPoint(onwards);
  }

  // Adds the lanes of `mask` to those that wait at node `to`, and sets their values of its phis.
  // `present` is the mask of `from`. It is safe to write the phis for all of those lanes, because
  // one that takes another edge and reaches `to` later overwrites its value.
  void send(int from, int to, Value* mask, Value* present, bool may_be_empty) {
    NodeState& station = stations_[to];
    const bool replaces = to <= from;  // Lanes that have left a loop keep nothing in its header.
    build_.CreateStore(replaces ? mask : build_.CreateOr(read(station.mask), mask), station.mask);
    for (const auto& [phi, variables] : zip(flow_[to].block->phis(), station.phis)) {
      const auto parts = values_.parts(phi, phi.getIncomingValueForBlock(flow_[from].block));
      for (auto [variable, part] : zip(variables, parts)) {
        Value* merged = part;
        if (!replaces && !values_.shapes[&phi].is_strided()) {
          merged = build_.blend(present, part, read(variable));
        } else if (!replaces && may_be_empty) {
          merged = build_.CreateSelect(build_.any(mask), part, read(variable));
        }
        build_.CreateStore(merged, variable);
      }
    }
  }

  const Flow& flow_;
  const Divergence& divergence_;
  GangBuilder build_;
  Values values_;
  std::vector<NodeState> stations_;
  SmallVector<AllocaInst*> variables_;
  bool in_masked_copy_ = false;
};

}  // namespace

void widen_body(Function& function, const Flow& flow, const Shapes& shapes, const Isa& isa) {
  Linearizer(function, flow, shapes, isa).run();
}

}  // namespace jitrun::simd
