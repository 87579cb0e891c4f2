// Both compilers read a jit function's rewritten text. NVRTC makes a kernel of each parallel loop,
// and Clang makes the host code around them.
#include "targets/cuda/compile/cuda_compiler.h"

#include <algorithm>

#include "frontend/source/reader.h"
#include "runtime/support/text.h"
#include "targets/cuda/compile/host_half.h"
#include "targets/cuda/compile/kernel_compiler.h"
#include "targets/cuda/compile/listing.h"
#include "targets/cuda/compile/ptx.h"
#include "targets/cuda/prelude/jitrun/cuda_abi.h"

namespace jitrun::cuda {
namespace {

constexpr frontend::Dialect dialect{.prelude = "jitrun/cuda_host.h", .pairs_with_nvrtc = true};

std::string device_text(const Request& request, const frontend::Program& program) {
  return fmt::format(
      "{}"
      "const bool jitrun::detail::unit_stride = {};\n"
      "{}{}{}\n"
      "#line 1 \"generated\"\n"
      "{}\n",
      start_of_prelude(request, "cuda_device.h"), program.unit_stride, program.preamble,
      start_of_main(request), program.text, program.probe);
}

// The frontend numbers loops in the order of the source.
std::vector<ListedKernel> loops_in(const NvrtcOutput& output) {
  static constexpr std::array<std::string_view, abi::gpu::variant_count> variants{
      "",
      ", in teams",
      ", gathering",
      ", in teams and gathering",
      ", with staged rows",
      ", in small tiles",
      ", in large tiles",
      ""};
  std::multimap<KernelRole, std::string_view> by_role;
  for (const std::string_view symbol : Ptx(output.ptx).kernels()) {
    if (const auto role = role_of(symbol)) by_role.emplace(*role, symbol);
  }
  std::vector<ListedKernel> loops;
  for (const auto& [role, symbol] : by_role) {
    const std::string name =
        role.loop < 0 ? "a library algorithm"
                      : fmt::format("parallel loop {}{}", (role.loop % abi::strided_twin) + 1,
                                    role.loop >= abi::strided_twin ? ", on strided views" : "");
    loops.push_back(
        {name + std::string(variants.at(role.variant)), std::string(symbol), abi::gpu::block_size});
  }
  return loops;
}

class CudaCompiler final : public Compiler {
 public:
  ModuleInfo read(const Request& request, Language language) const override {
    return language == Language::jit_functions
               ? frontend::read_source(request, dialect, language)
               : frontend::read_source(request, frontend::kernel_dialect, language,
                                       macros_of_nvrtc(request));
  }

  Manifest describe(const Request& request, const std::string& entry) const override {
    return frontend::describe(request, dialect, entry);
  }

  Artifact compile(const Request& request, const Specialization& function) const override {
    frontend::Program program =
        frontend::translate(with_parameter_limit(request), dialect, function);
    NvrtcOutput device = run_nvrtc(request, {.text = device_text(request, program)});
    const Ptx ptx(device.ptx);
    HostHalf host(request, dialect, program, ptx.kernels());
    Artifact artifact{.warnings = std::move(program.warnings),
                      .shared_object = host.code.shared_object(),
                      .cubin = std::move(device.cubin),
                      .ptx = device.needs_ptx ? device.ptx : "",
                      .loop_kernels = std::move(host.loop_kernels),
                      .host_functions = host.code.host_functions};
    program.entry.can_fault =
        request.settings.boundscheck ||
        std::ranges::any_of(artifact.loop_kernels, [&](const std::string& kernel) {
          return ptx.reaches(kernel, abi::fault_symbol);
        });
    artifact.entries = {std::move(program.entry)};
    return artifact;
  }

  std::string inspect(const Request& request, const Specialization& function,
                      Listing listing) const override {
    if (listing == Listing::loops)
      return frontend::list_loops(frontend::plan(request, dialect, function), request.files);
    const frontend::Program program =
        frontend::translate(with_parameter_limit(request), dialect, function);
    std::string text = device_text(request, program);
    if (listing == Listing::cuda) return text;
    const NvrtcOutput device = run_nvrtc(request, {.text = text, .report_resources = true});
    if (lists_device_code(listing))
      return list_device_code(request, listing, device, loops_in(device));
    return HostHalf(request, dialect, program, Ptx(device.ptx).kernels()).code.listing(listing);
  }

  Artifact compile(const Request& request, const KernelSet& kernels) const override {
    return compile_kernel_set(request, kernels);
  }

  std::string inspect(const Request& request, const KernelSet& kernels,
                      Listing listing) const override {
    return inspect_kernel_set(request, kernels, listing);
  }
};

}  // namespace

const Compiler& compiler() {
  static const CudaCompiler& instance = *new CudaCompiler;
  return instance;
}

}  // namespace jitrun::cuda
