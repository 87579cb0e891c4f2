#include "targets/cpu/compile/grid/grid_compiler.h"

#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "frontend/kernels.h"
#include "runtime/support/text.h"
#include "targets/cpu/compile/checks/checks.h"
#include "targets/cpu/compile/grid/cuda_semantics.h"
#include "targets/cpu/compile/grid/gangs.h"
#include "targets/cpu/compile/grid/lockstep.h"
#include "targets/cpu/compile/grid/primitives.h"
#include "targets/cpu/compile/grid/shared_atomics.h"
#include "targets/cpu/compile/loop_listing.h"
#include "targets/cpu/grid_abi.h"
#include "targets/native/compile/calls.h"
#include "targets/native/compile/codegen.h"
#include "targets/native/compile/services.h"

namespace jitrun::cpu {
namespace {

constexpr frontend::Dialect dialect{.prelude = "jitrun/grid.h"};

// Nothing that the kernels do not use may decide how they run.
void drop_unused(llvm::Module& module, llvm::ArrayRef<llvm::Function*> threads) {
  if (llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations"))
    annotations->eraseFromParent();
  for (llvm::GlobalValue& symbol : module.global_values()) {
    if (symbol.isDeclaration() || symbol.hasAppendingLinkage() || symbol.hasProtectedVisibility() ||
        symbol.getName() == abi::services_symbol || llvm::is_contained(threads, &symbol)) {
      continue;
    }
    symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&symbol)) object->setComdat(nullptr);
  }
  llvm::ModuleAnalysisManager none;
  llvm::GlobalDCEPass().run(module, none);
}

bool concerns_other_threads(const llvm::Instruction& instruction) {
  return is_primitive(instruction) || uses_shared_variable(instruction) ||
         is_shared_volatile(instruction) || instruction.isAtomic();
}

// A kernel that is tested here should also compile for a GPU.
void check_static_shared(const Request& request, const GridKernel& kernel, bool is_common_layout) {
  const std::uint64_t most = is_common_layout ? abi::most_shared_bytes : 48 << 10;
  std::uint64_t bytes = 0;
  for (const SharedLayout::Variable& variable : kernel.shared.variables) bytes += variable.size;
  if (bytes <= most) return;
  reject(request, fmt::format("'{}' has {} bytes of __shared__ variables, but CUDA's limit is {}. "
                              "Use extern __shared__ for more",
                              kernel.name, bytes, most));
}

std::vector<GangEntry> lower_kernels(llvm::Module& module, const Request& request,
                                     const frontend::KernelProgram& source) {
  std::vector<GridKernel> kernels;
  std::vector<llvm::Function*> threads;
  for (const auto& [entry, bound] : source.kernels) {
    threads.push_back(module.getFunction(entry.symbol));
    const unsigned most = abi::most_block_threads;
    kernels.push_back({entry.name, threads.back(), std::clamp(bound.value_or(most), 1U, most)});
  }
  for (const DeviceVariable& variable : source.variables)
    native::export_as(*module.getNamedGlobal(variable.symbol), variable.symbol);

  skip_shared_constructors(module);
  drop_unused(module, threads);
  follow_cuda(module);
  native::inline_everywhere(module, native::functions_reaching(module, concerns_other_threads));
  for (llvm::Function& function : module) yield_in_polling_loops(function);
  add_checks(module, request);
  std::vector<SharedLayout> layouts = place_shared_variables(module, threads);
  const OutlinedHelpers helpers = lower_helpers(module, threads);

  std::vector<GangEntry> gangs;
  for (auto [kernel, layout] : llvm::zip(kernels, layouts)) {
    kernel.shared = std::move(layout);
    check_static_shared(request, kernel, helpers.exist);
    add_one_lane_entry(kernel, helpers);
    if (why_one_lane(request.settings).empty()) gangs.emplace_back(kernel, helpers);
  }
  export_kernels(module, kernels);
  simd::bound_primitives(module);
  return gangs;
}

}  // namespace

Artifact compile_grid(const Request& request, const KernelSet& set, Inspection* inspection) {
  frontend::KernelProgram source = frontend::translate_kernels(request, dialect, set);
  std::vector<GangEntry> gangs;
  std::string reason = why_one_lane(request.settings);
  const auto lower = [&](llvm::Module& module) { gangs = lower_kernels(module, request, source); };
  const auto widen = [&](llvm::Module& module, native::Optimizer& optimizer) {
    mark_shared_atomics(module);
    for (auto [entry, kernel] : llvm::zip(gangs, source.kernels)) {
      simd::Gang gang = entry.widen(optimizer);
      kernel.entry.lanes = static_cast<int>(gang.lanes);
      reason = std::move(gang.reason);
    }
    lower_shared_atomics(module);
  };
  const auto finish = [&](llvm::Module&) {
    for (GangEntry& entry : gangs) entry.finish();
  };
  Artifact artifact;
  artifact.shared_object = native::compile_shared_object(request, dialect, source.program,
                                                         {.before_optimizing = lower,
                                                          .before_vectorizing = widen,
                                                          .after_optimizing = finish,
                                                          .inspection = inspection});
  if (inspection != nullptr && inspection->listing == Listing::loops) {
    const EntryPoint& entry = source.kernels.back().entry;
    inspection->text = fmt::format(
        "{} is a __global__ kernel: each thread runs its loops serially; its threads have {}\n",
        entry.name, describe_lanes(entry.lanes, reason));
  }
  for (auto& kernel : source.kernels) artifact.entries.push_back(std::move(kernel.entry));
  artifact.variables = std::move(source.variables);
  artifact.warnings = std::move(source.program.warnings);
  return artifact;
}

}  // namespace jitrun::cpu
