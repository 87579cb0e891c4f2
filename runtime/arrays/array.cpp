#include <jitrun/array.hpp>

#include <sys/mman.h>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "runtime/access.h"
#include "runtime/arrays/copy.h"
#include "runtime/arrays/layout.h"
#include "runtime/contract/backend.h"
#include "runtime/support/from_host.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

// Arrays that all began on a huge page would have a[i] and b[i] contend for one set of each cache,
// and a load from one would wait for a store to the other. So each starts at another offset.
std::size_t next_offset(std::size_t alignment) {
  constexpr std::size_t step = 4096 + 256;
  constexpr unsigned places = 16;
  static std::atomic<unsigned> count;
  return count++ % places * step / alignment * alignment;
}

std::shared_ptr<void> allocate_host(std::size_t bytes, std::size_t alignment) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  const bool large = bytes >= 2 * huge_page;
  const std::size_t offset = large ? next_offset(alignment) : 0;
  void* memory = nullptr;
  if (::posix_memalign(&memory, std::max(alignment, large ? huge_page : cache_line),
                       offset + bytes) != 0) {
    raise<ArgumentError>("out of memory: cannot allocate {} bytes on the host", bytes);
  }
  if (large) ::madvise(memory, offset + bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory) + offset, [memory](void*) { std::free(memory); }};
}

}  // namespace

Array Array::empty(ElementType type, const Dims& shape, Place place, int device) {
  place = from_host(place);
  std::byte placeholder{};
  const std::size_t bytes = std::max<std::size_t>(byte_size(View(&placeholder, type, shape)), 1);
  auto memory = place == Place::host     ? allocate_host(bytes, type.alignment)
                : place == Place::pinned ? gpu(device).allocate_pinned(bytes)
                                         : gpu(device).allocate(bytes, {});
  const View view(memory.get(), type, shape);
  return {place == Place::device ? Access::on_device(view, device) : view, place,
          std::move(memory)};
}

Array Array::zeros(ElementType type, const Dims& shape, Place place, int device) {
  place = from_host(place);
  Array array = empty(type, shape, place, device);
  if (place == Place::device) {
    gpu(device).zero(array.data(), byte_size(array));
  } else {
    std::memset(array.data(), 0, byte_size(array));
  }
  return array;
}

void Array::copy_to(const View& destination) const { copy_elements(view_, destination, nullptr); }
void Array::copy_from(const View& source) const { copy_elements(source, view_, nullptr); }

void Array::copy_to(const View& destination, const Stream& stream) const {
  copy_elements(view_, destination, &stream);
}

void Array::copy_from(const View& source, const Stream& stream) const {
  copy_elements(source, view_, &stream);
}

Array to_device(const View& source, int device) {
  Array array = Array::empty(source.type(), source.shape(), Place::device, device);
  array.copy_from(source);
  return array;
}

}  // namespace jitrun
