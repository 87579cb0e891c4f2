#include "targets/cuda/run/resident_arguments.h"

#include <algorithm>

#include "runtime/arrays/copy.h"
#include "runtime/dispatch/binding.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/transfer.h"

namespace jitrun::cuda {
namespace {

View bytes_of(ByteRange range) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<std::byte*>(range.begin), {range.size()}};
}

}  // namespace

ResidentArguments::ResidentArguments(Device& device, const Invocation& invocation,
                                     const Stream& stream)
    : device_(device), invocation_(invocation), stream_(stream) {
  for (std::size_t k = 0; k < invocation.args.size(); ++k) {
    if (Access::kind(invocation.args[k]) != Access::ArgKind::array) continue;
    if (Access::device(view(k)) == device.ordinal || view(k).size() == 0) continue;
    if (view(k).on_device()) {
      check_reachable(k);
    } else {
      add(k);
    }
  }
  if (copies_.empty()) return;
  device.synchronize(stream.handle());  // Earlier work may still be filling these arrays.
  const Stopwatch stopwatch;
  for (Copy& copy : copies_) copy_in(copy);
  device.synchronize(stream.handle());
  milliseconds_ = stopwatch.milliseconds();
}

// After a failure, kernels may still be using the copies.
ResidentArguments::~ResidentArguments() {
  if (!copies_.empty()) device_.api.cuStreamSynchronize(stream_.handle());
}

const View& ResidentArguments::view(std::size_t k) const {
  return Access::view(invocation_.args[k]);
}

void ResidentArguments::check_reachable(std::size_t k) const {
  const PointerFacts facts = pointer_facts(view(k).data());
  const auto refuse = [&](const std::string& problem) {
    refuse_argument(invocation_.entry.name, invocation_.entry.signature[k], invocation_.args[k],
                    problem);
  };
  if (facts.type == MemoryType::unknown) {
    refuse(
        "it is marked as GPU memory and CUDA does not know its address. Pass host memory as a "
        "plain View.");
  }
  if (facts.type == MemoryType::device && facts.is_managed == 0 &&
      facts.device != device_.ordinal) {
    refuse(fmt::format("it is on GPU {} and the kernel runs on GPU {}. Copy it, or set device={}.",
                       facts.device, device_.ordinal, facts.device));
  }
}

void ResidentArguments::add(std::size_t k) {
  Copy joined{byte_range(view(k)), {k}};
  copies_.remove_if([&](const Copy& other) {
    const bool overlaps = std::ranges::any_of(other.arguments, [&](std::size_t j) {
      return overlap(footprint(view(j)), footprint(view(k))) != abi::Overlap::none;
    });
    if (!overlaps) return false;
    joined.range = {std::min(joined.range.begin, other.range.begin),
                    std::max(joined.range.end, other.range.end)};
    joined.arguments.insert(joined.arguments.end(), other.arguments.begin(), other.arguments.end());
    return true;
  });
  copies_.push_front(std::move(joined));
}

void ResidentArguments::copy_in(Copy& copy) {
  const View& first = view(copy.arguments[0]);
  copy.packed = copy.arguments.size() == 1 && copy.range.size() > byte_size(first);
  const View source = copy.packed ? first : bytes_of(copy.range);
  // Arrays that share a copy keep their alignment by keeping their low address bits.
  const std::size_t lead = copy.arguments.size() > 1 ? copy.range.begin % 256 : 0;
  copy.memory = device_.allocate_scratch(lead + byte_size(source));
  copy.start = static_cast<std::byte*>(copy.memory.get()) + lead;
  upload(device_, source, copy.start, stream_.handle());
  bytes_moved_ += static_cast<std::int64_t>(byte_size(source));

  for (const std::size_t k : copy.arguments) {
    abi::Slot& slot = invocation_.slots[k];
    if (copy.packed) {
      copy.strides = View(copy.start, first.type(), first.shape()).strides();
      slot = {copy.start, slot.shape, copy.strides.begin()};
    } else {
      slot.data = copy.start + (reinterpret_cast<std::uintptr_t>(slot.data) - copy.range.begin);
    }
  }
}

void ResidentArguments::copy_out(const Copy& copy, std::size_t k) {
  const View& host = view(k);
  const ByteRange range = byte_range(host);
  if (copy.packed) {
    download(device_, copy.start, host, stream_.handle());
  } else if (is_dense(host)) {
    download(device_, copy.start + (range.begin - copy.range.begin), bytes_of(range),
             stream_.handle());
  } else {
    const View resident =
        View::device(invocation_.slots[k].data, host.type(), host.shape(), host.strides());
    copy_views(device_, resident, host, stream_.handle());
  }
  bytes_moved_ += static_cast<std::int64_t>(copy.packed ? byte_size(host) : range.size());
}

void ResidentArguments::finish(bool must_wait) {
  if (copies_.empty() && !must_wait) {
    return Access::set_pending(invocation_.result, Access::on_device(stream_, device_.ordinal));
  }
  device_.synchronize(stream_.handle());
  if (copies_.empty()) return;
  const Stopwatch stopwatch;
  for (const Copy& copy : copies_) {
    for (const std::size_t k : copy.arguments) {
      if (!invocation_.entry.signature[k].read_only) copy_out(copy, k);
    }
  }
  device_.synchronize(stream_.handle());
  Access::add_traffic(invocation_.result, bytes_moved_, milliseconds_ + stopwatch.milliseconds());
}

}  // namespace jitrun::cuda
