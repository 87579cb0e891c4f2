#include "targets/cpu/run/cpu_kernels.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/support/text.h"
#include "targets/cpu/run/block_runner.h"
#include "targets/cpu/run/checks/checked_call.h"
#include "targets/cpu/run/loop_runner.h"
#include "targets/host/shared_object.h"

namespace jitrun::cpu {
namespace {

LaunchLimits limits_of(const abi::GridKernel& kernel) {
  int static_bytes = 0;
  for (const abi::SharedVariable& variable : std::span(kernel.shared, kernel.shared_count))
    static_bytes += static_cast<int>(variable.size);
  const int threads = static_cast<int>(kernel.most_threads);
  return {.threads = threads,
          .threads_reason = threads < abi::most_block_threads ? " (its __launch_bounds__)" : "",
          .shared_bytes = abi::most_shared_bytes,
          .static_shared_bytes = static_bytes,
          .best_block = [threads](std::int64_t) { return std::min(threads, 256); }};
}

// Whether the gang entry can run this shape of block. A gang takes its threads from one row, but a
// warp takes 32 in a row-major count of the block. So a gang of 32 needs rows that split no warp.
bool gang_serves(const abi::GridKernel& kernel, unsigned lanes, const Geometry& geometry) {
  const bool rows_hold_warps =
      geometry.block[0] % abi::warp_size == 0 || geometry.block[0] == geometry.threads();
  const bool rows_fill_lanes = 4 * geometry.block[0] >= lanes;
  return kernel.gang != nullptr && rows_fill_lanes && (lanes != abi::warp_size || rows_hold_warps);
}

class CpuKernels final : public Launchable {
 public:
  CpuKernels(const Artifact& artifact, const Settings& settings, const abi::Services& services,
             int threads)
      : code_(artifact.shared_object, services, settings.debug || settings.lineinfo),
        checked_(connect_checks(code_)),
        target_(settings.target),
        threads_(threads),
        racecheck_(settings.racecheck),
        names_threads_(settings.boundscheck || settings.racecheck || settings.debug) {
    const auto* table = static_cast<const abi::GridKernel*>(code_.find(abi::kernels_symbol));
    for (const abi::GridKernel& kernel : std::span(table, artifact.entries.size()))
      kernels_.push_back({kernel, limits_of(kernel)});

    const EntryPoint loading{.name = "initialising the variables"};
    const std::stop_token never;
    CpuCall call{{loading, nullptr, never}, 1};
    const host::CallScope scope(call);
    code_.initialize(artifact.host_functions);
  }

  void launch(int index, const Invocation& invocation, const LaunchConfig& config) const override {
    const Kernel& kernel = kernels_[index];
    if (config.stream.handle() != nullptr) {
      raise<ArgumentError>("{}: a stream orders GPU work, but the target is \"{}\".",
                           invocation.entry.name, name(target_));
    }
    GridJob job = plan(kernel, invocation, config);
    CpuCall call{{invocation.entry, &invocation, config.stop}, threads_};
    call.position = [] { return BlockRunner::current().position(); };
    call.check_stop();
    if (job.geometry.blocks() == 0) return;

    std::optional<CheckedCall> checks;
    if (checked_ != nullptr) checks.emplace(call, *checked_, racecheck_, &job);
    const host::CallScope scope(call);
    const abi::CpuLoop loop{.job = &job,
                            .count = job.geometry.blocks(),
                            .grain = 1,
                            .run = run_blocks,
                            .history = &kernel.history};
    run_loop(&loop);
  }

  View variable(const DeviceVariable& variable) const override {
    void* address = *static_cast<void**>(code_.find(variable.symbol.c_str()));
    return {address, variable.element, {variable.size}};
  }

 private:
  struct Kernel {
    const abi::GridKernel& code;
    LaunchLimits limits;
    mutable abi::LoopHistory history{};
  };

  static void run_blocks(void* job, long first, long last, void*, int) {
    BlockRunner::current().run(*static_cast<const GridJob*>(job), first, last);
  }

  GridJob plan(const Kernel& kernel, const Invocation& invocation,
               const LaunchConfig& config) const {
    const abi::GridKernel& code = kernel.code;
    const Geometry geometry = plan_launch(invocation.entry.name, config, kernel.limits);
    const bool as_gang = gang_serves(code, invocation.entry.lanes, geometry);
    Schedule schedule = names_threads_ ? Schedule::threads : Schedule::rows;
    if (as_gang && code.gang_runs_block != 0) schedule = Schedule::block;
    if (!as_gang && code.one_lane_suspends != 0) schedule = Schedule::fibers;
    return {geometry, code, invocation.slots, as_gang ? code.gang : code.one_lane, schedule};
  }

  host::SharedObject code_;
  const abi::CheckedCode* checked_;
  Target target_;
  int threads_;
  bool racecheck_;
  bool names_threads_;  // Whether an error must be able to say which thread it was.
  std::vector<Kernel> kernels_;
};

}  // namespace

std::unique_ptr<Launchable> load_cpu_kernels(const Artifact& artifact, const Settings& settings,
                                             const abi::Services& services, int threads) {
  return std::make_unique<CpuKernels>(artifact, settings, services, threads);
}

}  // namespace jitrun::cpu
