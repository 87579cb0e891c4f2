#include "targets/cpu/compile/cpu_compiler.h"

#include "targets/cpu/compile/grid/grid_compiler.h"
#include "targets/native/compile/codegen.h"

namespace jitrun::cpu {
namespace {

constexpr frontend::Dialect dialect{.prelude = "jitrun/cpu.h"};

class CpuCompiler final : public Compiler {
 public:
  Manifest describe(const Request& request, const std::string& entry) const override {
    return frontend::describe(request, dialect, entry);
  }

  Artifact compile_function(const Request& request, const std::string& entry,
                            const Variant& variant, Inspection* inspection) const override {
    Artifact artifact;
    auto program = frontend::translate(request, dialect, entry, variant, inspection);
    if (!program) return artifact;
    artifact.shared_object = native::compile_shared_object(request, dialect, *program, {});
    artifact.entries = {std::move(program->entry)};
    artifact.warnings = std::move(program->warnings);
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
