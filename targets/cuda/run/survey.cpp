#include "targets/cuda/run/survey.h"

#include <dlfcn.h>

#include "runtime/support/posix.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/device.h"
#include "targets/cuda/run/toolkit.h"

namespace jitrun::cuda {
namespace {

// The driver's release is in the name of its library's file: libcuda.so.580.95.05.
std::string describe_driver(const Driver& api) {
  const std::string file = library_of(reinterpret_cast<const void*>(api.cuInit)).filename();
  constexpr std::string_view prefix = "libcuda.so.";
  const std::string release = file.starts_with(prefix) ? file.substr(prefix.size()) : "";
  return fmt::format("{}for CUDA {}.{}", release.size() > 1 ? release + ", " : "",
                     api.version / 1000, api.version % 1000 / 10);
}

void survey_driver(std::vector<Fact>& facts) {
  const Driver& api = driver();
  facts.push_back({"driver", describe_driver(api)});
  for (int ordinal = 0; ordinal < std::min(api.device_count, most_devices); ++ordinal) {
    const DeviceFacts gpu = device_facts(ordinal);
    facts.push_back({fmt::format("GPU {}", ordinal),
                     fmt::format("{}, sm_{}, {} multiprocessors, {} MiB", gpu.name, gpu.capability,
                                 gpu.multiprocessors, gpu.memory_bytes >> 20)});
  }
}

std::string describe_nvrtc(const std::filesystem::path& path) {
  void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  void* version = library != nullptr ? ::dlsym(library, "nvrtcVersion") : nullptr;
  if (version == nullptr) refuse_nvrtc(::dlerror());
  int major = 0, minor = 0;
  reinterpret_cast<int (*)(int*, int*)>(version)(&major, &minor);
  return fmt::format("{}.{}, {}", major, minor, path.string());
}

std::string describe_headers(const Toolkit& toolkit) {
  constexpr std::string_view remedy =
      "Set CUDA_HOME to a whole toolkit, or install jitrun's wheel with its extra, jitrun[cuda].";
  if (!has_header(toolkit, "cuda_fp16.h")) {
    return fmt::format(
        "none beside NVRTC, so kernels cannot include cuda_fp16.h, CUB and the like. {}", remedy);
  }
  std::string folders = join(toolkit.header_folders);
  if (has_header(toolkit, "cub/cub.cuh")) return folders;
  return fmt::format("{}, with no CUB or libcu++. {}", folders, remedy);
}

// The one that would compile for the first GPU, if there is one.
Toolkit likely_toolkit() {
  int newest_usable = newest_nvrtc_version;
  try {
    newest_usable = newest_nvrtc_for(device_facts(0).capability, driver().version);
  } catch (const TargetError&) {  // NOLINT(bugprone-empty-catch): the driver's survey reports it.
  }
  return find_toolkit(newest_usable);
}

void survey_toolkit(std::vector<Fact>& facts) {
  const Toolkit toolkit = likely_toolkit();
  facts.push_back({"NVRTC", describe_nvrtc(toolkit.nvrtc)});
  facts.push_back({"CUDA headers", describe_headers(toolkit)});
}

// A fact's name already says what the message's opening does.
std::string cause_in(const TargetError& error) {
  const std::string_view message = error.what();
  constexpr std::string_view opening = " here: ";
  const std::size_t at = message.find(opening);
  return std::string(at != std::string_view::npos ? message.substr(at + opening.size()) : message);
}

}  // namespace

std::vector<Fact> survey_installation() {
  std::vector<Fact> facts;
  for (const auto& [name, survey] :
       {std::pair("driver", &survey_driver), std::pair("NVRTC", &survey_toolkit)}) {
    try {
      survey(facts);
    } catch (const TargetError& error) {
      facts.push_back({name, cause_in(error)});
    }
  }
  return facts;
}

}  // namespace jitrun::cuda
