#include "runtime/forms/form_function.h"

#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/frame.h"
#include "runtime/forms/wrapper_text.h"
#include "runtime/options/decoration.h"
#include "runtime/options/number.h"
#include "runtime/support/text.h"

namespace jitrun::forms {

Dims broadcast_shape(const EntryPoint& entry, std::span<const Arg> args,
                     std::span<const int> core_ranks) {
  const auto widen = [&](Dims& shape, std::size_t k) {
    return Access::kind(args[k]) != Access::ArgKind::array ||
           broadcast(shape, Access::view(args[k]), core_ranks.empty() ? 0 : core_ranks[k]);
  };
  Dims shape;
  for (std::size_t k = 0; k < args.size(); ++k) {
    if (widen(shape, k)) continue;
    // Each extent so far is some one argument's, so one of those clashes by itself.
    std::size_t other = 0;
    for (Dims pair; widen(pair, other) && widen(pair, k); pair = {}) ++other;
    refuse_argument(entry.name, entry.signature[k], args[k],
                    fmt::format("argument '{}' is {}, and their {} do not broadcast.",
                                entry.signature[other].name, describe(args[other]),
                                core_ranks.empty() ? "shapes" : "outer dimensions"));
  }
  return shape;
}

FormFunction::FormFunction(Registration registration, Casting casting, std::string_view header)
    : Impl(std::move(registration)), casting_(casting), header_(header) {}

Result FormFunction::call(std::span<const Arg> args, const CallOptions& options) {
  const char* device = device_.load(std::memory_order_acquire);
  if (device == nullptr) [[unlikely]] {
    const ForkGuard guard;
    device_ = device = runner().device_name(self.settings);
  }
  FormCall call(self, args, options, spares_);
  apply(args, call);
  return std::move(call).finish(device);
}

Result FormFunction::launch(const LaunchConfig&, std::span<const Arg>) {
  raise<ArgumentError>("{} is a [[{}]] function, so it takes no grid. Call it instead.",
                       self.entry.name, name(self.settings.form.decoration));
}

std::pair<EntryPoint, Cache> FormFunction::compile(std::span<const Arg> args) {
  const CallOptions options;
  DryRun dry_run{.listing = std::nullopt, .entry = {.name = self.entry.name}};
  FormCall call(self, args, options, spares_, &dry_run);
  apply(args, call);
  if (dry_run.result.element && dry_run.result.element->dtype == DType::record) {
    std::ranges::copy(numbers_in(dry_run.result), std::back_inserter(dry_run.entry.result_fields));
  }
  return {std::move(dry_run.entry), call.cache()};
}

Rehearsal FormFunction::rehearse(std::span<const Arg> args, const std::optional<Arg>& out) {
  const CallOptions options{.out = out};
  DryRun dry_run{.listing = std::nullopt, .is_exact = true};
  FormCall call(self, args, options, spares_, &dry_run);
  apply(args, call);
  return {call.cache()};
}

// The compiler lists them for a wrapper that returns one. Its loop is there as cuda demands one.
std::vector<Field> FormFunction::numbers_in(const ParameterInfo& record) {
  std::unique_lock lock(wrappers_mutex_);
  Impl& probe = wrapper_with({fmt::format(
      "{} {}({}) {{ {} {{}} return {}[0]; }}", record.spelling, Wrapper::function,
      array_parameter(output_name, record.spelling, 1, true), loop_header(0, "0"), output_name)});
  lock.unlock();
  const Arg none[] = {View(static_cast<void*>(nullptr), element_of(record), {0})};
  return probe.compile(none).first.result_fields;
}

std::string FormFunction::inspect(Listing listing, std::span<const Arg> args) {
  const CallOptions options;
  DryRun dry_run{listing};
  FormCall call(self, args, options, spares_, &dry_run);
  apply(args, call);
  return dry_run.text.value_or("");
}

std::vector<Signature> FormFunction::signatures() { return overloads().called; }

// An overload that does not suit the form is a helper, unless all are so.
const FormFunction::Overloads& FormFunction::overloads() {
  if (has_overloads_) return overloads_;
  const Turn turn(turns_, "overloads");
  if (has_overloads_) return overloads_;
  Overloads found;
  std::exception_ptr first_refusal;
  const Builder builder(*self.runtime, *self.source, self.settings, {self.entry});
  for (Signature& written : builder.manifest().overloads) {
    try {
      found.called.push_back(as_called(written));
    } catch (const Error&) {
      if (!first_refusal) first_refusal = std::current_exception();
      continue;
    }
    specialized_in(written);
    found.written.push_back(std::move(written));
  }
  if (found.called.empty()) std::rethrow_exception(first_refusal);
  overloads_ = std::move(found);
  has_overloads_ = true;
  return overloads_;
}

const Binding& FormFunction::bind(std::span<const Arg> args, FormCall& call) {
  const CallKey key(args, {.weakness = true});
  const Binding* binding = bindings_.find(key).code;
  if (binding == nullptr) [[unlikely]] {
    const Turn turn(turns_, key.text());
    binding = bindings_.find(key).code;
    if (binding == nullptr) {
      Choice choice = choose_overload(self.entry.name, overloads().called, args, casting_);
      auto made = std::make_shared<Binding>(
          Binding{overloads().written[choice.overload],
                  {.name = self.entry.name, .signature = std::move(choice.parameters)}});
      complete(*made, args);
      binding = bindings_.insert(key, std::move(made)).code;
    }
  }
  // The wrappers check too, but their messages would show the arrays as the loops rearrange them.
  const Frame checked(binding->entry, args, self.settings.target);
  call.bound_to(binding->entry.signature, binding->result);
  return *binding;
}

Wrapper FormFunction::with_headers(Wrapper wrapper) const {
  if (!header_.empty()) wrapper.headers.push_back(header_);
  if (wrapper.text.find("std::complex") != std::string::npos)
    wrapper.headers.emplace_back("complex");
  return wrapper;
}

Access::FunctionImpl& FormFunction::wrapper_with(Wrapper wrapper) {
  std::shared_ptr<Impl>& known = wrappers_[wrapper.text];
  if (!known) known = make_wrapper_function(*this, with_headers(std::move(wrapper)));
  return *known;
}

ParameterInfo FormFunction::result_for(const std::vector<std::string>& types) const {
  // A wrapper with no body, whose manifest holds the answer.
  std::vector<std::string> parameters, names;
  for (const std::string& type : types) {
    names.push_back(fmt::format("jitrun_{}", names.size()));
    parameters.push_back(fmt::format("{} {}", type, names.back()));
  }
  parameters.push_back(
      fmt::format("::jitrun::detail::value_t<decltype({})>* result", call_text(names)));
  Wrapper probe = with_headers(wrapper_function(parameters, ""));
  probe.parameters = join(types);
  const Builder builder(*self.runtime, *self.source, self.settings, {self.entry}, {}, &probe);
  ParameterInfo result = builder.manifest().overloads[0].back();
  if (element_of(result).size == 0) {
    reject(
        fmt::format("a [[{}]] function must return a value", name(self.settings.form.decoration)));
  }
  return result;
}

std::string FormFunction::call_text(const std::vector<std::string>& arguments) const {
  return fmt::format("::{}({})", self.entry.name, join(arguments));
}

std::string FormFunction::constant(std::string_view option, std::string_view numbers,
                                   const ParameterInfo& result) const {
  const ElementType type = element_of(result);
  const std::vector<std::string_view> items = split(numbers, ',');
  const auto single = number_literal(numbers, type);
  if (single) return cast(result.spelling, *single);
  const std::string braced = fmt::format("::jitrun::detail::value_t<{}>{{", result.spelling);
  if (numbers.empty() ||
      (type.dtype == DType::record && number_literal(numbers, DType::bool_) == "0UL"))
    return braced + "}";
  if (items.size() == 1 || family(type.dtype) < Family::complex) {
    raise<OptionError>("Option {}={} does not suit {}, which returns {} for these arguments.",
                       option, numbers, self.entry.name, describe(type));
  }
  std::vector<std::string> members;
  members.reserve(items.size());
  for (const std::string_view item : items) members.push_back(number_literal(item).value_or(""));
  return braced + join(members) + "}";
}

void FormFunction::reject(std::string message) const {
  Diagnostic error = self.entry.info->place;
  error.message = std::move(message);
  throw_compile_error({error}, self.source->files());
}

}  // namespace jitrun::forms
