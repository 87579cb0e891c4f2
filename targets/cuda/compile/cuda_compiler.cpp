// Both compilers read a jit function's rewritten text. NVRTC makes a kernel of each parallel loop,
// and Clang makes the host code around them.
#include "targets/cuda/compile/cuda_compiler.h"

#include <algorithm>

#include "runtime/support/text.h"
#include "targets/cuda/compile/host_half.h"
#include "targets/cuda/compile/kernel_compiler.h"
#include "targets/cuda/compile/listing.h"
#include "targets/cuda/compile/ptx.h"
#include "targets/cuda/prelude/jitrun/cuda_abi.h"
#include "targets/native/compile/codegen.h"

namespace jitrun::cuda {
namespace {

constexpr frontend::Dialect dialect{.prelude = "jitrun/cuda_host.h", .pairs_with_nvrtc = true};

std::string device_text(const Request& request, const frontend::Program& program,
                        const Variant& variant) {
  return fmt::format(
      "{}"
      "const bool jitrun::detail::unit_stride = {};\n"
      "{}{}{}\n"
      "#line 1 \"generated\"\n"
      "{}\n",
      start_of_prelude(request, "cuda_device.h"), variant.unit_stride, program.preamble,
      start_of_main(request), program.text, program.probe);
}

// The frontend numbers loops in the order of the source.
std::vector<ListedKernel> loops_in(const NvrtcOutput& output) {
  std::multimap<int, std::string_view> by_number;
  for (const std::string_view symbol : Ptx(output.ptx).kernels()) {
    if (const auto number = loop_of(symbol)) by_number.emplace(*number, symbol);
  }
  std::vector<ListedKernel> loops;
  for (const auto& [number, symbol] : by_number) {
    loops.push_back(
        {fmt::format("parallel loop {}", number + 1), std::string(symbol), abi::gpu::block_size});
  }
  return loops;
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
    NvrtcInput input{.text = device_text(request, *program, variant)};
    if (inspection != nullptr && inspection->listing == Listing::cuda) {
      inspection->text = std::move(input.text);
      return artifact;
    }
    if (inspection != nullptr && lists_device_code(inspection->listing)) {
      input.report_resources = true;
      const NvrtcOutput output = run_nvrtc(request, input);
      inspection->text = list_device_code(request, inspection->listing, output, loops_in(output));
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
        .after_optimizing = redirect_array_accesses,
        .inspection = inspection};
    artifact.shared_object = native::compile_shared_object(request, dialect, *program, pipeline);
    artifact.cubin = std::move(device.cubin);
    program->entry.can_fault =
        request.settings.boundscheck ||
        std::ranges::any_of(artifact.loop_kernels, [&](const std::string& kernel) {
          return ptx.reaches(kernel, abi::fault_symbol);
        });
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
