#include "tests/support/reference.h"

#include <dlfcn.h>

namespace jitrun::test {
namespace {

constexpr std::string_view reference_prelude = R"(
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <algorithm>
#include <new>
struct prange {
  prange(long end) : prange(0, end) {}
  prange(long begin, long end, long step = 1) : at(begin), last(end), step(step) {}
  prange begin() const { return *this; }
  prange end() const { return *this; }
  long operator*() const { return at; }
  void operator++() { at += step; }
  bool operator!=(const prange&) const { return step > 0 ? at < last : at > last; }
  long at, last, step;
};
)";

}  // namespace

Reference::Reference(std::string_view source) : library_(nullptr, ::dlclose) {
  const Scratch scratch;
  const Finished build =
      run_process({"/usr/bin/env", "g++", "-std=c++20", "-O0", "-w", "-shared", "-fPIC", "-o",
                   scratch / "reference.so",
                   scratch.write("reference.cpp", fmt::format("{}{}", reference_prelude, source))});
  INFO(build.err);
  REQUIRE(build.status == 0);
  library_.reset(::dlopen((scratch / "reference.so").c_str(), RTLD_NOW));
  REQUIRE(library_ != nullptr);
}

void* Reference::find(const std::string& name) const {
  return ::dlsym(library_.get(), name.c_str());
}

}  // namespace jitrun::test
