// Streams from Python, and keeping a call in order with the libraries that own its arrays.
#pragma once

#include <memory_resource>

#include "python/binding/support.h"

namespace jitrun::python {

/// From our own Stream, PyTorch's, CuPy's, Numba's, or a handle. `device` is for all but our own.
Stream to_stream(nb::handle object, int device);

/// Whether a call has been queued on a stream that the default one may not wait for, since this was
/// last asked.
bool has_used_other_streams();

/// Makes work look, to each library that lent it an array, as if it ran on that library's stream.
class StreamOrder {
 public:
  explicit StreamOrder(std::pmr::memory_resource* memory) : streams_(memory) {}

  void add(const Stream& stream);
  /// For a lender whose own stream we cannot know: the work must end before the call returns.
  void add_unknown() { must_finish_ = true; }

  /// Calls `work` with `chosen`, else the first lender's stream, else the default one.
  template <class Work>
  decltype(auto) run(const std::optional<Stream>& chosen, const Work& work) const {
    const Stream stream = chosen.value_or(streams_.empty() ? Stream() : streams_.front());
    const bool is_ordered = enter(stream);
    auto result = work(stream);
    if (is_ordered) leave(stream);
    return result;
  }

 private:
  /// Returns false if there is no order to keep.
  bool enter(const Stream& stream) const;
  void leave(const Stream& stream) const;

  std::pmr::vector<Stream> streams_;
  bool must_finish_ = false;
};

}  // namespace jitrun::python
