// Runs the jitrun command as a user does, in a folder that holds a kernel.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace jitrun::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// A folder that holds k.cpp.
struct Project : Scratch {
  explicit Project(std::string_view source) { write("k.cpp", source); }

  Finished command(const std::string& name, Words words,
                   const Environment& environment = {}) const {
    words.insert(words.begin(), {name, "k.cpp"});
    return run_jitrun(words, environment, path());
  }
  Json json(const std::string& name, Words words) const {
    words.emplace_back("--json");
    const Finished finished = command(name, words);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return Json::parse(finished.out);
  }
  Json run(const Words& words) const { return json("run", words); }
  Json array(const std::string& value) const { return run({"a=" + value})["arrays"]["a"]; }
  /// What it prints to standard error, if it exits with `status` and prints nothing else.
  std::string failure(int status, const Words& words, const Environment& environment = {}) const {
    const Finished finished = command("run", words, environment);
    CHECK(finished.status == status);
    CHECK(finished.out.empty());
    return finished.err;
  }
};

}  // namespace jitrun::test
