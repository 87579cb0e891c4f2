#include "targets/cpu/run/cpu_backend.h"

#include "runtime/access.h"
#include "runtime/arrays/returned.h"
#include "runtime/support/log.h"
#include "runtime/support/text.h"
#include "targets/cpu/run/array_pool.h"
#include "targets/cpu/run/checks/checked_call.h"
#include "targets/cpu/run/cpu_kernels.h"
#include "targets/cpu/run/loop_runner.h"
#include "targets/host/arch/arch.h"
#include "targets/host/cores.h"
#include "targets/host/shared_object.h"
#include "targets/host/thread_pool.h"

namespace jitrun::cpu {
namespace {

constexpr abi::Services services{.fail = host::fail,
                                 .overlap = host::compare,
                                 .reach = host::reach,
                                 .threads = threads_at_hand,
                                 .allocate = allocate_buffer,
                                 .release = release_buffer,
                                 .run_on_cpu = run_loop,
                                 .check_stop = check_stop,
                                 .run_on_gpu = nullptr,
                                 .locate = nullptr};

int thread_count(const Settings& settings) {
  // racecheck works out which accesses are unordered, and needs no real concurrency.
  if (settings.target != Target::parallel || settings.racecheck) return 1;
  if (settings.threads) return *settings.threads;
  const auto asked = environment_count("JITRUN_NUM_THREADS");
  if (asked > host::most_threads) {
    raise<OptionError>("JITRUN_NUM_THREADS is {}, but the limit is {}.", *asked,
                       host::most_threads);
  }
  return asked ? static_cast<int>(*asked) : host::usable_cores();
}

class CpuFunction final : public Callable, private abi::Caller {
 public:
  CpuFunction(const Artifact& artifact, const Settings& settings, int threads)
      : abi::Caller{call_from_pointer},
        code_(artifact.shared_object, services, settings.debug || settings.lineinfo),
        checked_(connect_checks(code_)),
        threads_(threads),
        racecheck_(settings.racecheck),
        may_throw_(settings.system_headers) {
    const std::stop_token never;
    CpuCall call{{artifact.entries[0], nullptr, never}, 1};
    const host::CallScope scope(call);
    code_.initialize(artifact.host_functions);
  }

  void call(const Invocation& invocation, const CallOptions& options) const override {
    if (!may_throw_) [[likely]] {
      return run(invocation, options);
    }
    // The source's own exception must not outlive the code that defines its type.
    try {
      run(invocation, options);
    } catch (const Error&) {
      throw;
    } catch (const std::exception& exception) {
      raise<KernelError>("{}: uncaught exception: {}", invocation.entry.name, exception.what());
    } catch (...) {
      raise<KernelError>("{}: uncaught exception", invocation.entry.name);
    }
  }

  void* pointer(const EntryPoint& entry) override {
    entry_ = &entry;
    code_.provide(abi::caller_symbol, static_cast<abi::Caller*>(this));
    return code_.find(abi::pointer_symbol);
  }

 private:
  [[gnu::always_inline]] void run(const Invocation& invocation, const CallOptions& options) const {
    CpuCall call{{invocation.entry, &invocation, options.stop}, threads_};
    call.check_stop();
    std::optional<CheckedCall> checks;
    if (checked_ != nullptr) [[unlikely]] {
      checks.emplace(call, *checked_, racecheck_, nullptr);
    }
    const host::CallScope scope(call);
    if (invocation.entry.returned.size == 0) [[likely]] {
      return code_.call(invocation.slots, Access::storage(invocation.result));
    }
    std::vector<std::byte> returned(invocation.entry.returned.size);
    code_.call(invocation.slots, returned.data());
    take_returned(invocation, returned.data(), adopt_buffer);
  }

  static void call_from_pointer(const abi::Caller* caller, const abi::Slot* arguments,
                                void* result) {
    const auto& self = *static_cast<const CpuFunction*>(caller);
    const std::stop_token never;
    CpuCall call{{*self.entry_, nullptr, never}, self.threads_};
    std::optional<CheckedCall> checks;
    if (self.checked_ != nullptr) checks.emplace(call, *self.checked_, self.racecheck_, nullptr);
    const host::CallScope scope(call);
    self.code_.call(arguments, result);
  }

  const EntryPoint* entry_ = nullptr;
  host::SharedObject code_;
  const abi::CheckedCode* checked_;
  int threads_;
  bool racecheck_;
  bool may_throw_;
};

class CpuBackend final : public Backend {
 public:
  const char* device_name(const Settings&) const override { return host::processor_name().c_str(); }

  std::vector<Fact> survey() const override {
    const Settings settings{.target = Target::parallel};
    return {{"processor", device_name(settings)},
            {"threads", std::to_string(thread_count(settings))},
            {"LLVM", JITRUN_LLVM_VERSION}};
  }

  int threads(const Settings& settings) const override { return thread_count(settings); }

  Machine machine(const Settings&) const override {
    return {.identity = host::processor_identity()};
  }
  Machine machine_for(const Platform& platform, const Settings&) const override {
    return host::machine_of_level(platform.cpu);
  }
  Platform platform(const Settings&) const override { return {std::string(host::own_level())}; }

  std::unique_ptr<Callable> load_function(const Artifact& artifact, const Settings& settings,
                                          const Log& log) const override {
    const int count = threads(settings);
    log.write(LogLevel::info, "{} runs on {} thread{}", artifact.entries[0].name, count,
              count == 1 ? "" : "s");
    return std::make_unique<CpuFunction>(artifact, settings, count);
  }

  std::unique_ptr<Launchable> load_kernels(const Artifact& artifact,
                                           const Settings& settings) const override {
    return load_cpu_kernels(artifact, settings, services, thread_count(settings));
  }
};

}  // namespace

const Backend& backend() {
  static const CpuBackend& instance = *new CpuBackend;
  return instance;
}

}  // namespace jitrun::cpu
