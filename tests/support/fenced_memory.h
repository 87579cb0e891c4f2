// Memory that cannot be overrun by a single byte without a fault.
#pragma once

#include <sys/mman.h>
#include <unistd.h>
#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace jitrun::test {

/// Zeroed bytes that lie against an unmapped page.
class FencedMemory {
 public:
  enum class Fence { before, after };

  explicit FencedMemory(std::size_t size, Fence fence = Fence::after) {
    const auto page = static_cast<std::size_t>(::getpagesize());
    const std::size_t usable = (size + page - 1) / page * page, total = usable + (2 * page);
    void* pages = ::mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    pages_.reset(pages, [total](void* start) { ::munmap(start, total); });
    std::byte* first = static_cast<std::byte*>(pages) + page;
    if (::mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    bytes_ = {fence == Fence::before ? first : first + usable - size, size};
  }

  template <class T = std::byte>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

 private:
  std::shared_ptr<void> pages_;
  std::span<std::byte> bytes_;
};

}  // namespace jitrun::test
