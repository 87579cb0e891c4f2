#include "targets/cuda/run/device.h"

#include <limits>

#include "runtime/access.h"
#include "runtime/arrays/layout.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/transfer.h"

namespace jitrun::cuda {
namespace {

constinit std::atomic<Device*> devices[most_devices] = {};

// After one of these, every call in the process fails the same way.
bool ruins_context(Status status) {
  const int code = static_cast<int>(status);
  return code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719);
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
                    .max_shared_bytes = attribute(DeviceAttribute::max_shared_bytes)};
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
  // A pool of our own, so that the host's keeps its settings. By default a pool would return its
  // memory at every synchronisation, and make an allocation wait for a block that is still in use.
  const PoolProperties properties{.device = ordinal};
  check(api.cuMemPoolCreate(&pool_, &properties), "making a memory pool");
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  int reuse_by_waiting = 0;
  api.cuMemPoolSetAttribute(pool_, PoolAttribute::release_threshold, &keep);
  api.cuMemPoolSetAttribute(pool_, PoolAttribute::reuse_by_waiting, &reuse_by_waiting);
  check(api.cuStreamCreate(&allocating_, stream_non_blocking), "making a stream");
  check(api.cuStreamCreate(&freeing_, stream_non_blocking), "making a stream");
  check(api.cuEventCreate(&fence_, event_without_timing), "making an event");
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
  if (current == device.context_) return;
  device.check(api_.cuCtxPushCurrent(device.context_), "entering the GPU's context");
  pushed_ = true;
}

Device::Scope::~Scope() {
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

void* Device::take_from_pool(std::size_t bytes) {
  const Scope scope(*this);
  void* memory = nullptr;
  // The spare byte keeps a pointer to one array's end out of the next array.
  const auto take = [&] {
    return api.cuMemAllocFromPoolAsync(&memory, bytes + 1, pool_, allocating_);
  };
  std::size_t free = 0;
  std::size_t total = 0;
  Status status = take();
  if (status == Status::out_of_memory) {
    wait_all();  // Frees may be waiting on queued work.
    status = take();
  }
  if (status == Status::out_of_memory) {
    api.cuMemPoolTrimTo(pool_, 0);
    api.cuMemGetInfo(&free, &total);
    raise<TargetError>("{} is out of memory: {} bytes were requested, and {} of {} are free.",
                       facts.name, bytes, free, total);
  }
  check(status, "allocating");
  synchronize(allocating_);
  return memory;
}

// Any stream may still be using the memory, the host's own included.
void Device::free_after_queued_work(void* memory) {
  const std::scoped_lock lock(fence_mutex_);
  if (api.cuCtxRecordEvent != nullptr &&
      api.cuCtxRecordEvent(context_, fence_) == Status::success) {
    api.cuStreamWaitEvent(freeing_, fence_, 0);
  } else {
    api.cuCtxSynchronize();
  }
  api.cuMemFreeAsync(memory, freeing_);
}

std::shared_ptr<void> Device::own(void* memory) {
  return {memory, [this](void* owned) { quietly([&] { free_after_queued_work(owned); }); }};
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) { return own(take_from_pool(bytes)); }

void* Device::try_allocate_on(StreamHandle stream, std::size_t bytes) {
  if (bytes > facts.memory_bytes) return nullptr;
  void* memory = nullptr;
  const auto take = [&] { return api.cuMemAllocFromPoolAsync(&memory, bytes + 1, pool_, stream); };
  Status status = take();
  if (status == Status::out_of_memory) {
    wait_all();  // Frees may be waiting on queued work.
    status = take();
  }
  if (status == Status::out_of_memory) return nullptr;
  check(status, "allocating");
  return memory;
}

std::shared_ptr<void> Device::allocate_scratch(std::size_t bytes) {
  return {take_from_pool(bytes),
          [this](void* memory) { quietly([&] { api.cuMemFreeAsync(memory, allocating_); }); }};
}

std::shared_ptr<void> Device::allocate_on(StreamHandle stream, std::size_t bytes) {
  void* memory = nullptr;
  check(api.cuMemAllocFromPoolAsync(&memory, bytes, pool_, stream), "allocating");
  return {memory, [this, stream](void* used) { api.cuMemFreeAsync(used, stream); }};
}

std::shared_ptr<void> Device::allocate_pinned(std::size_t bytes) {
  const Scope scope(*this);
  void* memory = nullptr;
  check(api.cuMemHostAlloc(&memory, bytes, host_memory_portable),
        fmt::format("pinning {} bytes of host memory", bytes));
  return {memory, [this](void* pinned) {
            quietly([&] {
              api.cuCtxSynchronize();
              api.cuMemFreeHost(pinned);
            });
          }};
}

void Device::zero(void* data, std::size_t bytes) {
  const Scope scope(*this);
  check(api.cuMemsetD8Async(data, 0, bytes, allocating_), "zeroing");
  synchronize(allocating_);
}

void Device::copy(const View& source, const View& destination, const Stream* stream) {
  if (stream == nullptr) wait_all();
  const Scope scope(*this);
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

void Device::wait_all() {
  const Scope scope(*this);
  check(api.cuCtxSynchronize(), "waiting for the GPU");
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
  const cuda::Device* device =
      ordinal < cuda::most_devices ? cuda::devices[ordinal].load() : nullptr;
  if (device != nullptr) device->quietly([&] { device->api.cuCtxSynchronize(); });
}

}  // namespace jitrun
