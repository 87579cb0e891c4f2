#include "targets/cuda/compile/nvrtc.h"

#include <algorithm>

#include "frontend/prelude.h"
#include "runtime/support/text.h"
#include "targets/cuda/compile/nvrtc_log.h"
#include "targets/cuda/compile/nvrtc_process.h"
#include "targets/cuda/compile/ptx.h"

namespace jitrun::cuda {
namespace {

// NVRTC accepts more, which the driver then cannot launch.
constexpr long most_local_bytes = 512 << 10;

constexpr std::string_view macros_of_clang_alone =
    "__JITRUN_CPU__ __clang__ __clang_major__ __llvm__ __GNUC__ __GNUG__ __x86_64__ __x86_64 "
    "__amd64__ __linux linux __unix__ __unix unix __ELF__ __SSE__ __SSE2__ __AVX__ __AVX2__";
constexpr std::string_view macros_of_nvrtc_alone =
    "__CUDACC_RTC__ __CUDACC_RTC_INT128__ __EDG__ __CUDA_RUNTIME_H__ __DRIVER_TYPES_H__ "
    "__VECTOR_TYPES_H__";

// A GPU that is newer than NVRTC runs the code of the nearest one before it.
std::string architecture_for(const nvrtc::Greeting& compiler, const Request& request) {
  const std::string& arch = request.machine.gpu_arch;
  int nearest = 0;
  for (const int known : compiler.architectures) {
    if (known <= capability_of(arch)) nearest = std::max(nearest, known);
  }
  if (nearest == capability_of(arch)) return arch;
  const bool is_own = request.settings.arch.empty() && !request.machine.is_for_bundle();
  if (is_own && nearest != 0) return fmt::format("sm_{}", nearest);
  const std::string problem =
      fmt::format("NVRTC {}.{} cannot compile for {}. It knows sm_{}.", compiler.major,
                  compiler.minor, arch, join(compiler.architectures, ", sm_"));
  if (is_own) throw TargetError(problem + " Set CUDA_HOME to a toolkit that supports this GPU.");
  throw OptionError("Option arch: " + problem);
}

std::vector<std::string> flags_for(const nvrtc::Greeting& compiler, const Request& request) {
  const Settings& settings = request.settings;
  std::vector<std::string> flags{"--std=c++20", "--device-as-default-execution-space",
                                 "--device-int128",
                                 "--gpu-architecture=" + architecture_for(compiler, request)};
  // Our cache is in front of NVRTC's.
  if (std::pair(compiler.major, compiler.minor) >= std::pair(12, 9))
    flags.emplace_back("--no-cache");
  if (!settings.fastmath.empty()) flags.emplace_back("--use_fast_math");
  if (!settings.fma) flags.emplace_back("--fmad=false");
  if (settings.opt != 3) flags.push_back(fmt::format("--ptxas-options=-O{}", settings.opt));
  if (settings.max_registers)
    flags.push_back(fmt::format("--maxrregcount={}", *settings.max_registers));
  // Unless it is told otherwise, NVRTC takes debugging to mean no optimisation.
  if (settings.debug) {
    flags.emplace_back("--device-debug");
    if (settings.opt != 0) flags.emplace_back("--dopt=on");
  } else if (settings.lineinfo) {
    flags.emplace_back("--generate-line-info");
  }
  for (const std::string& folder : request.machine.toolkit_folders) flags.push_back("-I" + folder);
  return flags;
}

void add_headers(nvrtc::Order& order, const Request& request, const NvrtcInput& input) {
  const bool for_kernels = input.for_kernels;
  std::map<std::string_view, std::string_view> headers;
  for (const frontend::EmbeddedHeader& header : frontend::embedded_headers()) {
    if (!for_kernels || !header.for_functions_only) headers[header.name] = header.text;
  }
  if (for_kernels) {
    for (const SourceFile& file : std::span(request.source.texts).subspan(1))
      headers[file.path] = file.text;
  }
  for (const std::string& name : input.empty_headers) headers[name] = "";
  for (const auto& [name, text] : headers) {
    order.header_names.emplace_back(name);
    order.header_texts.emplace_back(text);
  }
}

}  // namespace

int capability_of(const std::string& arch) { return std::stoi(arch.substr(3)); }

Request with_parameter_limit(Request request) {
  const nvrtc::Greeting compiler = greet_nvrtc(request);
  if (std::pair(compiler.major, compiler.minor) < std::pair(12, 1) ||
      capability_of(request.machine.gpu_arch) < 70) {
    request.machine.parameter_bytes = few_parameter_bytes;
  }
  return request;
}

std::string macros_of_nvrtc(const Request& request) {
  std::string text;
  const auto define = [&](std::string_view name, auto value) {
    text += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
  };
  for (const std::string_view name : split(macros_of_clang_alone, ' '))
    text += fmt::format("#undef {}\n", name);
  for (const std::string_view name : split(macros_of_nvrtc_alone, ' ')) define(name, 1);
  if (request.machine.gpu_arch.empty()) return text;

  const nvrtc::Greeting compiler = greet_nvrtc(request);
  const std::string arch = architecture_for(compiler, request);
  define("__CUDA_ARCH__", capability_of(arch) * 10);
  define("__CUDA_ARCH_LIST__", capability_of(arch) * 10);
  if (arch.ends_with('a')) {
    define("__CUDA_ARCH_SPECIFIC__", capability_of(arch) * 10);
    define(fmt::format("__CUDA_ARCH_FEAT_SM{}_ALL", capability_of(arch)), 1);
  }
  define("CUDART_VERSION", compiler.major * 1000 + compiler.minor * 10);
  for (const char* product : {"__CUDACC", "__CUDA_API"}) {
    define(fmt::format("{}_VER_MAJOR__", product), compiler.major);
    define(fmt::format("{}_VER_MINOR__", product), compiler.minor);
  }
  return text;
}

std::string start_of_prelude(const Request& request, std::string_view header) {
  return fmt::format("{}#include <jitrun/{}>\n",
                     request.settings.boundscheck ? "#define JITRUN_BOUNDSCHECK\n" : "", header);
}

std::string start_of_main(const Request& request) {
  std::string name;
  for (const char c : request.source.texts[0].path)
    name += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return fmt::format("#line 1 \"{}\"\n", name);
}

NvrtcOutput run_nvrtc(const Request& request, const NvrtcInput& input) {
  bool is_for_own_architecture = true;
  const auto compile = [&](bool honours_restrict) {
    return ask_nvrtc(request, [&](const nvrtc::Greeting& compiler) {
      is_for_own_architecture = architecture_for(compiler, request) == request.machine.gpu_arch;
      nvrtc::Order order{
          .text = input.text, .flags = flags_for(compiler, request), .names = input.names};
      if (input.report_resources) order.flags.emplace_back("--ptxas-options=--verbose");
      if (!honours_restrict)
        order.flags.insert(order.flags.end(), {"-D__restrict__=", "-D__restrict="});
      add_headers(order, request, input);
      return order;
    });
  };
  nvrtc::Answer answer = compile(true);
  // NVRTC 13 reads `c ? in[i] : out[i]` through the read-only cache if `in` is __restrict__, and so
  // misses what the thread has just written to `out`.
  if (Ptx(answer.ptx).caches_written_memory()) answer = compile(false);
  using enum nvrtc::Outcome;
  if (answer.outcome == invalid_option)
    raise<OptionError>("NVRTC refuses an option: {}", trim(answer.log));
  if (answer.outcome != success && answer.outcome != bad_source) {
    raise<TargetError>("NVRTC failed with code {}: {}", static_cast<int>(answer.outcome),
                       trim(answer.log));
  }
  NvrtcOutput output{.cubin = std::move(answer.cubin), .ptx = std::move(answer.ptx)};
  output.needs_ptx = request.machine.is_for_bundle() || !is_for_own_architecture;
  output.warnings = read_nvrtc_log(request, answer.log, answer.outcome == bad_source);
  if (const long frame = Ptx(output.ptx).largest_frame(); frame > most_local_bytes) {
    reject(request, fmt::format("a function has {} bytes of local variables, but on a GPU the "
                                "limit is {}",
                                frame, most_local_bytes));
  }
  output.log = std::move(answer.log);
  for (std::size_t k = 0; k < input.names.size(); ++k)
    output.symbols[input.names[k]] = answer.symbols[k];
  return output;
}

}  // namespace jitrun::cuda
