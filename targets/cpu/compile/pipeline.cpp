#include "targets/cpu/compile/pipeline.h"

#include "runtime/support/text.h"
#include "targets/cpu/compile/checks/checks.h"
#include "targets/cpu/compile/grid/cuda_semantics.h"
#include "targets/cpu/compile/grid/lockstep.h"
#include "targets/cpu/compile/unshared_atomics.h"
#include "targets/llvm/debug_info.h"
#include "targets/llvm/errata.h"
#include "targets/llvm/index_checks.h"
#include "targets/llvm/long_code.h"
#include "targets/llvm/lowering.h"
#include "targets/llvm/running_sums.h"
#include "targets/llvm/unwinding.h"

namespace jitrun::cpu {

std::string why_one_lane(const Settings& settings) {
  if (settings.boundscheck || settings.racecheck) return "checks run one lane at a time";
  if (settings.debug) return "debug runs one lane at a time";
  return settings.opt < 2 ? fmt::format("opt is {}", settings.opt) : "";
}

codegen::Pipeline make_pipeline(Compilation& compilation, codegen::Optimizer& optimizer) {
  using namespace codegen;
  using llvm::Module;
  const Settings& settings = compilation.settings;
  std::optional<GridLowering>& grid = compilation.grid;
  const bool kernels = grid.has_value();
  const bool widens = why_one_lane(settings).empty();
  // How many threads a loop should keep busy. Not this machine's count, on which no result may
  // depend.
  const int cores = traits(settings.target).spreads_plain_loops ? 16 : 1;
  const auto add_entries = [&, widens](Module& module) {
    if (auto fault = grid->add_entries(module, widens))
      throw Rejection(compilation.anchor, *std::move(fault));
  };

  // NOLINTBEGIN(bugprone-unchecked-optional-access): those passes are enabled only with a grid
  return {
      {"prepare-unwinding", prepare_unwinding},
      {"check-indices", [&](Module& m) { lower_index_checks(m, settings); }},

      // A kernel becomes one function, with CUDA's meaning.
      {"skip-shared-constructors", skip_shared_constructors, kernels},
      {"drop-unused", [&](Module& m) { grid->drop_unused(m); }, kernels},
      {"follow-cuda", follow_cuda, kernels},
      {"inline-collectives", GridLowering::inline_collectives, kernels},
      {"yield-in-polling-loops", [](Module& m) { llvm::for_each(m, yield_in_polling_loops); },
       kernels},

      {"add-checks", [&](Module& m) { add_checks(m, settings); },
       settings.boundscheck || settings.racecheck},
      {"show-builtin-indices", show_builtin_indices, settings.debug},

      // Each kernel, or each parallel loop, gets the function that the runtime calls.
      {"place-shared-memory", [&](Module& m) { grid->place_shared_memory(m); }, kernels},
      {"add-entries", add_entries, kernels},
      {"prepare-sweeps", [=](Module& m) { simd::prepare_sweeps(m, widens); }, !kernels},

      // The language's own rules, and the options'.
      {"erase-watch-calls", erase_watch_calls},
      {"define-division", [&](Module& m) { define_division(m, settings.check_division); }},
      {"finish-unwinding", finish_unwinding},
      {"define-bools", define_bools},
      {"finish-debug-info", [&](Module& m) { finish_debug_info(m, settings, compilation.entry); }},
      {"relax-floating-point", [&](Module& m) { relax_floating_point(m, settings); }},
      {"forget-access-types", forget_types_of_accesses, compilation.arguments_overlap},
      {"export-entry-points", export_entry_points},

      {"avoid-simplifier-errata", avoid_simplifier_errata},
      {"simplify", [&](Module& m) { optimizer.simplify(m); }},

      // Code for one lane gets a copy for a gang of them.
      {"mark-unshared-atomics", mark_unshared_atomics},
      {"widen-tiles", [&](Module& m) { simd::widen_tiles(m, optimizer); }, !kernels && widens},
      {"widen-sweeps",
       [&, cores](Module& m) { compilation.sweeps = simd::widen_sweeps(m, optimizer, cores); },
       !kernels && widens},
      {"widen-gangs", [&](Module&) { grid->widen_gangs(optimizer); }, kernels && widens},
      {"lower-unshared-atomics", lower_unshared_atomics},

      {"avoid-vectorizer-errata", avoid_vectorizer_errata},
      {"optimize", [&](Module& m) { optimizer.finish(m); }},

      // What the optimiser would undo.
      {"unfuse-running-sums", unfuse_running_sums},
      {"avoid-back-end-errata", avoid_back_end_errata},
      {"finish-sweeps", simd::finish_sweeps, !kernels && widens},
      {"finish-gangs", [&](Module&) { grid->finish_gangs(); }, kernels && widens},
      {"fence-long-blocks", fence_long_blocks, settings.opt > 0},
  };
  // NOLINTEND(bugprone-unchecked-optional-access)
}

}  // namespace jitrun::cpu
