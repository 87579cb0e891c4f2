#include <algorithm>

#include "runtime/arrays/types.h"
#include "runtime/dispatch/background.h"
#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/recording.h"
#include "runtime/dispatch/records.h"
#include "runtime/support/fork_guard.h"
#include "runtime/support/from_host.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

std::string spell(const EntryPoint& entry) {
  std::string text = entry.name + "\n";
  for (const ParameterInfo& parameter : entry.signature) {
    std::string what = parameter.element ? describe(*parameter.element) : "null";
    if (parameter.kind == Parameter::Kind::pointer) what += ", contiguous array";
    if (parameter.rank) what += fmt::format(", {}-d array", *parameter.rank);
    if (parameter.kind != Parameter::Kind::value && parameter.read_only) what += ", read only";
    text += fmt::format("  {} {}: {}\n", parameter.type, parameter.name, what);
  }
  for (std::size_t k = 0; const Returned::ArrayMember& array : entry.returned.arrays) {
    text += fmt::format("  returns {}: {}, {}-d array\n", entry.result_fields[k++].name,
                        describe(array.element), array.rank);
  }
  if (entry.result.size != 0) return text + fmt::format("  returns {}\n", describe(entry.result));
  if (entry.returned.size != 0) return text;
  // With no value to return, the fields are an array form's outputs.
  for (const Field& output : entry.result_fields) {
    text += fmt::format("  returns {}: {} array\n", output.name, name(output.dtype));
    if (output.dtype == DType::record) break;  // Its own numbers may follow.
  }
  return entry.result_fields.empty() ? text + "  returns nothing\n" : text;
}

// An argument that keeps no array alive.
Arg without_data(const Arg& arg) {
  if (Access::kind(arg) == Access::ArgKind::array) return Access::view(arg);
  if (Access::kind(arg) != Access::ArgKind::record) return arg;
  std::vector<Arg> members;
  std::ranges::transform(Access::members(arg), std::back_inserter(members), without_data);
  return record(std::move(members));
}

std::pair<EntryPoint, Cache> compile_for(Access::FunctionImpl& function,
                                         std::span<const Arg> args) {
  const ForkGuard guard;
  if (has_records(args)) return compile_for(function, function.spread(args));
  return recorded(function.self, {bundle::Step::compile, args},
                  [&] { return function.compile(args); });
}

std::vector<Signature> signatures_of(Access::FunctionImpl& function) {
  const ForkGuard guard;
  return recorded(function.self, {bundle::Step::signatures}, [&] { return function.signatures(); });
}

[[gnu::noinline]] Result call_and_record(Access::FunctionImpl& function, std::span<const Arg> args,
                                         const CallOptions& options) {
  return recorded(function.self,
                  {bundle::Step::compile, args, options.out ? &*options.out : nullptr},
                  [&] { return function.call(args, options); });
}

}  // namespace

Result Function::call(std::span<const Arg> args, const CallOptions& options) const {
  if (has_records(args)) [[unlikely]] {
    return call(impl_->spread(args), options);
  }
  if (impl_->is_recorded) [[unlikely]] {
    return call_and_record(*impl_, args, options);
  }
  return impl_->call(args, options);
}

Result Function::launch(const LaunchConfig& config, std::span<const Arg> args) const {
  if (has_records(args)) return launch(config, impl_->spread(args));
  return recorded(impl_->self, {bundle::Step::compile, args},
                  [&] { return impl_->launch(config, args); });
}

Cache Function::compile(std::span<const Arg> args) const {
  return compile_for(*impl_, args).second;
}

std::future<Cache> Function::compile_async(std::span<const Arg> args,
                                           const std::stop_token& stop) const {
  std::vector<Arg> kept;
  std::ranges::transform(args, std::back_inserter(kept), without_data);
  return in_background(
      entry(), [self = *this, kept = std::move(kept)] { return self.compile(kept); }, stop);
}

bool Function::is_compiled(std::span<const Arg> args) const {
  return Probe::passes([&] { compile_for(*impl_, args); });
}

std::vector<Field> Function::result_fields(std::span<const Arg> args) const {
  return compile_for(*impl_, args).first.result_fields;
}

std::string Function::inspect(Listing listing, std::span<const Arg> args) const {
  listing = from_host(listing);
  if (has_records(args)) return inspect(listing, impl_->spread(args));
  const ForkGuard guard;
  if (listing == Listing::signature) return spell(compile_for(*impl_, args).first);
  if (listing >= Listing::cuda && target() != Target::automatic && !traits(target()).is_device) {
    raise<OptionError>(
        "Only target \"cuda\" has CUDA source, PTX and GPU resources to show, and {} is on \"{}\".",
        entry(), name(target()));
  }
  return impl_->inspect(listing, args);
}

const std::string& Function::entry() const noexcept { return impl_->self.entry.name; }
Target Function::target() const noexcept {
  const Settings& settings = impl_->self.settings;
  return settings.is_automatic ? Target::automatic : settings.target;
}
bool Function::is_global() const noexcept { return impl_->self.entry.info->is_kernel; }
bool Function::is_template() const noexcept {
  const Entry& entry = impl_->self.entry;
  return entry.info->is_template && !entry.name.ends_with('>');
}
std::string Function::device() const {
  const ForkGuard guard;
  return backend(impl_->self.settings.target).device_name(impl_->self.settings);
}
std::vector<std::string> Function::warnings() const {
  const ForkGuard guard;
  return impl_->warnings();
}

std::vector<std::vector<Parameter>> Function::signatures() const {
  std::vector<std::vector<Parameter>> all;
  for (const Signature& overload : signatures_of(*impl_)) {
    all.emplace_back(overload.begin(), overload.end());
  }
  return all;
}

std::vector<Field> Function::parameter_fields(std::size_t overload, std::size_t position) const {
  const std::vector<Signature> all = signatures_of(*impl_);
  if (overload >= all.size() || position >= all[overload].size())
    raise<ArgumentError>("{}: overload {} has no parameter {}.", entry(), overload, position);
  return all[overload][position].fields;
}

std::vector<Arg> Function::Impl::spread(std::span<const Arg> args) {
  return spread_records(self.entry.name, signatures_of(*this), args);
}

void* Function::address(std::span<const Arg> samples, ElementType result) const {
  const ForkGuard guard;
  const std::vector<std::byte> zero(result.size + 1);
  const Arg returned(zero.data(), result);
  return recorded(impl_->self,
                  {bundle::Step::pointer, samples, result.size != 0 ? &returned : nullptr},
                  [&] { return impl_->address(samples, result); });
}

void* Function::Impl::address(std::span<const Arg>, ElementType) {
  raise<ArgumentError>("{}: only a jit function on a CPU target has a pointer.", self.entry.name);
}

std::vector<std::string> Function::Impl::warnings() const {
  const std::scoped_lock lock(mutex_);
  return warnings_;
}

void Function::Impl::show_warnings(const Artifact& artifact) {
  std::vector<std::string> texts;
  for (const Diagnostic& diagnostic : artifact.warnings) {
    if (diagnostic.severity == Severity::note && !texts.empty()) {
      texts.back() += "\n" + render(diagnostic, self.source->files());
    } else {
      texts.push_back(render(diagnostic, self.source->files()));
    }
  }
  for (const std::string& text : texts) {
    std::unique_lock lock(mutex_);
    if (std::ranges::count(warnings_, text) > 0) continue;
    warnings_.push_back(text);
    lock.unlock();
    self.runtime->log.write(LogLevel::warning, "{}", text);
  }
}

bool Function::Impl::only_builds() const {
  if (Probe::is_active() || self.runtime->bundling) return true;
  if (self.settings.arch.empty()) return false;
  try {
    backend(self.settings.target).device_name(self.settings);
    return false;
  } catch (const TargetError&) {
    return true;
  }
}

ArgumentSet Function::Impl::specialized_in(const Signature& signature) const {
  ArgumentSet set;
  for (const std::string& wanted : self.settings.specialize) {
    std::vector<std::string_view> scalars;
    for (std::size_t k = 0; k < std::min(signature.size(), set.size()); ++k) {
      const ParameterInfo& param = signature[k];
      const bool is_real = !param.element || family(param.element->dtype) <= Family::floating;
      if (!is_real ||
          (param.kind != Parameter::Kind::value && param.kind != Parameter::Kind::any)) {
        continue;
      }
      scalars.push_back(param.name);
      if (param.name == wanted) set[k] = true;
    }
    if (std::ranges::count(scalars, wanted) == 0) {
      raise<OptionError>("Option specialize names '{}', but the scalar parameters of {} are: {}.",
                         wanted, self.entry.name, scalars.empty() ? "none" : join(scalars));
    }
  }
  return set;
}

std::vector<FixedValue> Function::Impl::constants(const Signature& signature,
                                                  std::span<const Arg> args) const {
  std::vector<FixedValue> values;
  for (std::size_t k = 0; k < std::min(signature.size(), args.size()); ++k) {
    if (std::ranges::count(self.settings.specialize, signature[k].name) == 0) continue;
    const auto text = Access::kind(args[k]) == Access::ArgKind::value
                          ? literal(Access::value(args[k]), Access::type(args[k]))
                          : std::nullopt;
    if (!text) {
      refuse_argument(self.entry.name, signature[k], args[k], "specialize needs a real number.");
    }
    values.push_back({signature[k].name, *text});
  }
  return values;
}

}  // namespace jitrun
