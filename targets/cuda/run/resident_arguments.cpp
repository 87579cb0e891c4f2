#include "targets/cuda/run/resident_arguments.h"

#include <algorithm>

#include "runtime/arrays/copy.h"
#include "runtime/dispatch/binding.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/transfer.h"

namespace jitrun::cuda {
namespace {

View bytes_of(ByteRange range, ElementType type = ElementType::of<std::byte>()) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<void*>(range.begin), type, {range.size()}};
}

}  // namespace

ResidentArguments::ResidentArguments(Device& device, const Invocation& invocation,
                                     const Stream& stream, const void* output)
    : device_(device), invocation_(invocation), stream_(stream), output_(output) {
  for (std::size_t k = 0; k < invocation.args.size(); ++k) {
    if (Access::kind(invocation.args[k]) != Access::ArgKind::array) continue;
    if (Access::device(view(k)) == device.ordinal || view(k).size() == 0) continue;
    if (view(k).on_device()) {
      check_reachable(k);
    } else {
      add(k);
    }
  }
  if (!copies_.empty())
    device.refuse_capture(stream.handle(), invocation.entry.name,
                          "wait for host arrays to be copied");
  for (Copy& copy : copies_) make_room(copy);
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

View ResidentArguments::source_of(const Copy& copy) const {
  if (copy.packed) return view(copy.arguments[0]);
  // upload() makes each true bool 1, which only a `__global__` kernel needs.
  const auto is_bools = [&](std::size_t k) { return view(k).dtype() == DType::bool_; };
  return !invocation_.entry.symbol.empty() && std::ranges::all_of(copy.arguments, is_bools)
             ? bytes_of(copy.range, DType::bool_)
             : bytes_of(copy.range);
}

bool ResidentArguments::is_read(const Copy& copy) const {
  return copy.arguments.size() > 1 || view(copy.arguments[0]).data() != output_;
}

void ResidentArguments::make_room(Copy& copy) {
  const View& first = view(copy.arguments[0]);
  copy.packed = copy.arguments.size() == 1 && copy.range.size() > byte_size(first);
  // Arrays that share a copy keep their alignment by keeping their low address bits.
  const std::size_t lead = copy.arguments.size() > 1 ? copy.range.begin % 256 : 0;
  copy.memory = device_.memory().allocate_scratch(lead + byte_size(source_of(copy)));
  copy.start = static_cast<std::byte*>(copy.memory.get()) + lead;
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

void ResidentArguments::copy_in() {
  if (!wait_on_host()) return;
  crossed_ = true;
  device_.synchronize(stream_.handle());  // Earlier work may still be filling these arrays.
  const Stopwatch stopwatch;
  for (const Copy& copy : copies_) {
    if (copy.is_staged || !is_read(copy)) continue;
    const View source = source_of(copy);
    upload(device_, source, copy.start, stream_.handle());
    bytes_moved_ += static_cast<std::int64_t>(byte_size(source));
  }
  device_.synchronize(stream_.handle());
  milliseconds_ += stopwatch.milliseconds();
}

// Whatever of the array lies outside the rows stays on the host, since nothing touches it.
std::optional<StagedArray> ResidentArguments::as_staged(const Copy& copy, const Rows& rows) const {
  const View host = source_of(copy);
  const auto bytes = static_cast<std::int64_t>(byte_size(host));
  const std::int64_t size = host.type().size;
  const auto offset_of = [&](const Rows::Array& array) {
    return reinterpret_cast<std::intptr_t>(array.data) -
           reinterpret_cast<std::intptr_t>(copy.start);
  };
  const auto is_within = [&](const Rows::Array& array) {
    return offset_of(array) >= 0 && offset_of(array) < bytes;
  };
  if (copy.arguments.size() != 1 || std::ranges::count_if(rows.arrays, is_within) != 1)
    return std::nullopt;
  const Rows::Array& array = *std::ranges::find_if(rows.arrays, is_within);
  // A loop that runs far beyond the array says little about it, and its offsets might overflow.
  const std::int64_t most = array.pitch > 0 ? 2 * (bytes / array.pitch) : 0;
  if (rows.count > most || rows.first < -most || rows.first > most || array.pitch % size != 0 ||
      offset_of(array) % size != 0)
    return std::nullopt;
  return StagedArray{.host = host,
                     .packed = copy.start,
                     .first = (offset_of(array) + (rows.first * array.pitch)) / size,
                     .row_size = array.pitch / size,
                     .goes_in = is_read(copy),
                     .comes_out = !invocation_.entry.signature[copy.arguments[0]].read_only};
}

bool ResidentArguments::stage(const Rows& rows, std::int64_t fewest_at_once,
                              const StagedTransfer::Work& work, const std::stop_token& stop) {
  std::vector<StagedArray> staged;
  std::vector<Copy*> carried;
  for (Copy& copy : copies_) {
    if (auto item = as_staged(copy, rows)) {
      staged.push_back(*item);
      carried.push_back(&copy);
    }
  }
  StagedTransfer transfer(device_, std::move(staged), rows.count, rows.grain);
  if (transfer.rows_at_once() < fewest_at_once) return false;
  for (Copy* copy : carried) copy->is_staged = true;
  copy_in();
  const Stopwatch stopwatch;
  bytes_moved_ += transfer.run(work, stop);
  milliseconds_ += stopwatch.milliseconds();
  return true;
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
  if (!crossed_) return;  // Nothing has touched the host arrays.
  const Stopwatch stopwatch;
  for (const Copy& copy : copies_) {
    for (const std::size_t k : copy.arguments) {
      if (!copy.is_staged && !invocation_.entry.signature[k].read_only) copy_out(copy, k);
    }
  }
  device_.synchronize(stream_.handle());
  Access::add_traffic(invocation_.result, bytes_moved_, milliseconds_ + stopwatch.milliseconds());
}

}  // namespace jitrun::cuda
