#include <jitrun/stream.hpp>

#include "runtime/contract/backend.h"

namespace jitrun {

void Event::wait() const { gpu(device_).wait_event(handle_.get()); }

double Event::milliseconds_since(const Event& start) const {
  start.wait();
  wait();
  return gpu(device_).milliseconds_between(start.handle_.get(), handle_.get());
}

Stream Stream::create(int device) {
  auto owner = gpu(device).create_stream();
  Stream stream(static_cast<CUstream_st*>(owner.get()), device);
  stream.owner_ = std::move(owner);
  return stream;
}

void Stream::wait() const { gpu(device_).wait(*this); }
bool Stream::is_capturing() const { return handle_ != nullptr && gpu(device_).is_captured(*this); }
Event Stream::record() const { return {gpu(device_).record_event(*this), device_}; }
void Stream::after(const Event& event) const { gpu(device_).order(*this, event.handle_.get()); }

}  // namespace jitrun
