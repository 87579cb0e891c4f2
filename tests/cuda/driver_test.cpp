// When the driver or NVRTC is missing or unfit, cuda refuses, with the cause and the remedy.
// These run against a stand-in driver, so they behave alike with and without a GPU.
#include <sstream>

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

constexpr std::string_view fill_source = "__global__ void fill(float* x) { x[threadIdx.x] = 1; }";

// stand_in_driver.cpp lists the settings.
Environment stand_in(const std::string& settings) {
  return {{"LD_LIBRARY_PATH", library_path_with(library_folder() / "stand-in-driver")},
          {"STAND_IN_DRIVER", settings},
          {"CUDA_VISIBLE_DEVICES", std::nullopt}};
}

Environment with(Environment environment, const std::string& name, const std::string& value) {
  environment[name] = value;
  return environment;
}

// Asks for a run on cuda that must be refused, and returns the complaint.
std::string cuda_refusal(const Environment& environment, const std::string& option = "device=0") {
  const Scratch folder;
  const Finished run =
      run_jitrun({"run", test_data("increment.cpp"), "a=ones:10", "--target", "cuda", "-o", option,
                  "--save", "a=" + (folder / "a.npy").string()},
                 environment);
  CAPTURE(run.err);
  CHECK(run.status == 4);
  CHECK(run.out == "");
  CHECK(fs::is_empty(folder.path()));
  return run.err;
}

// The version at which each of the driver's functions is asked for.
std::map<std::string, int> requested_versions() {
  std::istringstream trace(cuda_refusal(stand_in("trace=1 devices=0")));
  std::map<std::string, int> versions;
  std::string asked, preposition, name;
  for (int version = 0; trace >> asked >> preposition >> name >> version;) versions[name] = version;
  return versions;
}

}  // namespace

TEST_SUITE("driver") {
  TEST_CASE("a driver from before CUDA 12 is too old") {
    CHECK_HAS(cuda_refusal(stand_in("version=11080")), "CUDA 11.8", "12.0 or later",
              "Update the driver");
  }

  TEST_CASE("a driver of an earlier major version than NVRTC is refused") {
    const Scratch toolkit;
    toolkit.write("lib64/libnvrtc.so.13", "never opened");
    CHECK_HAS(cuda_refusal(with(stand_in("version=12040"), "CUDA_HOME", toolkit.path())),
              "NVRTC is of CUDA 13", "only CUDA 12.4", "Update the driver", "a CUDA 12 toolkit");
  }

  TEST_CASE("a function that the driver lacks is named") {
    for (const std::string name : {"cuInit", "cuLaunchKernel", "cuEventElapsedTime"}) {
      CHECK_HAS(cuda_refusal(stand_in("lacks=" + name)), "lacks the function " + name, "Update");
    }
  }

  TEST_CASE("a CUDA 12.0 driver has every function that is required") {
    in_fresh_process(
        [] { CHECK(jit(fill_source, {{"target", "cuda"}}).device() == "Stand-in GPU 0"); },
        stand_in("version=12000"));
  }

  TEST_CASE("each function is asked for at the version that has its signature") {
    const std::map<std::string, int> versions = requested_versions();
    // These have a later signature too,
    CHECK(versions.at("cuCtxSynchronize") == 2000);
    CHECK(versions.at("cuEventElapsedTime") == 2000);
    // and these an earlier one.
    CHECK(versions.at("cuMemGetInfo") == 3020);
    CHECK(versions.at("cuModuleGetGlobal") == 3020);
    CHECK(versions.at("cuCtxPushCurrent") == 4000);

    // The toolkit, if it is here, has a type for every version of every function.
    const char* home = std::getenv("CUDA_HOME");
    const std::string types =
        read_file(fs::path(home != nullptr ? home : "/usr/local/cuda") / "include/cudaTypedefs.h");
    if (!has(types, "PFN_cuGraphAddDependencies_v12030")) {
      return skip("there is no cudaTypedefs.h as new as our newest function");
    }
    for (const auto& [name, version] : versions) {
      const std::string type = fmt::format("PFN_{}_v{})", name, version);
      CHECK_MESSAGE(has(types, type), type);
    }
  }

  TEST_CASE("a GPU needs no memory pools") {
    for (const char* settings : {"pools=0", "lacks=cuMemAllocFromPoolAsync"}) {
      SUBCASE(settings) {
        in_fresh_process(
            [] {
              for (int k = 0; k < 600; ++k)
                CHECK(to_vector<int>(to_device(std::vector{k})) == std::vector{k});
              release_device_memory();
            },
            stand_in(settings));
      }
    }
  }

  TEST_CASE("the errors that ruin a context are known") {
    for (const std::string code : {"226", "700", "721", "810", "911"}) {
      SUBCASE(code.c_str()) {
        in_fresh_process(
            [] {
              CHECK_FAILS(KernelError, Stream().wait(), "until this process restarts");
              CHECK_FAILS(TargetError, Stream().wait(), "ruined its CUDA context");
            },
            stand_in("sync=" + code));
      }
    }
  }

  TEST_CASE("a GPU that NVRTC does not know gets the nearest architecture before it") {
    if (!has_nvrtc()) return skip("there is no NVRTC");
    const auto ptx = [](const std::string& settings, const char* option = "device=0") {
      return run_jitrun({"inspect", test_data("increment.cpp"), "--target", "cuda", "--show", "ptx",
                         "-o", option},
                        stand_in(settings));
    };
    CHECK_HAS(ptx("sm=95").out, ".target sm_90\n");
    CHECK_HAS(ptx("sm=990").out, ".target sm_");
    CHECK_HAS(ptx("sm=20").err, "cannot compile for sm_20", "CUDA_HOME");
    CHECK_HAS(ptx("sm=95", "arch=sm_95").err, "Option arch", "cannot compile for sm_95");
    for (const char* arch : {"sm_75a", "sm_90f"})
      CHECK_FAILS(OptionError, jit(fill_source, {{"target", "cuda"}, {"arch", arch}}), arch,
                  "sm_90a");
  }

  TEST_CASE("before CUDA 12.1, a loop can take only a small local to the GPU") {
    if (!has_nvrtc()) return skip("there is no NVRTC");
    const Scratch folder;
    const std::string source = folder.write("table.cpp", R"(void f(ndarray<int> a) {
      int table[2000] = {1};
      for (auto i : prange(a.size())) a[i] = table[a[i]]; })");
    // Under this name, a driver of any version takes the NVRTC that is here.
    fs::create_directory(folder / "lib64");
    const auto facts = survey(cuda);
    const std::string nvrtc = std::ranges::find(facts, "NVRTC", &Fact::name)->value;
    fs::create_symlink(nvrtc.substr(nvrtc.find('/')), folder / "lib64/libnvrtc.so.12");
    const auto check = [&](const char* settings) {
      return run_jitrun({"check", source, "--target", "cuda"},
                        with(stand_in(settings), "CUDA_HOME", folder.path()));
    };
    CHECK(check("version=12010").status == 0);
    const Finished old = check("version=12000");
    CHECK(old.status == 3);
    CHECK_HAS(old.err, "'table'");
  }

  TEST_CASE("the toolkit's stub is recognised") {
    CHECK_HAS(cuda_refusal(stand_in("status=34")), "stub", "Install the NVIDIA driver",
              "LD_LIBRARY_PATH");
  }

  TEST_CASE("a driver that does not start is quoted") {
    CHECK_HAS(cuda_refusal(stand_in("init=803")), "does not start", "CUDA_ERROR_STAND_IN",
              "nvidia-smi");
  }

  TEST_CASE("no device") {
    CHECK_HAS(cuda_refusal(stand_in("init=100")), "no GPU device", "nvidia-smi");
    CHECK_HAS(cuda_refusal(stand_in("devices=0")), "no GPU device", "nvidia-smi");
    CHECK_HAS(cuda_refusal(with(stand_in("init=100"), "CUDA_VISIBLE_DEVICES", "7")),
              "no GPU device", "CUDA_VISIBLE_DEVICES=\"7\"", "Unset");
    CHECK_HAS(cuda_refusal(stand_in("devices=2"), "device=2"), "no GPU device 2", "finds 2");
  }

  TEST_CASE("no NVRTC") {
    const Scratch empty;
    CHECK_HAS(cuda_refusal(with(stand_in(""), "CUDA_HOME", empty.path())), "NVRTC",
              "CUDA_HOME=" + empty.path().string(), "Install the CUDA toolkit");
  }

  TEST_CASE("a damaged NVRTC") {
    const Scratch toolkit;
    toolkit.write("lib64/libnvrtc.so.13", "not a library");
    CHECK_HAS(cuda_refusal(with(stand_in(""), "CUDA_HOME", toolkit.path())), "NVRTC is unusable",
              "libnvrtc.so.13", "Reinstall");
  }

  TEST_CASE("a survey lists what is there, and the cause and the remedy for what is not") {
    const auto facts = [] {
      std::map<std::string, std::string> by_name;
      for (const Fact& fact : survey(Target::cuda)) by_name[fact.name] = fact.value;
      return by_name;
    };
    const Scratch toolkit;
    in_fresh_process(
        [&] {
          CHECK(facts()["driver"] == "for CUDA 12.4");
          CHECK_HAS(facts()["GPU 1"], "Stand-in GPU 1, sm_90");
          CHECK_HAS(facts()["NVRTC"], "is not under CUDA_HOME=", "Install the CUDA toolkit");
        },
        with(stand_in("version=12040 devices=2"), "CUDA_HOME", toolkit.path()));
    toolkit.write("lib64/libnvrtc.so.13", "not a library");
    in_fresh_process(
        [&] {
          CHECK_HAS(facts()["driver"], "CUDA 11.8", "Update the driver");
          CHECK_HAS(facts()["NVRTC"], "unusable", "Reinstall");
          CHECK(facts().size() == 2);
        },
        with(stand_in("version=11080"), "CUDA_HOME", toolkit.path()));
  }

  TEST_CASE("the CPU targets never open the driver") {
    for (const char* target : {"cpu", "parallel"}) {
      const Finished run =
          run_jitrun({"run", test_data("increment.cpp"), "a=ones:10", "--target", target},
                     stand_in("trace=1"));
      CHECK(run.status == 0);
      CHECK(run.err == "");
    }
  }

  TEST_CASE("a pointer from another device is refused, and the next call works") {
    in_fresh_process_with_nvrtc(
        [] {
          float memory[4];  // The stand-in says that this is on its last device.
          const auto launch_on = [&](int device) {
            return jit(fill_source, {{"target", "cuda"}, {"device", device}})
                .launch({.grid = 1, .block = 4}, View::device(memory, {4}));
          };
          CHECK_FAILS(ArgumentError, launch_on(0), "'x'", "is on GPU 1", "runs on GPU 0",
                      "device=1");
          CHECK(launch_on(1).report().device == "Stand-in GPU 1");
        },
        stand_in("devices=2"));
  }

  TEST_CASE("a child forked after CUDA began is told so; one forked before may use it") {
    in_fresh_process(
        [] {
          const Function fill = jit(fill_source, {{"target", "cuda"}});
          CHECK(Fork([&] { return fill.device() == "Stand-in GPU 0"; }).outcome() == "succeeded");

          REQUIRE(fill.device() == "Stand-in GPU 0");
          const Fork late([&] {
            const std::string message = message_of<TargetError>([&] { fill.device(); });
            return has(message, "was forked") && has(message, "Fork before the first use") &&
                   !available(Target::cuda) && jit(returning(7))().value<int>() == 7;
          });
          CHECK(late.outcome() == "succeeded");
          CHECK(fill.device() == "Stand-in GPU 0");
        },
        stand_in(""));
  }
}

}  // namespace jitrun::test
