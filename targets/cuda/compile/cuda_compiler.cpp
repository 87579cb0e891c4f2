// Both compilers read a jit function's rewritten text. NVRTC makes a kernel of each parallel loop,
// and Clang makes the host code around them.
#include "targets/cuda/compile/cuda_compiler.h"

#include <algorithm>

#include "runtime/support/text.h"
#include "targets/cuda/compile/host_half.h"
#include "targets/cuda/compile/kernel_compiler.h"
#include "targets/cuda/compile/nvrtc.h"
#include "targets/cuda/compile/ptx.h"
#include "targets/native/compile/codegen.h"

namespace jitrun::cuda {
namespace {

constexpr frontend::Dialect dialect{.prelude = "jitrun/cuda_host.h", .pairs_with_nvrtc = true};

std::string device_text(const Request& request, const frontend::Program& program,
                        const Variant& variant) {
  return fmt::format(
      "#include <jitrun/cuda_device.h>\n"
      "const bool jitrun::detail::unit_stride = {};\n"
      "{}{}{}\n"
      "#line 1 \"generated\"\n"
      "{}\n",
      variant.unit_stride, program.preamble, start_of_main(request), program.text, program.probe);
}

class CudaCompiler final : public Compiler {
 public:
  Manifest describe(const Request& request, const std::string& entry) const override {
    return frontend::describe(request, dialect, entry);
  }

  Artifact compile_function(const Request& request, const std::string& entry,
                            const Variant& variant, Inspection* inspection) const override {
    Artifact artifact;
    auto program = frontend::translate(request, dialect, entry, variant, inspection);
    if (!program) return artifact;
    const NvrtcInput input{.text = device_text(request, *program, variant)};
    if (inspection != nullptr) {
      inspection->text =
          inspection->listing == Listing::cuda ? input.text : run_nvrtc(request, input).ptx;
      return artifact;
    }

    NvrtcOutput device = run_nvrtc(request, input);
    const Ptx ptx(device.ptx);
    const native::Pipeline pipeline{
        .vectorize = false,  // Vector loads and stores would hide from the redirection.
        .before_optimizing =
            [&](llvm::Module& module) {
              artifact.loop_kernels = pair_kernels(module, ptx.kernels(), request);
            },
        .after_optimizing = redirect_array_accesses};
    artifact.shared_object = native::compile_shared_object(request, dialect, *program, pipeline);
    artifact.cubin = std::move(device.cubin);
    program->entry.can_fault = std::ranges::any_of(
        artifact.loop_kernels,
        [&](const std::string& kernel) { return ptx.reaches(kernel, abi::fault_symbol); });
    artifact.entries = {std::move(program->entry)};
    artifact.warnings = std::move(program->warnings);
    return artifact;
  }

  Artifact compile_kernels(const Request& request, const KernelSet& kernels,
                           Inspection* inspection) const override {
    return compile_kernel_set(request, kernels, inspection);
  }
};

}  // namespace

const Compiler& compiler() {
  static const CudaCompiler& instance = *new CudaCompiler;
  return instance;
}

}  // namespace jitrun::cuda
