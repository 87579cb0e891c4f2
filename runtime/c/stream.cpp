// Queues of GPU work.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"

using namespace jitrun;
using namespace jitrun::c;

namespace {

int checked_ordinal(int device) {
  if (device < 0) raise<UsageError>("'device' cannot be {}.", device);
  return device;
}

}  // namespace

jitrun_status jitrun_stream_create(int device, jitrun_stream** stream) {
  return output_handle(stream, "stream", [&] { return Stream::create(checked_ordinal(device)); });
}

jitrun_status jitrun_stream_borrow(void* handle, int device, jitrun_stream** stream) {
  return output_handle(stream, "stream", [&] {
    return Stream(static_cast<CUstream_st*>(handle), checked_ordinal(device));
  });
}

void jitrun_stream_free(jitrun_stream* stream) { delete stream; }

jitrun_status jitrun_stream_handle(const jitrun_stream* stream, void** handle) {
  return attempt([&] {
    *required(handle, "handle") = nullptr;
    *handle = required(stream, "stream")->handle();
  });
}

jitrun_status jitrun_stream_wait(const jitrun_stream* stream) {
  return attempt([&] { required(stream, "stream")->wait(); });
}
