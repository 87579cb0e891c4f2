#include "targets/cuda/run/device_memory.h"

#include <algorithm>

#include "runtime/support/text.h"
#include "targets/cuda/run/device.h"

namespace jitrun::cuda {
namespace {

constexpr long default_kept_mib = 1024;
// Dropped arrays are freed in batches, as that means waiting for the GPU.
constexpr std::size_t most_dropped = 256;

}  // namespace

DeviceMemory::DeviceMemory(Device& device)
    : device_(device),
      api_(device.api),
      most_kept_(environment_count("JITRUN_GPU_KEEP_MB").value_or(default_kept_mib) << 20) {
  device.check(api_.cuStreamCreate(&stream_, stream_non_blocking), "making a stream");
  // A pool of our own, so that the host's keeps its settings.
  const PoolProperties properties{.device = device.ordinal};
  if (!device.facts.has_pools || api_.cuMemPoolCreate(&pool_, &properties) != Status::success) {
    pool_ = nullptr;
    return;
  }
  int reuse_by_waiting = 0;  // Or an allocation could wait for a block that is still in use.
  api_.cuMemPoolSetAttribute(pool_, PoolAttribute::reuse_by_waiting, &reuse_by_waiting);
  count_in_use(0);
}

// Whenever anyone synchronises, the driver shrinks the pool to this threshold.
void DeviceMemory::count_in_use(std::int64_t change) {
  std::uint64_t threshold = (in_use_ += change) + most_kept_;
  if (pool_ != nullptr)
    api_.cuMemPoolSetAttribute(pool_, PoolAttribute::release_threshold, &threshold);
}

std::optional<void*> DeviceMemory::try_take(StreamHandle stream, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  const bool is_due = dropped_.size() >= most_dropped || dropped_bytes_ >= most_kept_ / 2;
  lock.unlock();
  if (is_due) drain();

  void* data = nullptr;
  // The spare byte keeps a pointer to one array's end out of the next array.
  const auto attempt = [&] {
    return pool_ != nullptr ? api_.cuMemAllocFromPoolAsync(&data, bytes + 1, pool_, stream)
                            : api_.cuMemAlloc(&data, bytes + 1);
  };
  Status status = attempt();
  if (status == Status::out_of_memory) {
    release();
    status = attempt();
  }
  if (status == Status::out_of_memory) return std::nullopt;
  device_.check(status, "allocating");
  return data;
}

DeviceMemory::Block DeviceMemory::take(std::size_t bytes) {
  const Device::Scope scope(device_);
  const auto data = try_take(stream_, bytes);
  if (!data) refuse(bytes);
  count_in_use(static_cast<std::int64_t>(bytes));
  device_.synchronize(stream_);
  return {*data, bytes};
}

void DeviceMemory::refuse(std::size_t bytes) const {
  std::size_t free = 0, total = 0;
  api_.cuMemGetInfo(&free, &total);
  raise<TargetError>("{} is out of memory: {} bytes were requested, and {} of {} are free.",
                     device_.facts.name, bytes, free, total);
}

void DeviceMemory::give_back(void* data, StreamHandle stream) const {
  pool_ != nullptr ? api_.cuMemFreeAsync(data, stream) : api_.cuMemFree(data);
}

std::shared_ptr<void> DeviceMemory::own(Block block) {
  return {block.data, [this, block](void*) { device_.quietly([&] { drop(block); }); }};
}

std::shared_ptr<void> DeviceMemory::allocate(std::size_t bytes) { return own(take(bytes)); }

std::shared_ptr<void> DeviceMemory::allocate_scratch(std::size_t bytes) {
  return {take(bytes).data, [this, bytes](void* data) {
            device_.quietly([&] {
              give_back(data, stream_);
              count_in_use(-static_cast<std::int64_t>(bytes));
              device_.synchronize(stream_);
            });
          }};
}

// Any stream may still be using it, the host's own included.
void DeviceMemory::drop(Block block) {
  count_in_use(-static_cast<std::int64_t>(block.bytes));
  std::unique_lock lock(mutex_);
  dropped_.push_back(block);
  const bool is_too_much = (dropped_bytes_ += block.bytes) > most_kept_;
  lock.unlock();
  if (is_too_much) block.bytes > most_kept_ ? release() : drain();
}

void DeviceMemory::drain() {
  const Device::Scope scope(device_);
  std::unique_lock lock(mutex_);
  auto untied = std::exchange(untied_, {});
  lock.unlock();
  untied.clear();
  lock.lock();
  const std::vector<Block> blocks = std::exchange(dropped_, {});
  dropped_bytes_ = 0;
  lock.unlock();

  // Freeing memory that is not a pool's waits for the whole GPU, and leaves captures alone.
  void* token = nullptr;
  if (api_.cuMemAlloc(&token, 1) == Status::success) {
    api_.cuMemFree(token);
  } else {
    device_.check(api_.cuCtxSynchronize(), "waiting for the GPU");
  }
  for (const Block& block : blocks) give_back(block.data, stream_);
  device_.synchronize(stream_);
}

void DeviceMemory::release() {
  const Device::Scope scope(device_);
  drain();
  if (pool_ != nullptr) api_.cuMemPoolTrimTo(pool_, 0);
}

void DeviceMemory::tie_to_capture(StreamHandle stream, std::shared_ptr<const void> object) {
  if (!device_.is_capturing(stream)) return;
  struct Tie {
    DeviceMemory& memory;
    std::shared_ptr<const void> object;
  };
  // The driver calls this on a thread of its own, where CUDA may not be used.
  const auto untie = [](void* erased) {
    const std::unique_ptr<Tie> tie(static_cast<Tie*>(erased));
    const std::scoped_lock lock(tie->memory.mutex_);
    tie->memory.untied_.push_back(std::move(tie->object));
  };
  const auto check = [&](Status status) { device_.check(status, "joining a stream capture"); };
  int status = 0;
  GraphHandle graph = nullptr;
  check(api_.cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr));
  UserObjectHandle handle = nullptr;
  check(api_.cuUserObjectCreate(&handle, new Tie{*this, std::move(object)}, untie, 1,
                                user_object_without_sync));
  check(api_.cuGraphRetainUserObject(graph, handle, 1, user_object_move));
}

// A captured allocation would be the graph's own, and could not be returned from the call.
DeviceMemory::Lease::Lease(DeviceMemory& memory, StreamHandle stream, std::size_t bytes)
    : memory_(memory), stream_(stream), bytes_(bytes) {
  if (bytes > memory.device_.facts.memory_bytes) return;
  const bool is_in_order = memory.pool_ != nullptr && !memory.device_.is_capturing(stream);
  data_ = memory.try_take(is_in_order ? stream : memory.stream_, bytes).value_or(nullptr);
  if (is_in_order || data_ == nullptr) return;
  memory.tie_to_capture(stream, share());
  memory.device_.synchronize(memory.stream_);
}

DeviceMemory::Lease::~Lease() {
  if (data_ != nullptr && !shared_) memory_.give_back(data_, stream_);
}

std::shared_ptr<void> DeviceMemory::Lease::share() {
  if (shared_) return shared_;
  memory_.count_in_use(static_cast<std::int64_t>(bytes_));
  return shared_ = memory_.own({data_, bytes_});
}

}  // namespace jitrun::cuda
