#include "targets/cpu/compile/grid/lowering.h"

#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "runtime/support/text.h"
#include "targets/cpu/compile/grid/lockstep.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/cpu/grid_abi.h"
#include "targets/llvm/calls.h"
#include "targets/llvm/services.h"

namespace jitrun::cpu {
namespace {

bool concerns_other_threads(const llvm::Instruction& instruction) {
  return is_primitive(instruction) || uses_shared_variable(instruction) ||
         is_shared_volatile(instruction) || instruction.isAtomic();
}

// A kernel that is tested here should also compile for a GPU.
std::optional<std::string> find_oversized_shared(const GridKernel& kernel, bool is_common_layout) {
  const std::uint64_t most = is_common_layout ? abi::most_shared_bytes : 48 << 10;
  std::uint64_t bytes = 0;
  for (const SharedLayout::Variable& variable : kernel.shared.variables) bytes += variable.size;
  if (bytes <= most) return std::nullopt;
  return fmt::format(
      "'{}' has {} bytes of __shared__ variables, but CUDA's limit is {}. "
      "Use extern __shared__ for more",
      kernel.name, bytes, most);
}

}  // namespace

std::vector<llvm::Function*> GridLowering::threads(llvm::Module& module) const {
  std::vector<llvm::Function*> all;
  all.reserve(kernels_.size());
  for (const Kernel& kernel : kernels_) all.push_back(module.getFunction(kernel.thread_symbol));
  return all;
}

void GridLowering::drop_unused(llvm::Module& module) const {
  for (const std::string& symbol : variables_)
    codegen::export_as(*module.getNamedGlobal(symbol), symbol);
  const std::vector<llvm::Function*> roots = threads(module);
  if (llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations"))
    annotations->eraseFromParent();
  for (llvm::GlobalValue& symbol : module.global_values()) {
    if (symbol.isDeclaration() || symbol.hasAppendingLinkage() || symbol.hasProtectedVisibility() ||
        symbol.getName() == abi::services_symbol || llvm::is_contained(roots, &symbol)) {
      continue;
    }
    symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&symbol)) object->setComdat(nullptr);
  }
  llvm::ModuleAnalysisManager none;
  llvm::GlobalDCEPass().run(module, none);
}

void GridLowering::inline_collectives(llvm::Module& module) {
  codegen::inline_everywhere(module, codegen::functions_reaching(module, concerns_other_threads));
}

void GridLowering::place_shared_memory(llvm::Module& module) {
  layouts_ = place_shared_variables(module, threads(module));
}

std::optional<std::string> GridLowering::add_entries(llvm::Module& module, bool widens) {
  const std::vector<llvm::Function*> functions = threads(module);
  const OutlinedHelpers helpers = lower_helpers(module, functions);
  layouts_.resize(kernels_.size());
  std::vector<GridKernel> lowered;
  for (auto [source, thread, layout] : llvm::zip(kernels_, functions, layouts_)) {
    const unsigned most = abi::most_block_threads;
    GridKernel& kernel = lowered.emplace_back(
        source.name, thread, std::clamp(source.launch_bound.value_or(most), 1U, most),
        std::move(layout));
    if (auto fault = find_oversized_shared(kernel, helpers.exist)) return fault;
    add_one_lane_entry(kernel, helpers);
    if (widens) gangs_.emplace_back(kernel, helpers);
  }
  export_kernels(module, lowered);
  simd::bound_primitives(module);
  return std::nullopt;
}

void GridLowering::widen_gangs(codegen::Optimizer& optimizer) {
  for (auto [entry, kernel] : llvm::zip(gangs_, kernels_)) {
    simd::Gang gang = entry.widen(optimizer);
    kernel.lanes = gang.lanes;
    kernel.why_one_lane = std::move(gang.reason);
  }
}

void GridLowering::finish_gangs() {
  for (GangEntry& entry : gangs_) entry.finish();
}

}  // namespace jitrun::cpu
