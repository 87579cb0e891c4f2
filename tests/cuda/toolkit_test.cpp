// Which NVRTC is chosen, and with which headers. The toolkits and wheels here are stand-in folders.
#include "targets/cuda/run/toolkit.h"

#include <dlfcn.h>

#include "targets/cuda/run/toolkit_search.h"
#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

using jitrun::cuda::choose_toolkit;
using jitrun::cuda::find_toolkit;
using jitrun::cuda::nvrtc_folders;

// These write the layouts that NVIDIA ships, and return the folder that has NVRTC.

fs::path write_toolkit(const Scratch& scratch, const fs::path& root, int version) {
  scratch.write(root / fmt::format("lib/libnvrtc.so.{}", version), "never opened");
  scratch.write(root / "include/cuda_fp16.h", "");
  scratch.write(root / "include/cccl/cub/cub.cuh", "");
  return scratch / root / "lib";
}

fs::path write_cuda13_wheels(const Scratch& scratch, const fs::path& packages) {
  return write_toolkit(scratch, packages / "nvidia/cu13", 13);
}

fs::path write_cuda12_wheels_without_cub(const Scratch& scratch, const fs::path& packages) {
  scratch.write(packages / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "never opened");
  scratch.write(packages / "nvidia/cuda_nvrtc/include/nvrtc.h", "");
  scratch.write(packages / "nvidia/cuda_runtime/include/cuda_fp16.h", "");
  return scratch / packages / "nvidia/cuda_nvrtc/lib";
}

fs::path folder_chosen(const std::vector<fs::path>& folders, int newest_usable) {
  return choose_toolkit(folders, newest_usable).value().nvrtc.parent_path();
}

// Of the variables that the search reads, only `settings` are set.
Environment only(Environment settings) {
  for (const char* name :
       {"CUDA_HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX"})
    settings.try_emplace(name, std::nullopt);
  return settings;
}

// A stand-in for NVRTC cannot be loaded, so the command names the one that it chose.
std::string complaint_of_command(const Environment& settings) {
  return run_jitrun({"run", test_data("increment.cpp"), "a=ones:10", "--target", "cuda"}, only([&] {
                      Environment environment = settings;
                      environment.try_emplace("STAND_IN_DRIVER", "version=13000");
                      environment["LD_LIBRARY_PATH"] = library_folder() / "stand-in-driver";
                      return environment;
                    }()))
      .err;
}

// Loads a small library under the name `file`.
void load_as(const fs::path& file) {
  fs::create_directories(file.parent_path());
  fs::copy_file(library_folder() / "stand-in-driver/libcuda.so.1", file);
  REQUIRE(::dlopen(file.c_str(), RTLD_LAZY) != nullptr);
}

}  // namespace

TEST_SUITE("toolkit") {
  TEST_CASE("CUDA 13's wheels share one folder of headers") {
    const Scratch scratch;
    const fs::path include = scratch / "nvidia/cu13/include";
    CHECK(choose_toolkit({write_cuda13_wheels(scratch, "")}).value().header_folders ==
          std::vector<std::string>{include, include / "cccl"});
  }

  TEST_CASE("CUDA 12's headers are in other wheels, and adding one changes the identity") {
    const Scratch scratch;
    const fs::path folder = write_cuda12_wheels_without_cub(scratch, "");
    const fs::path runtime = scratch / "nvidia/cuda_runtime/include";
    const auto before = choose_toolkit({folder}).value();
    CHECK(before.header_folders == std::vector<std::string>{runtime});

    scratch.write("nvidia/cuda_cccl/include/cub/cub.cuh", "");
    const auto after = choose_toolkit({folder}).value();
    CHECK(after.header_folders ==
          std::vector<std::string>{runtime, scratch / "nvidia/cuda_cccl/include"});
    CHECK(after.identity != before.identity);
  }

  TEST_CASE("the first is chosen, unless it is too new or lacks headers") {
    const Scratch scratch;
    const fs::path whole12 = write_toolkit(scratch, "12", 12);
    const fs::path whole13 = write_toolkit(scratch, "13", 13);
    const fs::path partial12 = write_cuda12_wheels_without_cub(scratch, "torch");
    CHECK(folder_chosen({whole12, whole13}, 13) == whole12);
    CHECK(folder_chosen({whole13, whole12}, 13) == whole13);
    CHECK(folder_chosen({whole13, whole12}, 12) == whole12);
    CHECK(folder_chosen({partial12, whole13}, 13) == whole13);
    CHECK(folder_chosen({whole13, partial12}, 12) == partial12);
    CHECK(folder_chosen({whole13}, 12) == whole13);
    CHECK_FALSE(choose_toolkit({scratch.path(), scratch / "absent"}));
  }

  TEST_CASE("the command finds the wheels of an environment, or on PYTHONPATH") {
    const Scratch scratch;
    const fs::path packages = "lib/python3.12/site-packages";
    const std::string nvrtc = write_cuda13_wheels(scratch, packages) / "libnvrtc.so.13";
    CHECK_HAS(complaint_of_command({{"VIRTUAL_ENV", scratch.path()}}), nvrtc);
    CHECK_HAS(complaint_of_command({{"CONDA_PREFIX", scratch.path()}}), nvrtc);
    CHECK_HAS(complaint_of_command({{"PYTHONPATH", ":/absent:" + (scratch / packages).string()}}),
              nvrtc);
    CHECK_HAS(
        complaint_of_command({{"VIRTUAL_ENV", scratch.path()}, {"CUDA_HOME", scratch.path()}}),
        "is not under CUDA_HOME", "unset CUDA_HOME", "jitrun[cuda]");
  }

  TEST_CASE("the command takes the wheels that the driver and the GPU can use") {
    const Scratch scratch;
    write_cuda13_wheels(scratch, "");
    write_cuda12_wheels_without_cub(scratch, "");
    scratch.write("nvidia/cuda_cccl/include/cub/cub.cuh", "");
    const auto with_driver = [&](const char* settings) {
      return complaint_of_command({{"PYTHONPATH", scratch.path()}, {"STAND_IN_DRIVER", settings}});
    };
    CHECK_HAS(with_driver("version=13000"), "nvidia/cu13/lib/libnvrtc.so.13");
    CHECK_HAS(with_driver("version=12040"), "nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
    CHECK_HAS(run_jitrun({"check", test_data("increment.cpp"), "--target", "cuda", "-o",
                          "arch=sm_70", "-o", "cache=false"},
                         only({{"PYTHONPATH", scratch.path()}}))
                  .err,
              "nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
  }

  TEST_CASE("wheels are found beside any extension that Python has loaded") {
    in_fresh_process(
        [] {
          const Scratch scratch;
          const fs::path folder = write_cuda13_wheels(scratch, "site-packages");
          CHECK(std::ranges::count(nvrtc_folders(), folder) == 0);
          load_as(scratch / "site-packages/torch/lib/libtorch.so");
          CHECK(find_toolkit().nvrtc == folder / "libnvrtc.so.13");
        },
        only({}));
  }

  TEST_CASE("an NVRTC that is already loaded is the last resort") {
    in_fresh_process(
        [] {
          const Scratch scratch;
          load_as(scratch / "private/libnvrtc.so.12");
          CHECK(nvrtc_folders().back() == scratch / "private");
        },
        only({}));
  }
}

}  // namespace jitrun::test
