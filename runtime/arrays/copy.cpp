#include "runtime/arrays/copy.h"

#include <cstring>
#include <vector>

#include "runtime/access.h"
#include "runtime/arrays/layout.h"
#include "runtime/contract/backend.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

void check_copy(const View& source, const View& destination) {
  const bool flat = source.rank() == 1 || destination.rank() == 1;
  const bool fits =
      flat ? source.size() == destination.size() : source.shape() == destination.shape();
  if (source.type() != destination.type() || !fits) {
    raise<ArgumentError>("cannot copy {} to {}: the types and the shapes must agree",
                         describe(source), describe(destination));
  }
  if (destination.read_only()) throw ArgumentError("cannot copy to a read-only view");
  if (overlaps_itself(destination))
    throw ArgumentError("cannot copy to a view that overlaps itself");
}

void copy_on_host(const View& source, const View& destination) {
  const std::int64_t count = source.size();
  const bool apart = !byte_range(source).meets(byte_range(destination));
  if (apart && is_contiguous(destination)) {
    gather(source, 0, count, static_cast<std::byte*>(destination.data()));
  } else if (apart && is_contiguous(source)) {
    scatter(static_cast<const std::byte*>(source.data()), destination, 0, count);
  } else {
    std::vector<std::byte> packed(byte_size(source));
    gather(source, 0, count, packed.data());
    scatter(packed.data(), destination, 0, count);
  }
}

}  // namespace

void copy_elements(const View& source, const View& destination, const Stream* stream) {
  check_copy(source, destination);
  if (source.size() == 0 || source.type().size == 0) return;
  if (destination.on_device() || source.on_device()) {
    gpu_of(destination.on_device() ? destination : source).copy(source, destination, stream);
  } else {
    if (stream != nullptr) stream->wait();
    copy_on_host(source, destination);
  }
}

}  // namespace jitrun
