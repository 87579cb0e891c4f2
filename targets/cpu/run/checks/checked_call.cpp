#include "targets/cpu/run/checks/checked_call.h"

#include <malloc.h>
#include <algorithm>
#include <atomic>
#include <numeric>

#include "runtime/access.h"
#include "runtime/support/text.h"
#include "targets/cpu/run/checks/race_detector.h"
#include "targets/host/bad_index.h"

namespace jitrun::cpu {
namespace {

// Plain data in the fastest kind of thread-local, since each access and iteration comes here.
[[gnu::tls_model("initial-exec")]] constinit thread_local RaceDetector* detector = nullptr;

constexpr abi::Bounds all_memory{0, UINTPTR_MAX};

// The iteration that this thread is in. A loop within it is a part of it.
struct Place {
  std::uint64_t call = 0;  // The call's serial. A failed call leaves a stale Place behind.
  int inner_loops = 0;
  Iteration iteration;
};
constinit thread_local Place last_place;
constinit std::atomic<std::uint64_t> checked_calls = 0;

Place& place() {
  const CheckedCall* call = CheckedCall::current();
  const std::uint64_t serial = call != nullptr ? call->serial() : 0;
  Place& place = last_place;
  if (place.call != serial) place = {.call = serial};
  return place;
}

std::string iteration_position() {
  const Iteration& iteration = place().iteration;
  return iteration.rank == 0 ? "" : ", in iteration " + iteration.text();
}

void enter_loop(int in_order) {
  if (Place& now = place(); now.iteration.rank != 0) {
    ++now.inner_loops;
  } else if (detector != nullptr) {
    // The loop's body has its locals below the frame of our caller.
    const auto* frame = static_cast<const std::byte*>(__builtin_frame_address(0));
    detector->enter_loop(in_order != 0, frame + (2 * sizeof(void*)));
  }
}

void leave_loop() {
  Place& now = place();
  if (now.inner_loops != 0) {
    --now.inner_loops;
    return;
  }
  now.iteration.rank = 0;
  if (detector != nullptr) detector->leave_loop();
}

void iteration(const long* index, int rank) {
  Place& now = place();
  if (now.inner_loops != 0) return;
  Iteration& noted = now.iteration;
  noted.rank = std::min(rank, Iteration::most_loops);
  for (int axis = 0; axis < noted.rank; ++axis) noted.index[axis] = index[axis];
  if (detector != nullptr) detector->begin_iteration({index, index + noted.rank});
}

abi::Bounds bounds_of(const void* pointer) {
  const CheckedCall* call = CheckedCall::current();
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return call != nullptr ? call->reach_of(address) : all_memory;
}

[[noreturn]] void out_of_bounds(long index, std::string_view array, long extent, unsigned line) {
  const std::string message = host::out_of_bounds(index, array, extent);
  if (const CheckedCall* call = CheckedCall::current()) call->fail(line, message);
  host::fail(message.c_str(), "", 0);
}

void bad_subscript(const char* array, long index, long extent, unsigned line) {
  out_of_bounds(index, array, extent, line);
}

void bad_address(const abi::NamedArray* known, std::uintptr_t base, std::uintptr_t end,
                 std::uintptr_t address, unsigned line) {
  Region region{{base, end}, known != nullptr ? *known : abi::NamedArray{"", 1}};
  if (const CheckedCall* call = CheckedCall::current(); call != nullptr && known == nullptr)
    region = call->region_of(base).value_or(region);
  const abi::NamedArray& array = region.array;
  const long size = array.element_size;
  const auto bytes = static_cast<long>(region.bounds.end - region.bounds.begin);
  const auto offset = static_cast<long>(address - region.bounds.begin);
  // The first element that is outside: a wide access may start within.
  const long index = offset < 0 ? ((offset + 1) / size) - 1 : std::max(offset, bytes) / size;
  out_of_bounds(index, *array.name != '\0' ? fmt::format("'{}'", array.name) : "a local array",
                bytes / size, line);
}

// Globals are initialised with no detector.
template <auto Member, class... Arguments>
void detect(Arguments... arguments) {
  if (detector != nullptr) (detector->*Member)(arguments...);
}

constexpr abi::Checks checks{.enter_loop = enter_loop,
                             .leave_loop = leave_loop,
                             .iteration = iteration,
                             .bounds_of = bounds_of,
                             .bad_address = bad_address,
                             .bad_subscript = bad_subscript,
                             .read = detect<&RaceDetector::read>,
                             .write = detect<&RaceDetector::write>,
                             .fence = detect<&RaceDetector::fence>,
                             .free =
                                 [](void* memory) {
                                   detect<&RaceDetector::forget>(
                                       memory, static_cast<long>(::malloc_usable_size(memory)));
                                 },
                             .reach_barrier = detect<&RaceDetector::reach_barrier>,
                             .give_up_barriers = detect<&RaceDetector::give_up_barriers>};

Region region_at(const void* start, std::uintptr_t bytes, abi::NamedArray array) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  return {{begin, begin + bytes}, array};
}

// Of the element that holds `address`, if there is one. The longest steps are taken first.
std::optional<std::vector<long>> index_in(const View& view, std::uintptr_t address) {
  const ByteRange range = byte_range(view);
  if (address < range.begin || address >= range.end) return std::nullopt;
  std::vector<int> axes(view.rank());
  std::iota(axes.begin(), axes.end(), 0);
  const auto step_of = [&](int axis) { return std::abs(view.strides()[axis]); };
  std::ranges::sort(axes, std::greater(), step_of);

  std::vector<long> index(view.rank());
  auto left = static_cast<long>(address - range.begin);
  for (const int axis : axes) {
    const long last = view.shape()[axis] - 1;
    const long steps = step_of(axis) == 0 ? 0 : std::min(left / step_of(axis), last);
    left -= steps * step_of(axis);
    index[axis] = view.strides()[axis] < 0 ? last - steps : steps;
  }
  return std::cmp_less(left, view.type().size) ? std::optional(index) : std::nullopt;
}

}  // namespace

const abi::CheckedCode* connect_checks(const host::SharedObject& code) {
  code.provide(abi::checks_symbol, &checks);
  return static_cast<const abi::CheckedCode*>(code.find(abi::checked_code_symbol));
}

CheckedCall::CheckedCall(host::CallState& call, const abi::CheckedCode& code, bool racecheck,
                         GridJob* job)
    : Invocation(*call.invocation), serial_(++checked_calls), code_(code), job_(job) {
  for (std::size_t k = 0; k < args.size(); ++k) {
    const ParameterInfo& param = entry.signature[k];
    if (param.kind == Parameter::Kind::value) continue;
    const auto data = reinterpret_cast<std::uintptr_t>(slots[k].data);
    ByteRange range = host::array_range(args[k], slots[k]).value_or(ByteRange{});
    if (range.size() == 0) range = {data, data};
    const long size = std::max(1U, param.element.value_or(ElementType{}).size);
    arguments_.push_back({{range.begin, range.end}, {param.name.c_str(), size}});
  }
  call.invocation = this;
  if (job == nullptr) call.position = iteration_position;
  if (!racecheck) return;
  detector_ = std::make_unique<RaceDetector>(*this, job);
  detector = detector_.get();
  if (job != nullptr) job->watcher = detector;
}

CheckedCall::~CheckedCall() { detector = nullptr; }

const CheckedCall* CheckedCall::current() {
  return static_cast<const CheckedCall*>(host::CallScope::current().invocation);
}

std::optional<Region> CheckedCall::region_of(std::uintptr_t address) const {
  const Region* holder = nullptr;
  for (const Region& argument : arguments_) {
    if (argument.holds(address) && (holder == nullptr || argument.bounds.begin == address))
      holder = &argument;
  }
  if (holder != nullptr) return *holder;

  for (const abi::GlobalArray& global : std::span(code_.globals, code_.global_count)) {
    const Region region = region_at(global.begin, global.bytes, global.array);
    if (region.holds(address)) return region;
  }
  if (job_ != nullptr) {
    const abi::Block& block = BlockRunner::current().block();
    for (const auto& variable : std::span(job_->kernel.shared, job_->kernel.shared_count)) {
      const Region region =
          region_at(block.shared + variable.offset,
                    variable.size != 0 ? variable.size : block.dynamic_shared_bytes,
                    {variable.name, variable.element_size});
      if (region.holds(address)) return region;
    }
  }
  const auto ends_there = [&](const Region& argument) { return argument.bounds.end == address; };
  const auto last = std::ranges::find_if(arguments_, ends_there);
  return last != arguments_.end() ? std::optional(*last) : std::nullopt;
}

abi::Bounds CheckedCall::reach_of(std::uintptr_t address) const {
  const std::optional<Region> region = region_of(address);
  if (!region) return all_memory;
  abi::Bounds reach = region->bounds;
  for (const Region& argument : arguments_) {
    if (!argument.holds(address)) continue;
    reach = {std::min(reach.begin, argument.bounds.begin),
             std::max(reach.end, argument.bounds.end)};
  }
  return reach;
}

std::optional<std::string> CheckedCall::name_element(std::uintptr_t address) const {
  for (std::size_t k = 0; k < args.size(); ++k) {
    if (entry.signature[k].kind != Parameter::Kind::array) continue;
    if (const auto index = index_in(Access::view(args[k]), address))
      return fmt::format("element {} of '{}'", indices_text(*index), entry.signature[k].name);
  }
  const std::optional<Region> region = region_of(address);
  if (!region || !region->holds(address)) return std::nullopt;
  const auto [begin, end] = region->bounds;
  const std::uintptr_t size = region->array.element_size;
  if (end - begin == size) return fmt::format("'{}'", region->array.name);
  return fmt::format("element {} of '{}'", (address - begin) / size, region->array.name);
}

void CheckedCall::fail(unsigned line, const std::string& message) const {
  host::fail(message.c_str(), code_.lines[line].file, code_.lines[line].line);
}

}  // namespace jitrun::cpu
