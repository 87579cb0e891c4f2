#include "targets/cuda/compile/nvrtc.h"

#include <dlfcn.h>
#include <algorithm>
#include <mutex>

#include "frontend/isolation.h"
#include "frontend/prelude.h"
#include "runtime/support/text.h"
#include "targets/cuda/compile/nvrtc_log.h"

namespace jitrun::cuda {
namespace {

namespace fs = std::filesystem;
using Program = struct ProgramTag*;
using Strings = const char* const*;

#define JITRUN_NVRTC_FUNCTIONS(F)                                                  \
  F(nvrtcVersion, int*, int*)                                                      \
  F(nvrtcGetNumSupportedArchs, int*)                                               \
  F(nvrtcGetSupportedArchs, int*)                                                  \
  F(nvrtcCreateProgram, Program*, const char*, const char*, int, Strings, Strings) \
  F(nvrtcDestroyProgram, Program*)                                                 \
  F(nvrtcAddNameExpression, Program, const char*)                                  \
  F(nvrtcCompileProgram, Program, int, Strings)                                    \
  F(nvrtcGetLoweredName, Program, const char*, const char**)                       \
  F(nvrtcGetProgramLogSize, Program, std::size_t*)                                 \
  F(nvrtcGetProgramLog, Program, char*)                                            \
  F(nvrtcGetPTXSize, Program, std::size_t*)                                        \
  F(nvrtcGetPTX, Program, char*)                                                   \
  F(nvrtcGetCUBINSize, Program, std::size_t*)                                      \
  F(nvrtcGetCUBIN, Program, char*)

struct Nvrtc {
#define JITRUN_DECLARE(name, ...) int (*name)(__VA_ARGS__) = nullptr;
  JITRUN_NVRTC_FUNCTIONS(JITRUN_DECLARE)
#undef JITRUN_DECLARE
  int (*set_flow_callback)(Program, int (*)(void*, void*), void*) = nullptr;  // From 12.8.
  std::pair<int, int> version;
  std::vector<int> architectures;
  std::vector<fs::path> include_folders;
};

Nvrtc open_nvrtc(const fs::path& path) {
  void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const auto find = [&](const char* name) {
    void* address = library != nullptr ? ::dlsym(library, name) : nullptr;
    if (address == nullptr) {
      raise<TargetError>(
          "Target \"cuda\" cannot compile here: NVRTC is unusable ({}). Reinstall the CUDA "
          "toolkit.",
          ::dlerror());
    }
    return address;
  };
  Nvrtc api;
#define JITRUN_FIND(name, ...) api.name = reinterpret_cast<decltype(api.name)>(find(#name));
  JITRUN_NVRTC_FUNCTIONS(JITRUN_FIND)
#undef JITRUN_FIND
  api.set_flow_callback =
      reinterpret_cast<decltype(api.set_flow_callback)>(::dlsym(library, "nvrtcSetFlowCallback"));
  auto& [major, minor] = api.version;
  api.nvrtcVersion(&major, &minor);
  // NVRTC opens this by its bare name, which works only if it is loaded or on the library path.
  ::dlopen((path.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(),
           RTLD_LAZY);

  int count = 0;
  api.nvrtcGetNumSupportedArchs(&count);
  api.architectures.resize(count);
  api.nvrtcGetSupportedArchs(api.architectures.data());
  for (const char* relative : {"../include", "../../include"}) {
    const fs::path folder = (path.parent_path() / relative).lexically_normal();
    std::error_code ignored;
    if (api.include_folders.empty() && fs::exists(folder / "cuda_fp16.h", ignored)) {
      api.include_folders = {folder, folder / "cccl"};
    }
  }
  return api;
}

const Nvrtc& nvrtc(const std::string& path) {
  static std::mutex mutex;
  static auto& opened = *new std::map<std::string, Nvrtc>;
  const std::scoped_lock lock(mutex);
  const auto known = opened.find(path);
  return known != opened.end() ? known->second
                               : opened.emplace(path, open_nvrtc(path)).first->second;
}

std::vector<std::string> flags_for(const Nvrtc& api, const Request& request) {
  const Settings& settings = request.settings;
  const std::string& arch = request.machine.gpu_arch;
  if (std::ranges::count(api.architectures, std::stoi(arch.substr(3))) == 0) {
    const std::string problem =
        fmt::format("NVRTC {}.{} cannot compile for {}. It knows sm_{}.", api.version.first,
                    api.version.second, arch, join(api.architectures, ", sm_"));
    if (settings.arch.empty())
      throw TargetError(problem + " Set CUDA_HOME to a toolkit that supports this GPU.");
    throw OptionError("Option arch: " + problem);
  }
  std::vector<std::string> flags{"--std=c++20", "--device-as-default-execution-space",
                                 "--device-int128", "--gpu-architecture=" + arch};
  if (api.version >= std::pair(12, 9)) flags.emplace_back("--no-cache");  // Ours is in front of it.
  if (!settings.fastmath.empty()) flags.emplace_back("--use_fast_math");
  if (!settings.fma) flags.emplace_back("--fmad=false");
  if (settings.opt != 3) flags.push_back(fmt::format("--ptxas-options=-O{}", settings.opt));
  if (settings.max_registers)
    flags.push_back(fmt::format("--maxrregcount={}", *settings.max_registers));
  for (const fs::path& folder : api.include_folders) flags.push_back("-I" + folder.string());
  return flags;
}

std::string read_output(Program program, int (*size_of)(Program, std::size_t*),
                        int (*get)(Program, char*)) {
  std::size_t size = 0;
  size_of(program, &size);
  std::string bytes(size, '\0');
  if (size != 0) get(program, bytes.data());
  return bytes;
}

std::string without_terminator(std::string text) {
  if (text.ends_with('\0')) text.pop_back();
  return text;
}

}  // namespace

std::string start_of_main(const Request& request) {
  std::string name;
  for (const char c : request.texts[0].path)
    name += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return fmt::format("#line 1 \"{}\"\n", name);
}

NvrtcOutput run_nvrtc(const Request& request, const NvrtcInput& input) {
  const Nvrtc& api = nvrtc(request.machine.nvrtc_path);
  std::map<std::string_view, const char*> headers;
  for (const frontend::EmbeddedHeader& header : frontend::embedded_headers()) {
    if (!input.for_kernels || !header.for_functions_only) headers[header.name] = header.text;
  }
  for (const SourceFile& file :
       std::span(request.texts).subspan(input.for_kernels ? 1 : request.texts.size())) {
    headers[file.path] = file.text.c_str();
  }
  std::vector<const char*> names, texts, flag_pointers;
  for (const auto& [name, text] : headers) {
    names.push_back(name.data());
    texts.push_back(text);
  }
  const std::vector<std::string> flags = flags_for(api, request);
  for (const std::string& flag : flags) flag_pointers.push_back(flag.c_str());

  Program program = nullptr;
  api.nvrtcCreateProgram(&program, input.text.c_str(), "jitrun.cu", static_cast<int>(names.size()),
                         texts.data(), names.data());
  const std::unique_ptr<Program, int (*)(Program*)> owner(&program, api.nvrtcDestroyProgram);
  for (const std::string& name : input.names) api.nvrtcAddNameExpression(program, name.c_str());
  const auto should_cancel = [](void*, void*) { return frontend::overdue() ? 1 : 0; };
  if (api.set_flow_callback != nullptr) api.set_flow_callback(program, should_cancel, nullptr);
  const int status =
      api.nvrtcCompileProgram(program, static_cast<int>(flags.size()), flag_pointers.data());
  const std::string log =
      without_terminator(read_output(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog));

  if (auto reason = frontend::overdue(); reason && status != 0) reject(request, *std::move(reason));
  constexpr int invalid_option = 5;
  constexpr int bad_source = 6;
  if (status == invalid_option) raise<OptionError>("NVRTC refuses an option: {}", trim(log));
  if (status != 0 && status != bad_source)
    raise<TargetError>("NVRTC failed with code {}: {}", status, trim(log));
  NvrtcOutput output;
  output.warnings = read_nvrtc_log(request, log, status == bad_source);
  output.ptx = without_terminator(read_output(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX));
  output.cubin = read_output(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
  for (const std::string& name : input.names) {
    const char* symbol = "";
    api.nvrtcGetLoweredName(program, name.c_str(), &symbol);
    output.symbols[name] = symbol;
  }
  return output;
}

}  // namespace jitrun::cuda
