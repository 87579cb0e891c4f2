#include "targets/cuda/run/gpu_function.h"

#include "runtime/access.h"
#include "runtime/arrays/returned.h"
#include "runtime/support/log.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/call_arrays.h"
#include "targets/cuda/run/deferred_loop.h"
#include "targets/cuda/run/host_window.h"
#include "targets/host/call_scope.h"
#include "targets/host/shared_object.h"

namespace jitrun::cuda {
namespace {

class GpuFunction;

struct GpuCall : host::CallState {
  const GpuFunction& function;
  LaunchQueue& queue;
  // These three are null while globals are initialised.
  ResidentArguments* arguments = nullptr;
  HostWindow* window = nullptr;
  CallArrays* arrays = nullptr;
  std::optional<DeferredLoop> deferred{};
  std::vector<abi::Cell> totals{};

  static GpuCall& current() { return static_cast<GpuCall&>(host::CallScope::current()); }
};

class GpuFunction final : public Callable {
 public:
  GpuFunction(Device& device, const Artifact& artifact, const Settings& settings, const Log& log)
      : device_(device),
        log_(log),
        cubin_(device, artifact),
        kernels_(device, cubin_, artifact, settings.boundscheck),
        graphs_(device),
        host_(artifact.shared_object, services, settings.debug || settings.lineinfo) {
    const Device::Scope scope(device);
    const std::stop_token never;
    LaunchQueue queue(device, graphs_, nullptr, never);
    GpuCall call{{artifact.entries[0], nullptr, never}, *this, queue};
    const host::CallScope initializing(call);
    host_.initialize(artifact.host_functions);
  }

  void call(const Invocation& invocation, const CallOptions& options) const override {
    const Device::Scope scope(device_);
    const host::CallState state{invocation.entry, &invocation, options.stop};
    state.check_stop();
    cubin_.join_capture(invocation.entry, options.stream.handle());
    ResidentArguments arguments(device_, invocation, options.stream,
                                options.out ? Access::view(*options.out).data() : nullptr);
    LaunchQueue queue(device_, graphs_, options.stream.handle(), options.stop);
    GpuCall call{state, *this, queue, &arguments};
    HostWindow window(device_, invocation, queue, [&] { catch_up(call); });
    call.window = &window;
    CallArrays arrays(device_, queue, window, [&] { catch_up(call); });
    call.arrays = &arrays;
    const auto turn = cubin_.take_turn();
    const host::CallScope running(call);
    std::vector<std::byte> returned(invocation.entry.returned.size);
    host_.call(invocation.slots,
               returned.empty() ? Access::storage(invocation.result) : returned.data());
    if (call.deferred && call.deferred->run_in_pieces(kernels_, arguments, options.stop)) {
      call.check_stop();
    } else if (call.deferred) {
      catch_up(call);
    }
    window.release();
    queue.flush();
    arguments.finish(invocation.entry.result.size != 0 || cubin_.can_fault());
    if (!returned.empty()) take_arrays(invocation, returned.data(), arrays, options.stream);
  }

 private:
  // They stay on the GPU if any argument is there.
  static void take_arrays(const Invocation& invocation, const std::byte* returned,
                          CallArrays& arrays, const Stream& stream) {
    const bool stay = std::ranges::any_of(invocation.args, [](const Arg& arg) {
      return Access::kind(arg) == Access::ArgKind::array && Access::view(arg).on_device();
    });
    take_returned(invocation, returned, [&](const View& view, abi::Buffer* buffer) {
      Array resident = arrays.adopt(view, buffer);
      if (stay) return resident;
      Array copy = Array::empty(view.type(), view.shape());
      resident.copy_to(copy, stream);
      return copy;
    });
  }

  static abi::Buffer* allocate(long bytes) {
    const GpuCall& call = GpuCall::current();
    if (call.arrays == nullptr)
      raise<KernelError>("{}: on a GPU, a global cannot be an array that a kernel makes",
                         call.entry.name);
    return call.arrays->allocate(bytes);
  }
  static void release(abi::Buffer* buffer) { GpuCall::current().arrays->release(buffer); }

  static void* locate(void* address, long size, abi::Use use) {
    HostWindow* window = GpuCall::current().window;
    return window != nullptr ? window->locate(address, size, use) : address;
  }

  static const abi::Cell* run_on_gpu(const abi::gpu::Loop* loop) {
    GpuCall& call = GpuCall::current();
    call.function.run(*loop, call);
    return call.totals.data();
  }

  static constexpr abi::Services services{.fail = host::fail,
                                          .overlap = host::compare,
                                          .reach = host::reach,
                                          .threads = nullptr,
                                          .allocate = allocate,
                                          .release = release,
                                          .run_on_cpu = nullptr,
                                          .check_stop = nullptr,
                                          .run_on_gpu = run_on_gpu,
                                          .locate = locate};

  // Does what was put off: the arrays cross, and then a held loop runs.
  void catch_up(GpuCall& call) const {
    call.arguments->copy_in();
    if (call.deferred)
      kernels_.run(call.deferred->loop(), call.invocation, call.queue, call.totals);
    call.deferred.reset();
  }

  void run(const abi::gpu::Loop& loop, GpuCall& call) const {
    call.check_stop();
    if (loop.in_order && !warned_of_order_.test_and_set()) {
      log_.write(
          LogLevel::warning,
          "warning: {}: a loop runs on one GPU thread to keep its order, as when arrays overlap "
          "or an index wraps around",
          call.entry.name);
    }
    if (call.arguments != nullptr) {
      // The host's code must not go on past a loop that fails.
      if (call.arguments->wait_on_host() && !call.deferred && !cubin_.can_fault() &&
          DeferredLoop::suits(loop)) {
        call.deferred.emplace(loop);
        return;
      }
      catch_up(call);
      call.window->release();
    }
    kernels_.run(loop, call.invocation, call.queue, call.totals);
  }

  Device& device_;
  const Log& log_;
  Cubin cubin_;
  LoopKernels kernels_;
  mutable Graphs graphs_;
  host::SharedObject host_;
  mutable std::atomic_flag warned_of_order_;
};

}  // namespace

std::unique_ptr<Callable> load_gpu_function(Device& device, const Artifact& artifact,
                                            const Settings& settings, const Log& log) {
  return std::make_unique<GpuFunction>(device, artifact, settings, log);
}

}  // namespace jitrun::cuda
