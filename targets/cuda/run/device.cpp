#include "targets/cuda/run/device.h"

#include <algorithm>

#include "runtime/access.h"
#include "runtime/arrays/layout.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/transfer.h"

namespace jitrun::cuda {
namespace {

constinit std::atomic<Device*> devices[most_devices] = {};

// After one of these, every call in the process fails the same way.
bool ruins_context(Status status) {
  constexpr int codes[] = {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
  return std::ranges::count(codes, static_cast<int>(status)) != 0;
}

[[noreturn]] void throw_ruin(const std::string& story) {
  throw KernelError(story + ". CUDA cannot be used again until this process restarts.");
}

}  // namespace

DeviceFacts device_facts(int ordinal) {
  const Driver& api = driver();
  if (ordinal < 0 || ordinal >= std::min(api.device_count, most_devices)) {
    raise<TargetError>("There is no GPU device {}: the driver finds {}, numbered from 0.", ordinal,
                       api.device_count);
  }
  const auto attribute = [&](DeviceAttribute which, int offset = 0) {
    int value = 0;
    api.cuDeviceGetAttribute(&value, static_cast<DeviceAttribute>(static_cast<int>(which) + offset),
                             ordinal);
    return value;
  };
  char name[256] = {};
  api.cuDeviceGetName(name, sizeof name - 1, ordinal);
  DeviceFacts facts{.name = name,
                    .capability = (10 * attribute(DeviceAttribute::capability_major)) +
                                  attribute(DeviceAttribute::capability_minor),
                    .multiprocessors = attribute(DeviceAttribute::multiprocessors),
                    .max_shared_bytes = attribute(DeviceAttribute::max_shared_bytes),
                    .has_pools = api.has_pools && attribute(DeviceAttribute::has_pools) != 0};
  api.cuDeviceTotalMem(&facts.memory_bytes, ordinal);
  for (int axis = 0; axis < 3; ++axis) {
    facts.max_block[axis] = attribute(DeviceAttribute::max_block_x, axis);
    facts.max_grid[axis] = attribute(DeviceAttribute::max_grid_x, axis);
  }
  return facts;
}

PointerFacts pointer_facts(const void* address) {
  PointerFacts facts;
  constexpr PointerAttribute asked[] = {PointerAttribute::memory_type, PointerAttribute::device,
                                        PointerAttribute::is_managed};
  void* answers[] = {&facts.type, &facts.device, &facts.is_managed};
  driver().cuPointerGetAttributes(std::size(asked), asked, answers, address);
  return facts;
}

bool is_pinned_block(const View& host) {
  return is_contiguous(host) && pointer_facts(host.data()).type == MemoryType::host;
}

Device& Device::get(int ordinal) {
  static std::mutex mutex;
  if (ordinal < 0 || ordinal >= most_devices || is_forked_child())
    device_facts(ordinal);  // Throws.
  if (devices[ordinal].load(std::memory_order_acquire) == nullptr) {
    const std::scoped_lock lock(mutex);
    if (devices[ordinal] == nullptr) devices[ordinal] = new Device(ordinal);
  }
  return *devices[ordinal].load(std::memory_order_acquire);
}

Device::Device(int ordinal) : api(driver()), ordinal(ordinal), facts(device_facts(ordinal)) {
  check(api.cuDevicePrimaryCtxRetain(&context_, ordinal), "starting the GPU's context");
  const Scope scope(*this);
  memory_ = std::make_unique<DeviceMemory>(*this);
  check(api.cuStreamCreate(&zeroing_, stream_non_blocking), "making a stream");
}

Device::Scope::Scope(const Device& device) : api_(driver()) {
  if (const std::string* ruin = device.ruin_.load(std::memory_order_acquire)) {
    raise<TargetError>(
        "GPU {} is unusable until this process restarts, because an earlier fault "
        "ruined its CUDA context: {}",
        device.ordinal, *ruin);
  }
  Context current = nullptr;
  api_.cuCtxGetCurrent(&current);
  pushed_ = current != device.context_;
  if (pushed_) device.check(api_.cuCtxPushCurrent(device.context_), "entering the GPU's context");
  api_.cuThreadExchangeStreamCaptureMode(&capture_mode_);
}

Device::Scope::~Scope() {
  api_.cuThreadExchangeStreamCaptureMode(&capture_mode_);
  Context ours = nullptr;
  if (pushed_) api_.cuCtxPopCurrent(&ours);
}

void Device::quietly(const std::function<void()>& release) const noexcept {
  try {
    const Scope scope(*this);
    release();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // After a fork, a fault or the driver's own exit, there is nothing left to release.
  }
}

void Device::fail(Status status, std::string_view action) const {
  if (!ruins_context(status))
    raise<TargetError>("CUDA failed in {}: {}", action, api.describe(status));
  auto story = std::make_unique<std::string>(
      fmt::format("{}, or a kernel queued before it, failed on the GPU: {}", last_launch_.load(),
                  api.describe(status)));
  const std::string* none = nullptr;
  if (ruin_.compare_exchange_strong(none, story.get())) std::ignore = story.release();
  throw_ruin(*ruin_.load());
}

void Device::report_ruin() const {
  if (const std::string* ruin = ruin_.load(std::memory_order_acquire)) throw_ruin(*ruin);
}

void Device::refuse_capture(StreamHandle stream, std::string_view entry,
                            std::string_view need) const {
  if (!is_capturing(stream)) return;
  raise<TargetError>("The stream is being captured, and {} cannot be captured, because it must {}.",
                     entry, need);
}

bool Device::is_captured(const Stream& stream) {
  const Scope scope(*this);
  return is_capturing(stream.handle());
}

std::shared_ptr<void> Device::allocate(std::size_t bytes, const Stream& stream) {
  const Scope scope(*this);
  std::shared_ptr<void> block = memory().allocate(bytes);
  memory().tie_to_capture(stream.handle(), block);
  return block;
}

std::shared_ptr<void> Device::allocate_pinned(std::size_t bytes) {
  const Scope scope(*this);
  void* memory = nullptr;
  check(api.cuMemHostAlloc(&memory, bytes, host_memory_portable),
        fmt::format("pinning {} bytes of host memory", bytes));
  return {memory, [this](void* pinned) {
            quietly([&] {
              wait_all();
              api.cuMemFreeHost(pinned);
            });
          }};
}

void Device::zero(void* data, std::size_t bytes) {
  const Scope scope(*this);
  check(api.cuMemsetD8Async(data, 0, bytes, zeroing_), "zeroing");
  synchronize(zeroing_);
}

void Device::copy(const View& source, const View& destination, const Stream* stream) {
  const Scope scope(*this);
  if (stream == nullptr) check(api.cuCtxSynchronize(), "waiting for the GPU");
  for (const View* side : {&source, &destination}) {
    if (stream == nullptr || !is_capturing(stream->handle())) break;
    if (side->on_device() ? !is_contiguous(*side) : !is_pinned_block(*side))
      refuse_capture(stream->handle(), "this", "wait for a copy to or from the host");
  }
  copy_views(*this, source, destination, stream != nullptr ? stream->handle() : nullptr);
  if (stream == nullptr) synchronize(nullptr);
}

std::shared_ptr<void> Device::make_stream(unsigned flags) {
  StreamHandle stream = nullptr;
  check(api.cuStreamCreate(&stream, flags), "making a stream");
  return {stream, [this](StreamHandle made) { quietly([&] { api.cuStreamDestroy(made); }); }};
}

std::shared_ptr<void> Device::make_event(unsigned flags) {
  EventHandle event = nullptr;
  check(api.cuEventCreate(&event, flags), "making an event");
  return {event, [this](EventHandle made) { quietly([&] { api.cuEventDestroy(made); }); }};
}

std::shared_ptr<void> Device::create_stream() {
  const Scope scope(*this);
  return make_stream(0);
}

void Device::wait(const Stream& stream) {
  const Scope scope(*this);
  synchronize(stream.handle());
}

std::shared_ptr<void> Device::record_event(const Stream& stream) {
  const Scope scope(*this);
  std::shared_ptr<void> event = make_event(0);
  check(api.cuEventRecord(static_cast<EventHandle>(event.get()), stream.handle()),
        "recording an event");
  return event;
}

void Device::wait_event(void* event) {
  const Scope scope(*this);
  check(api.cuEventSynchronize(static_cast<EventHandle>(event)), "waiting for an event");
}

void Device::order(const Stream& stream, void* after_event) {
  const Scope scope(*this);
  check(api.cuStreamWaitEvent(stream.handle(), static_cast<EventHandle>(after_event), 0),
        "ordering streams");
}

double Device::milliseconds_between(void* start_event, void* end_event) {
  const Scope scope(*this);
  float elapsed = 0;
  check(api.cuEventElapsedTime(&elapsed, static_cast<EventHandle>(start_event),
                               static_cast<EventHandle>(end_event)),
        "timing events");
  return elapsed;
}

}  // namespace jitrun::cuda

namespace jitrun {

Gpu& gpu(int ordinal) { return cuda::Device::get(ordinal); }

Gpu& gpu_of(const View& view) {
  if (Access::device(view) >= 0) return gpu(Access::device(view));
  const cuda::PointerFacts facts = cuda::pointer_facts(view.data());
  if (facts.type == cuda::MemoryType::unknown) {
    throw ArgumentError("a view made with View::device points to memory that CUDA does not know");
  }
  return gpu(facts.device);
}

void drain_quietly(int ordinal) noexcept {
  cuda::Device* device = ordinal < cuda::most_devices ? cuda::devices[ordinal].load() : nullptr;
  if (device != nullptr) device->quietly([&] { device->wait_all(); });
}

void release_device_memory() {
  for (const cuda::Device* device : cuda::devices) {
    if (device != nullptr) device->quietly([&] { device->memory().release(); });
  }
}

}  // namespace jitrun
