#include "targets/cpu/compile/cpu_compiler.h"

#include "targets/cpu/compile/checks/checks.h"
#include "targets/cpu/compile/grid/grid_compiler.h"
#include "targets/cpu/compile/loop_listing.h"

namespace jitrun::cpu {
namespace {

constexpr frontend::Dialect dialect{.prelude = "jitrun/cpu.h"};
// Not this machine's count, on which no result may depend.
constexpr int usual_cores = 16;

class CpuCompiler final : public Compiler {
 public:
  Manifest describe(const Request& request, const std::string& entry) const override {
    return frontend::describe(request, dialect, entry);
  }

  Artifact compile_function(const Request& request, const std::string& entry,
                            const Variant& variant, Inspection* inspection) const override {
    frontend::Program program = *frontend::translate(request, dialect, entry, variant, nullptr);
    const Settings& settings = request.settings;
    const bool widens = why_one_lane(settings).empty();
    LaneFindings findings;
    const auto prepare = [&](llvm::Module& module) {
      add_checks(module, request);
      simd::prepare_sweeps(module, widens);
    };
    native::Pipeline pipeline{.before_optimizing = prepare, .inspection = inspection};
    if (widens) {
      pipeline.before_vectorizing = [&](llvm::Module& module, native::Optimizer& optimizer) {
        findings.sweeps =
            simd::widen_sweeps(module, optimizer, settings.target == Target::cpu ? 1 : usual_cores);
      };
      pipeline.after_optimizing = simd::finish_sweeps;
    }

    Artifact artifact;
    if (inspection != nullptr && inspection->listing == Listing::loops) {
      Settings with_lines = settings;
      with_lines.lineinfo = true;
      pipeline.notes = &findings.notes;
      native::compile_shared_object({request.texts, request.library_headers, request.files,
                                     with_lines, request.machine, request.anchor},
                                    dialect, program, pipeline);
      inspection->text = list_loops(request, std::move(program.loops), findings);
      return artifact;
    }
    artifact.shared_object = native::compile_shared_object(request, dialect, program, pipeline);
    artifact.entries = {std::move(program.entry)};
    artifact.warnings = std::move(program.warnings);
    return artifact;
  }

  Artifact compile_kernels(const Request& request, const KernelSet& kernels,
                           Inspection* inspection) const override {
    return compile_grid(request, kernels, inspection);
  }
};

}  // namespace

const Compiler& compiler() {
  static const CpuCompiler& instance = *new CpuCompiler;
  return instance;
}

}  // namespace jitrun::cpu
