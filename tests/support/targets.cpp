#include "tests/support/support.h"

namespace jitrun::test {
namespace {

std::string skips;
int cuda_skips = 0;

}  // namespace

void skip(std::string_view reason) { skips += fmt::format("{}\n", reason); }

const std::string& skip_report() { return skips; }

bool has_gpu() {
  static const bool found = available(Target::cuda);
  return found;
}

bool has_nvrtc() {
  static const bool found =
      has_gpu() ||
      !has(message_of<TargetError>([] {
             jit("void f(ndarray<int>) {}", {{"target", "cuda"}, {"arch", "sm_90"}}).signatures();
           }),
           "NVRTC");
  return found;
}

void need_gpu() {
  if (!has_gpu()) throw Skipped();
}

int cuda_skip_count() { return cuda_skips; }

void on_targets(std::initializer_list<Target> targets, const std::function<void(Target)>& body) {
  for (const Target target : targets) {
    CAPTURE(target);
    try {
      if (target == Target::cuda && !has_nvrtc()) throw Skipped();
      body(target);
    } catch (const Skipped&) {
      const char* required = std::getenv("JITRUN_REQUIRE_GPU");
      if (required != nullptr && std::string_view(required) == "1") FAIL_CHECK("this needs a GPU");
      ++cuda_skips;
    } catch (const Error& error) {
      FAIL_CHECK(std::string(error.what()));
    }
  }
}

Options with_target(Target target, Options options) {
  if (target == Target::cuda && !has_gpu()) options.insert(options.begin(), {"arch", "sm_90"});
  options.push_back({"target", target});
  return options;
}

std::vector<Arg> Kernel::ready(std::vector<Arg> args) const {
  if (function.target() == Target::cuda && !has_gpu()) {
    function.compile(args);
    throw Skipped();
  }
  return args;
}

}  // namespace jitrun::test
