#include "cli/data/guarded.h"

#include <dlpack/dlpack.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <algorithm>
#include <cstring>

namespace jitrun::cli {
namespace {

constexpr std::size_t page = 4096;

// Wide enough for any 32-bit index into doubles, so that a fault is never laid to the next array.
// It takes no memory, but does count against `ulimit -v`.
std::size_t guard_bytes() {
  static const std::size_t bytes = [] {
    rlimit limit{};
    const bool is_limited = ::getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
    return std::size_t{16} << (is_limited ? 20 : 30);
  }();
  return bytes;
}

// What a margin holds at `address`. For floating types that is a signalling NaN: reading it spoils
// the result for all to see, and updating it changes its bits.
std::byte pattern_at(const std::byte* address, ElementType type) {
  const std::uint64_t word = is_integer(type.dtype) ? 0xA5A5A5A5A5A5A5A5
                             : type.alignment == 2  ? 0x7DA57DA57DA57DA5
                             : type.alignment == 4  ? 0x7FA5A5A57FA5A5A5
                                                    : 0x7FF5A5A5A5A5A5A5;
  return static_cast<std::byte>(word >> (reinterpret_cast<std::uintptr_t>(address) % 8 * 8));
}

// The whole pages that `bytes` lie in.
std::span<std::byte> pages_of(std::span<std::byte> bytes) {
  const std::size_t before = reinterpret_cast<std::uintptr_t>(bytes.data()) % page;
  return {bytes.data() - before, (before + bytes.size() + page - 1) / page * page};
}

void paint_margins(std::span<std::byte> bytes, ElementType type) {
  const std::span pages = pages_of(bytes);
  for (const std::span margin : {std::span(pages.data(), bytes.data()),
                                 pages.subspan(bytes.data() + bytes.size() - pages.data())}) {
    for (std::byte& byte : margin) byte = pattern_at(&byte, type);
  }
}

DLDataType dlpack_type(DType dtype) {
  DLManagedTensor* sample = Array::empty(dtype, {}).to_dlpack();
  const DLDataType type = sample->dl_tensor.dtype;
  sample->deleter(sample);
  return type;
}

// DLPack is how an Array comes to own memory that the library did not allocate.
Array adopt(const View& view, std::shared_ptr<const void> owner) {
  struct Holder {
    std::shared_ptr<const void> owner;
    Dims shape, strides;
    DLManagedTensor tensor;
  };
  auto holder = std::make_unique<Holder>();
  holder->owner = std::move(owner);
  holder->shape = view.shape();
  holder->strides = view.strides();
  for (int k = 0; k < view.rank(); ++k) holder->strides[k] /= view.type().size;
  holder->tensor = {
      .dl_tensor = {.data = view.data(),
                    .device = {kDLCPU, 0},
                    .ndim = view.rank(),
                    .dtype = dlpack_type(view.dtype()),
                    .shape = &holder->shape[0],
                    .strides = &holder->strides[0]},
      .manager_ctx = holder.get(),
      .deleter = [](DLManagedTensor* self) { delete static_cast<Holder*>(self->manager_ctx); }};
  return Array::from_dlpack(&holder.release()->tensor);
}

Dims reversed(const Dims& dims) { return std::views::reverse(std::span(dims.begin(), dims.end())); }

Dims strides_for(DType dtype, const Dims& shape, Order order) {
  if (order == Order::fortran) return reversed(strides_for(dtype, reversed(shape), Order::c));
  return View(&page, dtype, shape).strides();  // This also refuses a shape that overflows.
}

}  // namespace

Array guarded_array(DType dtype, const Dims& shape, Order order) {
  const Dims strides = strides_for(dtype, shape, order);
  std::size_t bytes = ElementType(dtype).size;
  for (const std::int64_t extent : shape) bytes *= extent;
  const std::size_t mapped = (bytes + page - 1) / page * page;
  const std::size_t guard = guard_bytes();
  const std::size_t whole = guard + mapped + guard;

  const auto no_room = [&] { refuse("out of memory: cannot allocate {} bytes", bytes); };
  void* start = ::mmap(nullptr, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) no_room();
  const std::shared_ptr<void> owner(start, [whole](void* mapping) { ::munmap(mapping, whole); });
  std::byte* first_page = static_cast<std::byte*>(start) + guard;
  if (::mprotect(first_page, mapped, PROT_READ | PROT_WRITE) != 0) no_room();
  ::madvise(first_page, mapped, MADV_HUGEPAGE);

  const std::span elements(first_page + mapped - bytes, bytes);
  paint_margins(elements, dtype);
  return adopt(View(elements.data(), dtype, shape, strides), owner);
}

Array in_c_order(const Array& array) {
  if (array.view().strides() == strides_for(array.dtype(), array.shape(), Order::c)) return array;
  Array copy = guarded_array(array.dtype(), array.shape());
  copy.copy_from(array);
  return copy;
}

Array realigned(const Array& array, std::size_t alignment) {
  const std::span old = bytes_of(array);
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(old.data()) % alignment;
  if (excess == 0) return array;
  const std::span moved(old.data() - excess, old.size());
  std::memmove(moved.data(), old.data(), old.size());
  paint_margins(moved, array.dtype());
  return adopt(View(moved.data(), array.dtype(), array.shape(), array.view().strides()),
               std::make_shared<Array>(array));
}

bool is_beside(const Array& array, const std::byte* address) {
  const std::span pages = pages_of(bytes_of(array));
  const std::size_t guard = guard_bytes();
  return address >= pages.data() - guard && address < pages.data() + pages.size() + guard;
}

const std::byte* find_damaged_margin(const Array& array) {
  const std::span bytes = bytes_of(array);
  const std::span pages = pages_of(bytes);
  const ElementType type = array.view().type();
  for (const std::byte* at = bytes.data() + bytes.size(); at != pages.data() + pages.size(); ++at) {
    if (*at != pattern_at(at, type)) return at;
  }
  for (const std::byte* at = bytes.data(); at != pages.data(); --at) {
    if (at[-1] != pattern_at(at - 1, type)) return at - 1;
  }
  return nullptr;
}

}  // namespace jitrun::cli
