// What the tests of bundles share.
#pragma once

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {

/// A folder with a cache of its own, in which to make app.jrb and then use it.
struct Shop {
  /// Bundles what `use` compiles.
  void bundle(const std::function<void(const Runtime&)>& use, BundleOptions options = {}) const {
    options.cache_dir = folder / "cache";
    if (options.cpus.empty()) options.cpus = {"x86-64-v2"};
    if (options.archs.empty()) options.archs = {"sm_80"};
    const BundleWriter writer(options);
    use(writer.runtime());
    writer.write(file);
  }

  Runtime shipped(bool compile = false) {
    return Runtime({.cache_dir = folder / "unused",
                    .log = messages.callback(),
                    .bundles = {file},
                    .compile = compile});
  }

  Finished command(std::vector<std::string> arguments, Environment environment = {}) const {
    environment.emplace("JITRUN_CACHE_DIR", folder / "cache");
    return run_jitrun(std::move(arguments), environment, folder.path());
  }

  Scratch folder;
  fs::path file = folder / "app.jrb";
  Messages messages;
  const Environment from_bundle{{"JITRUN_BUNDLES", file}, {"JITRUN_COMPILE", "0"}};
};

inline constexpr const char* twice = "template <class T> T twice(T x) { return 2 * x; }";

}  // namespace jitrun::test
