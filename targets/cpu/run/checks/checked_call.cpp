#include "targets/cpu/run/checks/checked_call.h"

#include <malloc.h>
#include <algorithm>

#include "runtime/support/text.h"
#include "targets/cpu/run/checks/race_detector.h"
#include "targets/native/run/bad_index.h"

namespace jitrun::cpu {
namespace {

// Plain data in the fastest kind of thread-local, since each access and iteration comes here.
[[gnu::tls_model("initial-exec")]] constinit thread_local RaceDetector* detector = nullptr;

// The iteration that this thread is in, and those of the loops around it.
struct Iterations {
  Iteration innermost;
  std::vector<Iteration> outer;
};
thread_local Iterations iterations;

std::string iteration_position() {
  const Iteration& iteration = iterations.innermost;
  return iteration.rank == 0 ? "" : ", in iteration " + iteration.text();
}

void enter_loop(int in_order) {
  iterations.outer.push_back(iterations.innermost);
  // The loop's body has its locals below the frame of our caller.
  const auto* caller = static_cast<void* const*>(__builtin_frame_address(0)) + 2;
  if (detector != nullptr) detector->enter_loop(in_order != 0, caller);
}

void leave_loop() {
  iterations.innermost = iterations.outer.back();
  iterations.outer.pop_back();
  if (detector != nullptr) detector->leave_loop();
}

void iteration(const long* index, int rank) {
  Iteration& noted = iterations.innermost;
  noted.rank = std::min(rank, Iteration::most_loops);
  for (int axis = 0; axis < noted.rank; ++axis) noted.index[axis] = index[axis];
  if (detector != nullptr) detector->begin_iteration({index, index + noted.rank});
}

abi::Bounds bounds_of(const void* pointer) {
  const CheckedCall* call = CheckedCall::current();
  const auto region =
      call != nullptr ? call->region_of(reinterpret_cast<std::uintptr_t>(pointer)) : std::nullopt;
  return region ? region->bounds : abi::Bounds{0, UINTPTR_MAX};
}

[[noreturn]] void out_of_bounds(long index, std::string_view array, long extent, unsigned line) {
  const std::string message = native::out_of_bounds(index, array, extent);
  if (const CheckedCall* call = CheckedCall::current()) call->fail(line, message);
  native::fail(message.c_str(), "", 0);
}

void bad_subscript(const char* array, long index, long extent, unsigned line) {
  out_of_bounds(index, array, extent, line);
}

void bad_address(const abi::NamedArray* known, std::uintptr_t begin, std::uintptr_t end,
                 std::uintptr_t address, unsigned line) {
  abi::NamedArray array{"", 1};
  if (known != nullptr) {
    array = *known;
  } else if (const CheckedCall* call = CheckedCall::current()) {
    array = call->region_of(begin).value_or(Region{{}, array}).array;
  }
  const long size = array.element_size;
  const auto bytes = static_cast<long>(end - begin);
  const auto offset = static_cast<long>(address - begin);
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
                             .return_early = detect<&RaceDetector::return_early>};

}  // namespace

const abi::CheckedCode* connect_checks(const native::SharedObject& code) {
  code.provide(abi::checks_symbol, &checks);
  return static_cast<const abi::CheckedCode*>(code.find(abi::checked_code_symbol));
}

CheckedCall::CheckedCall(native::CallState& call, const abi::CheckedCode& code, bool racecheck,
                         GridJob* job)
    : Invocation(*call.invocation), code_(code), job_(job) {
  for (std::size_t k = 0; k < args.size(); ++k) {
    const Formal& formal = entry.signature[k];
    if (formal.kind == Parameter::Kind::value) continue;
    const auto data = reinterpret_cast<std::uintptr_t>(slots[k].data);
    ByteRange range = native::array_range(args[k], slots[k]).value_or(ByteRange{});
    if (range.size() == 0) range = {data, data};
    const long size = std::max(1U, formal.element.value_or(ElementType{}).size);
    arguments_.push_back({{range.begin, range.end}, {formal.name.c_str(), size}});
  }
  call.invocation = this;
  if (job == nullptr) call.position = iteration_position;
  iterations = {};
  if (!racecheck) return;
  detector_ = std::make_unique<RaceDetector>(*this, job);
  detector = detector_.get();
  if (job != nullptr) job->watcher = detector;
}

CheckedCall::~CheckedCall() { detector = nullptr; }

const CheckedCall* CheckedCall::current() {
  return static_cast<const CheckedCall*>(native::CallScope::current().invocation);
}

std::optional<Region> CheckedCall::region_of(std::uintptr_t address) const {
  std::optional<Region> found;
  const auto consider = [&](std::uintptr_t begin, std::uintptr_t end, abi::NamedArray array) {
    if (address < begin || address >= end) return;
    const abi::Bounds so_far = found ? found->bounds : abi::Bounds{begin, end};
    found = {{std::min(begin, so_far.begin), std::max(end, so_far.end)},
             found && address != begin ? found->array : array};
  };
  for (const Region& argument : arguments_)
    consider(argument.bounds.begin, argument.bounds.end, argument.array);
  if (found) return found;

  for (const abi::GlobalArray& global : std::span(code_.globals, code_.global_count)) {
    const auto begin = reinterpret_cast<std::uintptr_t>(global.begin);
    consider(begin, begin + global.bytes, global.array);
  }
  if (job_ != nullptr) {
    const abi::Block& block = BlockRunner::current().block();
    for (const auto& variable : std::span(job_->kernel.shared, job_->kernel.shared_count)) {
      const auto begin = reinterpret_cast<std::uintptr_t>(block.shared + variable.offset);
      consider(begin, begin + (variable.size != 0 ? variable.size : block.dynamic_shared_bytes),
               {variable.name, variable.element_size});
    }
  }
  if (found) return found;

  const auto ends_there = [&](const Region& argument) { return argument.bounds.end == address; };
  const auto last = std::ranges::find_if(arguments_, ends_there);
  return last != arguments_.end() ? std::optional(*last) : std::nullopt;
}

void CheckedCall::fail(unsigned line, const std::string& message) const {
  native::fail(message.c_str(), code_.lines[line].file, code_.lines[line].line);
}

}  // namespace jitrun::cpu
