#include "targets/cuda/nvrtc/library.h"

#include <dlfcn.h>

namespace jitrun::cuda::nvrtc {
namespace {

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

struct {
#define JITRUN_DECLARE(name, ...) Outcome (*name)(__VA_ARGS__) = nullptr;
  JITRUN_NVRTC_FUNCTIONS(JITRUN_DECLARE)
  JITRUN_DECLARE(nvrtcSetFlowCallback, Program, int (*)(void*, void*), void*)  // From 12.8.
#undef JITRUN_DECLARE
} api;

std::vector<const char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& string : strings) pointers.push_back(string.c_str());
  return pointers;
}

std::string read_output(Program program, Outcome (*size_of)(Program, std::size_t*),
                        Outcome (*get)(Program, char*)) {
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

Greeting open_library(const std::string& path) {
  void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const auto find = [&]<class Function>(Function& function, const char* name) {
    if (library != nullptr) function = reinterpret_cast<Function>(::dlsym(library, name));
    return function != nullptr;
  };
#define JITRUN_FIND(name, ...) \
  if (!find(api.name, #name)) return {.problem = ::dlerror()};
  JITRUN_NVRTC_FUNCTIONS(JITRUN_FIND)
#undef JITRUN_FIND
  find(api.nvrtcSetFlowCallback, "nvrtcSetFlowCallback");

  Greeting greeting;
  api.nvrtcVersion(&greeting.major, &greeting.minor);
  // NVRTC opens this by its bare name, which works only if it is loaded or on the library path.
  const std::string builtins = path.substr(0, path.rfind('/') + 1) + "libnvrtc-builtins.so." +
                               std::to_string(greeting.major) + "." +
                               std::to_string(greeting.minor);
  ::dlopen(builtins.c_str(), RTLD_LAZY);

  int count = 0;
  api.nvrtcGetNumSupportedArchs(&count);
  greeting.architectures.resize(count);
  api.nvrtcGetSupportedArchs(greeting.architectures.data());
  return greeting;
}

Answer compile(const Order& order, std::atomic<bool>& parsing) {
  Program program = nullptr;
  api.nvrtcCreateProgram(
      &program, order.text.c_str(), "jitrun.cu", static_cast<int>(order.header_names.size()),
      pointers_to(order.header_texts).data(), pointers_to(order.header_names).data());
  for (const std::string& name : order.names) api.nvrtcAddNameExpression(program, name.c_str());
  if (api.nvrtcSetFlowCallback != nullptr) {
    // NVRTC first asks whether to go on once it has parsed the source.
    const auto go_on = [](void* flag, void*) {
      *static_cast<std::atomic<bool>*>(flag) = false;
      return 0;
    };
    api.nvrtcSetFlowCallback(program, go_on, &parsing);
    parsing = true;
  }

  Answer answer{.outcome = api.nvrtcCompileProgram(program, static_cast<int>(order.flags.size()),
                                                   pointers_to(order.flags).data())};
  answer.log =
      without_terminator(read_output(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog));
  if (answer.outcome == Outcome::success) {
    answer.ptx = without_terminator(read_output(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX));
    answer.cubin = read_output(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
    for (const std::string& name : order.names) {
      const char* symbol = "";
      api.nvrtcGetLoweredName(program, name.c_str(), &symbol);
      answer.symbols.emplace_back(symbol);
    }
  }
  api.nvrtcDestroyProgram(&program);
  return answer;
}

}  // namespace jitrun::cuda::nvrtc
