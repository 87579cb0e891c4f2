// What the runtime needs of a target in order to run code. targets/ implements it.
#pragma once

#include <jitrun/function.hpp>

#include "runtime/contract/abi.h"
#include "runtime/contract/artifact.h"
#include "runtime/contract/machine.h"
#include "runtime/options/settings.h"

namespace jitrun {

class Log;

/// One checked call.
struct Invocation {
  const EntryPoint& entry;
  std::span<const Arg> args;
  abi::Slot* slots;  ///< The arguments as the parameters take them. A target may redirect them.
  Result& result;
};

/// A loaded jit function.
class Callable {
 public:
  virtual ~Callable() = default;
  virtual void call(const Invocation& invocation, const CallOptions& options) const = 0;
  /// For code with Specialization::has_pointer. `entry` must outlive this.
  virtual void* pointer(const EntryPoint& /*entry*/) { return nullptr; }
};

/// Loaded `__global__` kernels, with their own copy of the source's variables.
class Launchable {
 public:
  virtual ~Launchable() = default;
  /// `kernel` is an index into the artifact's entries.
  virtual void launch(int kernel, const Invocation& invocation,
                      const LaunchConfig& config) const = 0;
  virtual View variable(const DeviceVariable& variable) const = 0;
};

/// Every method throws TargetError, with the cause and the remedy, if the target cannot do it.
class Backend {
 public:
  virtual ~Backend() = default;
  /// The name lives as long as the process.
  virtual const char* device_name(const Settings& settings) const = 0;
  /// Says what is missing, instead of throwing.
  virtual std::vector<Fact> survey() const { return {}; }
  /// How many of the host's share a parallel loop.
  virtual int threads(const Settings& /*settings*/) const { return 1; }
  /// Loads no compiler.
  virtual Machine machine(const Settings& settings) const = 0;
  /// The same for a bundle's code. It needs none of the hardware.
  virtual Machine machine_for(const Platform& platform, const Settings& settings) const = 0;
  /// What there is here to run a bundle's code on.
  virtual Platform platform(const Settings& settings) const = 0;
  virtual std::unique_ptr<Callable> load_function(const Artifact& artifact,
                                                  const Settings& settings,
                                                  const Log& log) const = 0;
  virtual std::unique_ptr<Launchable> load_kernels(const Artifact& artifact,
                                                   const Settings& settings) const = 0;
};

const Backend& backend(Target target);

/// A GPU's memory and queues.
class Gpu {
 public:
  virtual ~Gpu() = default;

  /// The memory is ready for any stream at once. If `stream` is being captured, it lives at least
  /// as long as that graph.
  virtual std::shared_ptr<void> allocate(std::size_t bytes, const Stream& stream) = 0;
  virtual std::shared_ptr<void> allocate_pinned(std::size_t bytes) = 0;
  virtual void zero(void* data, std::size_t bytes) = 0;
  /// As copy_elements(), for checked views of which at least one is on a GPU.
  virtual void copy(const View& source, const View& destination, const Stream* stream) = 0;

  virtual std::shared_ptr<void> create_stream() = 0;
  virtual void wait(const Stream& stream) = 0;
  virtual bool is_captured(const Stream& stream) = 0;
  /// It leaves any stream capture alone.
  virtual void wait_all() = 0;

  virtual std::shared_ptr<void> record_event(const Stream& stream) = 0;
  virtual void wait_event(void* event) = 0;
  virtual void order(const Stream& stream, void* after_event) = 0;
  virtual double milliseconds_between(void* start_event, void* end_event) = 0;
};

Gpu& gpu(int ordinal);
/// The GPU that holds a device view.
Gpu& gpu_of(const View& view);
/// For destructors: waits for the work that we queued on a GPU, if any, and reports nothing.
void drain_quietly(int ordinal) noexcept;

}  // namespace jitrun
