#include "targets/cpu/compile/cpu_compiler.h"

#include "frontend/kernels.h"
#include "frontend/source/reader.h"
#include "runtime/support/text.h"
#include "targets/cpu/compile/loop_listing.h"

namespace jitrun::cpu {
namespace {

constexpr frontend::Dialect function_dialect{.prelude = "jitrun/cpu.h"};
using frontend::kernel_dialect;

// A program on its way through the pipeline.
struct Build {
  Build(const Request& request, const frontend::Program& program,
        std::optional<GridLowering> grid = {})
      : generator(request, grid ? kernel_dialect : function_dialect, program, /*vectorize=*/true),
        compilation{request.settings, request.anchor, program.entry.name, program.arguments_overlap,
                    std::move(grid)},
        pipeline(make_pipeline(compilation, generator.optimizer())) {}

  codegen::CodeGenerator& run() {
    generator.run(pipeline);
    return generator;
  }
  const std::vector<GridLowering::Kernel>& kernels() const {
    return compilation.grid.value().kernels();
  }

  codegen::CodeGenerator generator;
  Compilation compilation;
  codegen::Pipeline pipeline;
};

GridLowering lowering_for(const frontend::KernelProgram& source) {
  std::vector<GridLowering::Kernel> kernels;
  std::vector<std::string> variables;
  kernels.reserve(source.kernels.size());
  variables.reserve(source.variables.size());
  for (const auto& [entry, bound] : source.kernels)
    kernels.push_back({entry.name, entry.symbol, bound});
  for (const DeviceVariable& variable : source.variables) variables.push_back(variable.symbol);
  return {std::move(kernels), std::move(variables)};
}

class CpuCompiler final : public Compiler {
 public:
  ModuleInfo read(const Request& request, Language language) const override {
    return language == Language::jit_functions
               ? frontend::read_source(request, function_dialect, language)
               : frontend::read_source(request, kernel_dialect, language, frontend::as_if_nvrtc);
  }

  Manifest describe(const Request& request, const std::string& entry) const override {
    return frontend::describe(request, function_dialect, entry);
  }

  Artifact compile(const Request& request, const Specialization& function) const override {
    frontend::Program program = frontend::translate(request, function_dialect, function);
    Build build(request, program);
    Artifact artifact{.shared_object = build.run().shared_object(),
                      .host_functions = build.generator.host_functions};
    artifact.entries = {std::move(program.entry)};
    artifact.warnings = std::move(program.warnings);
    return artifact;
  }

  Artifact compile(const Request& request, const KernelSet& kernels) const override {
    frontend::KernelProgram source = frontend::translate_kernels(request, kernels);
    Build build(request, source.program, lowering_for(source));
    Artifact artifact{.warnings = std::move(source.program.warnings),
                      .shared_object = build.run().shared_object(),
                      .variables = std::move(source.variables),
                      .host_functions = build.generator.host_functions};
    for (auto [kernel, lowered] : llvm::zip(source.kernels, build.kernels()))
      artifact.entries.emplace_back(std::move(kernel.entry)).lanes =
          static_cast<int>(lowered.lanes);
    return artifact;
  }

  std::string inspect(const Request& request, const Specialization& function,
                      Listing listing) const override {
    frontend::Program program = frontend::translate(request, function_dialect, function);
    if (listing != Listing::loops) return Build(request, program).run().listing(listing);
    Request with_lines = request;
    with_lines.settings.lineinfo = true;
    Build build(with_lines, program);
    LaneFindings findings{.notes = build.generator.run_with_notes(build.pipeline)};
    findings.sweeps = std::move(build.compilation.sweeps);
    return list_loops(request, std::move(program.loops), findings);
  }

  std::string inspect(const Request& request, const KernelSet& kernels,
                      Listing listing) const override {
    const frontend::KernelProgram source = frontend::translate_kernels(request, kernels);
    Build build(request, source.program, lowering_for(source));
    codegen::CodeGenerator& code = build.run();
    if (listing != Listing::loops) return code.listing(listing);
    const GridLowering::Kernel& kernel = build.kernels().back();
    return fmt::format(
        "{} is a __global__ kernel: each thread runs its loops serially; its threads have {}\n",
        kernel.name,
        describe_lanes(kernel.lanes, why_one_lane(request.settings) + kernel.why_one_lane));
  }
};

}  // namespace

const Compiler& compiler() {
  static const CpuCompiler& instance = *new CpuCompiler;
  return instance;
}

}  // namespace jitrun::cpu
