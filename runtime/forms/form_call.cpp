#include "runtime/forms/form_call.h"

#include <algorithm>

#include "runtime/arrays/copy.h"
#include "runtime/arrays/layout.h"
#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/frame.h"
#include "runtime/forms/broadcast.h"
#include "runtime/support/text.h"

namespace jitrun::forms {
namespace {

// Of several wrappers, the report tells of the one that was hardest to come by.
int effort(Cache cache) {
  constexpr Cache easiest_first[] = {Cache::memory, Cache::bundle, Cache::disk};
  return static_cast<int>(std::ranges::find(easiest_first, cache) - easiest_first);
}

}  // namespace

bool overlaps(const View& a, const View& b) {
  return a.on_device() == b.on_device() &&
         overlap(footprint(a), footprint(b)) != abi::Overlap::none;
}

FormCall::FormCall(const Registration& self, std::span<const Arg> args, const CallOptions& options,
                   SpareArrays& spares, DryRun* dry_run)
    : self_(self), options_(options), spares_(spares), dry_run_(dry_run) {
  if (std::ranges::any_of(args, [](const Arg& arg) { return Access::view(arg).on_device(); })) {
    place_ = Place::device;
  }
  if (options.out && Access::kind(*options.out) != Access::ArgKind::array)
    refuse_output("out", *options.out, "an output is an array.");
}

void FormCall::bound_to(const Signature& parameters, const ParameterInfo& result) {
  if (dry_run_ == nullptr) return;
  dry_run_->entry.signature = parameters;
  dry_run_->result = result;
}

Array FormCall::allocate(ElementType type, const Dims& shape, Place place) {
  const int device = self_.settings.device;
  if (dry_run_ == nullptr && place != Place::device) return Array::empty(type, shape, place);
  if (dry_run_ == nullptr) {
    std::byte none{};
    auto memory = gpu(device).allocate(byte_size(View(&none, type, shape)), options_.stream);
    return Access::array(Access::on_device(View(memory.get(), type, shape), device), place, memory);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing reads it
  const View view(reinterpret_cast<void*>(pretended_), type, shape);
  pretended_ += (byte_size(view) | 0xffff) + 1;
  return Access::array(view, place, nullptr);
}

void FormCall::add_output(std::string_view name, Array array) {
  if (dry_run_ != nullptr)
    dry_run_->entry.result_fields.push_back({std::string(name), array.dtype()});
  outputs_.push_back(std::move(array));
}

View FormCall::new_output(std::string_view name, ElementType type, const Dims& shape) {
  has_new_output_ = true;
  const bool may_be_value = shape.size() == 0 && place_ == Place::device;
  add_output(name, may_be_value ? temporary(type, shape) : allocate(type, shape, place_));
  return outputs_.back().view();
}

void FormCall::refuse_output(std::string_view name, const Arg& output,
                             std::string_view problem) const {
  refuse_argument(self_.entry.name, {.name = std::string(name)}, output, problem);
}

void FormCall::given_output(std::string_view name, const Arg& output) {
  const View& view = Access::view(output);
  if (view.read_only()) refuse_output(name, view, "it is read-only. Pass writable data.");
  if (overlaps_itself(view)) {
    refuse_output(name, view,
                  fmt::format("its strides, [{}], make it overlap itself, which an output cannot.",
                              join(view.strides())));
  }
  if (const char* fault = fault_of(view, {.kind = Parameter::Kind::array, .read_only = true},
                                   self_.settings.target)) {
    refuse_output(name, view, fault);
  }
  add_output(name, Access::array(output));
}

View FormCall::sole_output(ElementType type, const Dims& shape) {
  if (!options_.out) return new_output("out", type, shape);
  const View& given = Access::view(*options_.out);
  const bool holds_a_scalar = shape.size() == 0 && given.size() == 1;
  if (given.type() != type || (given.shape() != shape && !holds_a_scalar)) {
    refuse_output("out", given, fmt::format("the result is {}[{}].", describe(type), join(shape)));
  }
  given_output("out", *options_.out);
  return holds_a_scalar ? rearranged(given, {}, {}) : given;
}

Array FormCall::temporary(ElementType type, const Dims& shape) {
  const bool on_gpu = traits(self_.settings.target).is_device;
  // A graph keeps its temporaries to itself.
  if (on_gpu && dry_run_ == nullptr && temporaries_.empty() && !stream().is_capturing())
    unused_spares_ = spares_.take_all();
  const auto spare = std::ranges::find_if(unused_spares_, [&](const Array& array) {
    return array.view().type() == type && array.shape() == shape;
  });
  if (spare == unused_spares_.end())
    return temporaries_.emplace_back(allocate(type, shape, on_gpu ? Place::device : Place::host));
  temporaries_.push_back(std::move(*spare));
  unused_spares_.erase(spare);
  return temporaries_.back();
}

View FormCall::stand_in(const View& output, bool filled) {
  const Array array =
      allocate(output.type(), output.shape(), output.on_device() ? Place::device : Place::host);
  if (filled) copy(output, array);
  stand_ins_.emplace_back(array, output);
  return array.view();
}

void FormCall::copy(const View& source, const View& destination) const {
  if (dry_run_ != nullptr) return;
  // On cuda, work on the stream may still be filling even a host array.
  const Stream queue = stream();
  copy_elements(source, destination, traits(self_.settings.target).is_device ? &queue : nullptr);
}

void FormCall::run(Access::FunctionImpl& wrapper, std::span<const Arg> args,
                   std::optional<View> overwritten) {
  Cache from = Cache::memory;
  if (dry_run_ == nullptr) {
    const Report report =
        wrapper.call(args, {std::move(overwritten), options_.stream, options_.stop}).report();
    from = report.cache;
    bytes_moved_ += report.bytes_moved;
    transfer_ms_ += report.transfer_ms;
  } else if (!dry_run_->listing) {
    from = wrapper.compile(args).second;
  } else if (!dry_run_->text) {
    dry_run_->text = wrapper.inspect(*dry_run_->listing, args);
  }
  if (effort(from) > effort(cache_)) cache_ = from;
}

void FormCall::take_value(const View& value) {
  copy(outputs_[0], value);
  if (!traits(self_.settings.target).is_device) return;
  // That copy has waited for the stream, so the GPU's memory is free for the next call.
  outputs_[0] = allocate(value.type(), {}, Place::host);
  outputs_[0].copy_from(value);
  spares_.keep(std::move(temporaries_));
}

Result FormCall::finish(const char* device) && {
  for (const auto& [array, output] : stand_ins_) copy(array, output);
  const Target target = self_.settings.target;
  const bool is_scalar = has_value();
  const ElementType type = is_scalar ? outputs_[0].view().type() : ElementType{};
  Result result = Access::result(target, device, cache_, type);
  if (is_scalar) {
    take_value(View(Access::storage(result), type, {}));
  } else if (traits(target).is_device) {
    Access::set_pending(result, stream());
  }
  for (Array& output : outputs_) Access::add_array(result, std::move(output));
  Access::add_traffic(result, bytes_moved_, transfer_ms_);
  return result;
}

}  // namespace jitrun::forms
