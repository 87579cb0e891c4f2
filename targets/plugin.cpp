// The compiler plug-in's entry: each request goes to its target's compiler, in isolation.
#include "frontend/isolation.h"
#include "frontend/source/prepare.h"
#include "targets/cpu/compile/cpu_compiler.h"
#include "targets/cuda/compile/cuda_compiler.h"
#include "targets/host/arch/compile.h"

namespace jitrun {
namespace {

template <class Work>
auto isolated(Request request, Work work) {
  const Compiler& chosen =
      request.settings.target == Target::cuda ? cuda::compiler() : cpu::compiler();
  if (request.machine.processor.triple.empty()) request.machine.processor = host::own_processor();
  decltype(work(chosen, request)) result;
  frontend::run_isolated(request.anchor, [&] { result = work(chosen, request); });
  return result;
}

// Gives the work a request that has its text.
template <class Work>
auto prepared(const Request& whole, Work work) {
  return isolated(whole, [&](const Compiler& target, Request& request) {
    const ModuleInfo& module = *request.selection.module;
    const auto outline =
        module.outline ? module.outline : target.read(request, module.language).outline;
    frontend::Preparation preparation = frontend::prepare(request, *outline);
    request.source = std::move(preparation.source);
    try {
      auto result = work(target, request);
      if constexpr (std::is_same_v<decltype(result), Artifact>) {
        const std::vector<Diagnostic>& warnings = preparation.warnings;
        result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
      }
      return result;
    } catch (Rejection& rejection) {
      preparation.explain(rejection);
      throw;
    }
  });
}

class Plugin final : public Compiler {
 public:
  ModuleInfo read(const Request& request, Language language) const override {
    return isolated(request, [&](auto& target, auto& r) { return target.read(r, language); });
  }
  Manifest describe(const Request& request, const std::string& entry) const override {
    return prepared(request, [&](auto& target, auto& r) { return target.describe(r, entry); });
  }
  Artifact compile(const Request& request, const Specialization& function) const override {
    return prepared(request, [&](auto& target, auto& r) { return target.compile(r, function); });
  }
  Artifact compile(const Request& request, const KernelSet& kernels) const override {
    return prepared(request, [&](auto& target, auto& r) { return target.compile(r, kernels); });
  }
  std::string inspect(const Request& request, const Specialization& function,
                      Listing listing) const override {
    return prepared(request,
                    [&](auto& target, auto& r) { return target.inspect(r, function, listing); });
  }
  std::string inspect(const Request& request, const KernelSet& kernels,
                      Listing listing) const override {
    return prepared(request,
                    [&](auto& target, auto& r) { return target.inspect(r, kernels, listing); });
  }
};

}  // namespace
}  // namespace jitrun

const jitrun::Compiler* jitrun_compiler() { return new jitrun::Plugin; }

// The linker sends the plug-in's __cxa_atexit here, so its statics, and LLVM's, are never
// destroyed. A process may exit while another of its threads compiles.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
