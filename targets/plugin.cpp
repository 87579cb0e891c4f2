// The compiler plug-in's entry: each request goes to its target's compiler, in isolation.
#include "frontend/isolation.h"
#include "targets/cpu/compile/cpu_compiler.h"
#include "targets/cuda/compile/cuda_compiler.h"

namespace jitrun {
namespace {

template <class Work>
auto isolated(const Request& request, Work work) {
  const Compiler& chosen =
      request.settings.target == Target::cuda ? cuda::compiler() : cpu::compiler();
  decltype(work(chosen)) result;
  frontend::run_isolated(request.anchor, [&] { result = work(chosen); });
  return result;
}

class Plugin final : public Compiler {
 public:
  Manifest describe(const Request& request, const std::string& entry) const override {
    return isolated(request, [&](const Compiler& c) { return c.describe(request, entry); });
  }

  Artifact compile_function(const Request& request, const std::string& entry,
                            const Variant& variant, Inspection* inspection) const override {
    return isolated(request, [&](const Compiler& c) {
      return c.compile_function(request, entry, variant, inspection);
    });
  }

  Artifact compile_kernels(const Request& request, const KernelSet& kernels,
                           Inspection* inspection) const override {
    return isolated(request, [&](const Compiler& c) {
      return c.compile_kernels(request, kernels, inspection);
    });
  }
};

}  // namespace
}  // namespace jitrun

const jitrun::Compiler* jitrun_compiler() { return new jitrun::Plugin; }
