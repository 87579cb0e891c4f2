// What jit functions and `__global__` kernels have in common behind a Function.
#pragma once

#include "runtime/dispatch/builder.h"
#include "runtime/dispatch/call_key.h"

namespace jitrun {

/// An entry with its options resolved.
struct Registration {
  std::shared_ptr<Access::RuntimeImpl> runtime;
  std::shared_ptr<const Options> options;  ///< As the caller gave them.
  std::shared_ptr<const Source> source;
  Entry entry{};
  Settings settings{};

  /// What the options come to. `candidate` is as for resolve().
  Settings settings_on(Target candidate) const;
};

/// What compiling for a call found.
struct Rehearsal {
  Cache from = Cache::memory;
  bool is_serial = false;  ///< See EntryPoint.
};

class Function::Impl {
 public:
  explicit Impl(Registration registration) : self(std::move(registration)) {}
  virtual ~Impl() = default;

  virtual Result call(std::span<const Arg> args, const CallOptions& options) = 0;
  virtual Result launch(const LaunchConfig& config, std::span<const Arg> args) = 0;
  /// Compiles, and loads too if there is a device to load onto.
  virtual std::pair<EntryPoint, Cache> compile(std::span<const Arg> args) = 0;
  /// Compiles what a call with exactly these arguments would.
  virtual Rehearsal rehearse(std::span<const Arg> args, const std::optional<Arg>& /*out*/) {
    const auto [entry, from] = compile(args);
    return {from, entry.is_serial};
  }
  virtual std::string inspect(Listing listing, std::span<const Arg> args) = 0;
  virtual std::vector<Signature> signatures() = 0;
  /// See Function::pointer.
  virtual void* address(std::span<const Arg> samples, ElementType result);

  /// See spread_records.
  std::vector<Arg> spread(std::span<const Arg> args);
  /// Itself or, under "auto", its twin for `target`.
  virtual Impl& on(Target /*target*/) { return *this; }
  virtual std::vector<std::string> warnings() const;
  /// Logs and keeps the warnings that this function has not shown before.
  void show_warnings(const Artifact& artifact);

  const Registration self;
  const bool is_recorded = self.runtime->note != nullptr;

 protected:
  /// Whether compile() is to load nothing: the code is for another machine, or this is a Probe.
  bool only_builds() const;
  const Backend& runner() const { return self.runtime->runner(self.settings.target); }

  /// The parameters that `specialize` names. Throws OptionError if one is no scalar.
  ArgumentSet specialized_in(const Signature& signature) const;
  /// Their values in this call.
  std::vector<FixedValue> constants(const Signature& signature, std::span<const Arg> args) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> warnings_;
};

class KernelLibrary;

std::shared_ptr<Access::FunctionImpl> make_jit_function(Registration registration);
/// A jit function that runs `wrapper` on behalf of `owner`, which must outlive it. Its calls may
/// name as CallOptions::out an argument that they only write, and all of it.
std::shared_ptr<Access::FunctionImpl> make_wrapper_function(Access::FunctionImpl& owner,
                                                            Wrapper wrapper);
std::shared_ptr<Access::FunctionImpl> make_kernel_function(Registration registration,
                                                           std::shared_ptr<KernelLibrary> library);

}  // namespace jitrun
