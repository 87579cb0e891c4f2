#include "targets/cuda/compile/listing.h"

#include <unistd.h>

#include "runtime/support/text.h"
#include "targets/cuda/compile/ptx.h"
#include "targets/cuda/compile/resources.h"
#include "targets/cuda/compile/subprocess.h"
#include "targets/cuda/run/toolkit.h"

namespace jitrun::cuda {
namespace {

std::string find_disassembler(const Request& request) {
  if (const auto own = find_in_toolkit(request.machine.nvrtc_path, "bin/nvdisasm")) return *own;
  const std::string search_path = environment("PATH").value_or("");
  for (const std::string_view folder : split(search_path, ':')) {
    std::string program = fmt::format("{}/nvdisasm", folder);
    if (::access(program.c_str(), X_OK) == 0) return program;
  }
  throw TargetError(
      "Showing GPU machine code takes nvdisasm, which is neither in the CUDA toolkit's bin folder "
      "nor on PATH. Install it, or ask for the PTX.");
}

std::string disassemble(const Request& request, const std::string& cubin) {
  std::vector<std::string> command{find_disassembler(request), "--print-code", "/proc/self/fd/0"};
  if (request.settings.debug || request.settings.lineinfo)
    command.emplace_back("--print-line-info");
  const Descriptor input = memory_file("cubin", cubin);
  const Descriptor output = memory_file("listing", "");
  const bool succeeded = run_program(command, input, output);
  std::string text = read_regular_file(output.path()).value_or("");
  if (!succeeded) raise<TargetError>("{} failed: {}", command[0], trim(text));
  return text;
}

std::string describe_occupancy(const std::string& arch, const Resources& resources,
                               const std::vector<int>& block_sizes) {
  std::vector<std::string> parts;
  for (const int threads : block_sizes) {
    const std::optional<double> share = occupancy(capability_of(arch), resources, threads);
    if (!share) return "unknown for this architecture";
    parts.push_back(fmt::format("{:.0f}% with {}{}", 100 * *share, threads,
                                parts.empty() ? " threads a block" : ""));
  }
  return join(parts);
}

std::vector<int> usual_block_sizes(std::optional<int> launch_bound) {
  const int most = launch_bound.value_or(1024);
  std::vector<int> sizes;
  for (int threads = 64; threads < most; threads *= 2) sizes.push_back(threads);
  sizes.push_back(most);
  return sizes;
}

std::string list_resources(const Request& request, const NvrtcOutput& output,
                           const ListedKernel& kernel) {
  const std::string& arch = request.machine.gpu_arch;
  const Resources used = read_resources(output.log, kernel.symbol);
  const std::vector<int> block_sizes =
      kernel.block_size ? std::vector{*kernel.block_size}
                        : usual_block_sizes(Ptx(output.ptx).launch_bound(kernel.symbol));
  return fmt::format(
      "{} on {}\n"
      "  registers      {} a thread\n"
      "  spills         {} bytes stored, {} loaded\n"
      "  stack          {} bytes a thread\n"
      "  shared memory  {} bytes a block\n"
      "  occupancy      {}\n",
      kernel.title, arch, used.registers, used.spill_stores, used.spill_loads, used.stack,
      used.shared, describe_occupancy(arch, used, block_sizes));
}

}  // namespace

std::string list_device_code(const Request& request, Listing listing, const NvrtcOutput& output,
                             const std::vector<ListedKernel>& kernels) {
  if (listing == Listing::ptx) return output.ptx;
  if (listing == Listing::assembly) return disassemble(request, output.cubin);
  std::string text;
  for (const ListedKernel& kernel : kernels) text += list_resources(request, output, kernel);
  return text;
}

}  // namespace jitrun::cuda
