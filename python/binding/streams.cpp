#include "python/binding/streams.h"

#include <algorithm>
#include <atomic>

namespace jitrun::python {
namespace {

using namespace nb::literals;

constinit std::atomic<bool> other_streams_used = false;

std::int64_t handle_of(nb::handle object) {
  if (PyLong_Check(object.ptr())) return to_integer(object, "A stream");
  static const Name attributes[] = {Name("ptr"), Name("cuda_stream")};
  for (const Name& attribute : attributes) {
    const nb::object handle = attribute.find_in(object);
    if (handle.is_valid()) return to_integer(handle, "A stream");
  }
  if (!nb::hasattr(object, "__cuda_stream__")) {
    throw ArgumentError("The stream is " + describe_type(object) +
                        ". Pass a jitrun.Stream, a PyTorch, CuPy or Numba stream, or a handle.");
  }
  return to_integer(object.attr("__cuda_stream__")()[1], "A stream");
}

std::uintptr_t address(const Stream& stream) {
  return reinterpret_cast<std::uintptr_t>(stream.handle());
}

}  // namespace

Stream to_stream(nb::handle object, int device) {
  if (nb::isinstance<Stream>(object)) return nb::cast<Stream>(object);
  constexpr std::int64_t legacy_default = 1;  // The same stream as 0.
  const std::int64_t handle = handle_of(object);
  if (handle < 0) throw ArgumentError("A stream's handle cannot be " + show(object) + ".");
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {handle == legacy_default ? nullptr : reinterpret_cast<CUstream_st*>(handle), device};
}

void StreamOrder::add(const Stream& stream) {
  if (std::ranges::count(streams_, stream.handle(), &Stream::handle) == 0) {
    streams_.push_back(stream);
  }
}

bool has_used_other_streams() { return other_streams_used.exchange(false); }

// A captured call runs later, when its graph is launched, and a capture can wait for no other
// stream.
bool StreamOrder::enter(const Stream& stream) const {
  if (stream.handle() != nullptr) other_streams_used.store(true, std::memory_order_relaxed);
  const auto is_other = [&](const Stream& other) { return other.handle() != stream.handle(); };
  if ((!must_finish_ && std::ranges::none_of(streams_, is_other)) || stream.is_capturing())
    return false;
  for (const Stream& other : streams_ | std::views::filter(is_other)) stream.after(other.record());
  return true;
}

// A library may free an array, and reuse its memory, as soon as its own stream has got that far.
void StreamOrder::leave(const Stream& stream) const {
  if (must_finish_) return stream.wait();
  for (const Stream& other : streams_) {
    if (other.handle() != stream.handle()) other.after(stream.record());
  }
}

void bind_streams(nb::module_& module) {
  nb::class_<Event>(module, "Event", "A point in a stream.")
      .def("wait", &Event::wait, ReleasesGil(), "Blocks until the work before it has ended.")
      .def("milliseconds_since", &Event::milliseconds_since, "start"_a, ReleasesGil(),
           "Waits, then returns the GPU's time from `start` to this point.");

  nb::class_<Stream>(module, "Stream", "A new queue of GPU work, in order with the default one.")
      .def(
          "__init__", [](Stream* self, int device) { new (self) Stream(Stream::create(device)); },
          "device"_a = 0, ReleasesGil())
      .def_static(
          "default", [](int device) { return Stream(nullptr, device); }, "device"_a = 0,
          "CUDA's legacy default stream.")
      .def_prop_ro("handle", &address, "The `cudaStream_t`, as an integer.")
      .def("__cuda_stream__", [](const Stream& self) { return nb::make_tuple(0, address(self)); })
      .def("wait", &Stream::wait, ReleasesGil(), "Blocks until the work queued so far has ended.")
      .def("record", &Stream::record, ReleasesGil(), "Marks the end of the work queued so far.")
      .def("after", &Stream::after, "event"_a, ReleasesGil(),
           "Makes work queued from now on start after `event`. Does not block.");

  nb::class_<std::stop_source>(module, "Stop", "Pass it as `stop=`, to end a call from elsewhere.")
      .def(nb::init<>())
      .def(
          "request", [](std::stop_source& self) { self.request_stop(); },
          "Ends the calls that were given this with `Cancelled`.")
      .def_prop_ro("requested", [](const std::stop_source& self) { return self.stop_requested(); });
}

}  // namespace jitrun::python
