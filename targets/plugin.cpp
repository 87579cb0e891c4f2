// The compiler plug-in's entry: each request goes to its target's compiler, in isolation.
#include "frontend/isolation.h"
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

class Plugin final : public Compiler {
 public:
  Manifest describe(const Request& request, const std::string& entry) const override {
    return isolated(request, [&](auto& target, auto& r) { return target.describe(r, entry); });
  }
  Artifact compile(const Request& request, const Specialization& function) const override {
    return isolated(request, [&](auto& target, auto& r) { return target.compile(r, function); });
  }
  Artifact compile(const Request& request, const KernelSet& kernels) const override {
    return isolated(request, [&](auto& target, auto& r) { return target.compile(r, kernels); });
  }
  std::string inspect(const Request& request, const Specialization& function,
                      Listing listing) const override {
    return isolated(request,
                    [&](auto& target, auto& r) { return target.inspect(r, function, listing); });
  }
  std::string inspect(const Request& request, const KernelSet& kernels,
                      Listing listing) const override {
    return isolated(request,
                    [&](auto& target, auto& r) { return target.inspect(r, kernels, listing); });
  }
};

}  // namespace
}  // namespace jitrun

const jitrun::Compiler* jitrun_compiler() { return new jitrun::Plugin; }
