#include "targets/cuda/run/host_window.h"

#include <algorithm>

#include "targets/host/call_scope.h"

namespace jitrun::cuda {
namespace {

constexpr std::size_t page_bytes = 32 << 10;
constexpr std::size_t widest_alignment = 256;

// Sorts, and joins the ranges that overlap or abut.
void coalesce(std::vector<ByteRange>& ranges) {
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  std::size_t kept = 0;
  for (const ByteRange range : ranges) {
    if (kept > 0 && range.begin <= ranges[kept - 1].end) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

void* at(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

void HostWindow::find_regions() {
  std::vector<ByteRange> ranges;
  for (std::size_t k = 0; k < invocation_.args.size(); ++k) {
    if (const auto range = host::array_range(invocation_.args[k], invocation_.slots[k]))
      ranges.push_back(*range);
  }
  coalesce(ranges);
  for (const ByteRange range : ranges) add(range);
}

void HostWindow::add(ByteRange range) {
  hull_ = regions_.empty()
              ? range
              : ByteRange{std::min(hull_.begin, range.begin), std::max(hull_.end, range.end)};
  regions_.push_back({range});
}

void HostWindow::remove(ByteRange range) {
  std::erase_if(regions_, [&](const Region& region) { return region.range.begin == range.begin; });
}

void* HostWindow::locate(void* address, std::size_t size, abi::Use use) {
  if (!std::exchange(has_arguments_, true)) find_regions();
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  if (!hull_.meets({first, first + size})) return address;
  const auto region = std::ranges::find_if(
      regions_, [&](const Region& r) { return r.range.meets({first, first + 1}); });
  if (region == regions_.end() || size == 0) return address;
  if (first + size > region->range.end) {
    throw KernelError(invocation_.entry.name + ": serial code reached past the end of an array");
  }
  if (region->mirror == nullptr) {
    device_.refuse_capture(queue_.stream(), invocation_.entry.name,
                           "wait for the elements that its serial code uses");
    if (prepare_) std::exchange(prepare_, nullptr)();
    region->storage =
        std::make_unique_for_overwrite<std::byte[]>(region->range.size() + widest_alignment);
    const auto start = reinterpret_cast<std::uintptr_t>(region->storage.get());
    region->mirror = region->storage.get() + ((region->range.begin - start) % widest_alignment);
  }
  const ByteRange bytes{first - region->range.begin, first - region->range.begin + size};
  if (use != abi::Use::write) {
    for (std::size_t page = bytes.begin / page_bytes; page * page_bytes < bytes.end; ++page) {
      if (page >= region->fetched.size() || !region->fetched[page]) fetch(*region, page);
    }
  }
  if (use != abi::Use::read) note_write(*region, bytes);
  return region->mirror + bytes.begin;
}

void HostWindow::fetch(Region& region, std::size_t page) {
  flush(region);
  const std::size_t offset = page * page_bytes;
  device_.enqueue_copy(region.mirror + offset, at(region.range.begin + offset),
                       std::min(page_bytes, region.range.size() - offset), queue_.flush());
  device_.synchronize(queue_.flush());
  if (page >= region.fetched.size()) region.fetched.resize(page + 1);
  region.fetched[page] = true;
}

void HostWindow::note_write(Region& region, ByteRange bytes) {
  std::vector<ByteRange>& written = region.written;
  if (!written.empty() && bytes.begin <= written.back().end && written.back().begin <= bytes.end) {
    written.back() = {std::min(bytes.begin, written.back().begin),
                      std::max(bytes.end, written.back().end)};
    return;
  }
  if (written.size() > region.compact_at) {
    coalesce(written);
    region.compact_at = (2 * written.size()) + 1024;
  }
  written.push_back(bytes);
}

// The driver takes its own copy of pageable memory before it returns, so the mirror stays free.
void HostWindow::flush(Region& region) {
  coalesce(region.written);
  for (const ByteRange bytes : region.written) {
    device_.enqueue_copy(at(region.range.begin + bytes.begin), region.mirror + bytes.begin,
                         bytes.size(), queue_.flush());
  }
  region.written.clear();
}

void HostWindow::release() {
  for (Region& region : regions_) {
    flush(region);
    region.fetched.clear();
  }
}

}  // namespace jitrun::cuda
