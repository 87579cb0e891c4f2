// A jit function: an ordinary C++ function, whose parallel loops the target spreads.
#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/dispatch_table.h"
#include "runtime/dispatch/frame.h"
#include "runtime/dispatch/function_impl.h"
#include "runtime/dispatch/turns.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

// Given any limit, NVRTC stops trading registers for occupancy.
Registration suited_to(const Wrapper& wrapper, Registration registration) {
  constexpr int all_registers = 255;
  std::optional<int>& limit = registration.settings.max_registers;
  if (wrapper.wants_registers && !limit) limit = all_registers;
  return registration;
}

// "float64(int32*, float64)".
std::string type_of(const EntryPoint& entry) {
  std::vector<std::string> parts;
  for (const ParameterInfo& parameter : entry.signature) {
    const bool is_plain = parameter.kind != Parameter::Kind::array && parameter.element;
    parts.push_back(!is_plain ? parameter.type
                              : describe(*parameter.element) +
                                    (parameter.kind == Parameter::Kind::pointer ? "*" : ""));
  }
  return fmt::format("{}({})",
                     entry.returned.size != 0 ? "array"
                     : entry.result.size != 0 ? describe(entry.result)
                                              : "void",
                     join(parts));
}

std::string type_of(std::span<const Arg> samples, ElementType result) {
  EntryPoint entry{.result = result};
  for (const Arg& sample : samples) {
    ParameterInfo& parameter = entry.signature.emplace_back();
    const bool is_value = Access::kind(sample) == Access::ArgKind::value;
    parameter.kind = is_value ? Parameter::Kind::value : Parameter::Kind::pointer;
    parameter.element = is_value ? Access::type(sample)
                        : Access::kind(sample) == Access::ArgKind::null
                            ? ElementType()
                            : Access::view(sample).type();
  }
  return type_of(entry);
}

class JitFunction final : public Access::FunctionImpl {
 public:
  explicit JitFunction(Registration registration)
      : Impl(std::move(registration)), specializations_(!self.settings.specialize.empty()) {}
  JitFunction(Impl& owner, Wrapper wrapper) : JitFunction(suited_to(wrapper, owner.self)) {
    owner_ = &owner;
    wrapper_ = std::move(wrapper);
  }

  Result call(std::span<const Arg> args, const CallOptions& options) override {
    const Target target = self.settings.target;
    if (options.stream.handle() != nullptr && !traits(target).is_device) {
      raise<ArgumentError>("{}: a stream orders GPU work, but the target is \"{}\".",
                           self.entry.name, name(target));
    }
    if (options.out && !wrapper_) {
      raise<ArgumentError>(
          "{}: 'out' is for vectorize, guvectorize, reduce and stencil functions. A jit function "
          "writes to its arguments.",
          self.entry.name);
    }
    const CallKey key(args, interface().recipe);
    Cache from = Cache::memory;
    auto found = specializations_.find(key);
    if (found.code == nullptr) [[unlikely]] {
      found = load(key, args, from);
    }
    const Loaded& code = *found.code;
    Frame frame(code.entry, args, target);
    Result result = Access::result(target, code.device, from, code.entry.result);
    code.callable->call({code.entry, args, frame.slots(), result}, options);
    return result;
  }

  Result launch(const LaunchConfig&, std::span<const Arg>) override {
    raise<ArgumentError>("{} is not a __global__ kernel, so it takes no grid. Call it instead.",
                         self.entry.name);
  }

  std::pair<EntryPoint, Cache> compile(std::span<const Arg> args) override {
    const CallKey key(args, interface().recipe);
    if (const auto found = specializations_.find(key); found.code != nullptr)
      return {found.code->entry, Cache::memory};
    if (only_builds()) {
      Built built = build(key, args);
      return {std::move(built.artifact.entries[0]), built.from};
    }
    Cache from = Cache::memory;
    const auto found = load(key, args, from);
    return {found.code->entry, from};
  }

  std::string inspect(Listing listing, std::span<const Arg> args) override {
    const Specialization function = specialize(CallKey(args, interface().recipe), args);
    return builder(constants(function.arguments, args)).inspect(function, listing);
  }

  void* address(std::span<const Arg> samples, ElementType result) override {
    if (traits(self.settings.target).is_device) return Impl::address(samples, result);
    if (!self.settings.specialize.empty())
      raise<OptionError>("{}: a pointer cannot be specialised for its arguments' values.",
                         self.entry.name);
    const CallKey key(samples, interface().recipe);
    const Turn turn(turns_, key.text());
    auto found = pointers_.find(key);
    if (found.code == nullptr) found = pointers_.insert(key, load_pointer(key, samples));
    const EntryPoint& entry = found.code->entry;
    if (type_of(samples, result) != type_of(entry)) {
      raise<ArgumentError>("{}: the pointer's type is {}, but the function's is {}.",
                           self.entry.name, type_of(samples, result), type_of(entry));
    }
    return found.code->pointer;
  }

  std::vector<Signature> signatures() override { return interface().manifest.overloads; }

 private:
  struct Interface {
    Manifest manifest;
    KeyRecipe recipe;
  };
  struct Loaded {
    EntryPoint entry;
    std::unique_ptr<Callable> callable;
    const char* device;
    void* pointer = nullptr;
  };

  Builder builder(const std::vector<FixedValue>& values = {}) const {
    return {*self.runtime, *self.source, self.settings,
            {self.entry},  values,       wrapper_ ? &*wrapper_ : nullptr};
  }

  const Interface& interface() {
    if (!described_.load(std::memory_order_acquire)) [[unlikely]] {
      describe();
    }
    return interface_;
  }

  void describe() {
    const Turn turn(turns_, "interface");
    if (described_) return;
    Interface found{builder().manifest(), {.layouts = true}};
    for (const Signature& overload : found.manifest.overloads) {
      found.recipe.specialized |= specialized_in(overload);
      for (std::size_t k = 0; k < std::min(overload.size(), limits::arguments); ++k) {
        if (!overload[k].read_only) found.recipe.writable[k] = true;
      }
    }
    interface_ = std::move(found);
    described_.store(true, std::memory_order_release);
  }

  Specialization specialize(const CallKey& key, std::span<const Arg> args) const {
    Specialization function{wrapper_ ? Wrapper::function : self.entry.name,
                            bind_best(self.entry.name, interface_.manifest.overloads, args),
                            key.unit_stride(),
                            {}};
    for (std::size_t k = 0; k < args.size(); ++k) function.overlapping.push_back(key.overlaps(k));
    // Bad values are refused before time goes into compiling.
    const Frame trial({self.entry.name, {}, function.arguments, {}, {}}, args,
                      self.settings.target);
    return function;
  }

  Built build(const CallKey& key, std::span<const Arg> args) {
    const Specialization function = specialize(key, args);
    Built built = builder(constants(function.arguments, args)).function(function);
    built.artifact.entries[0].name = self.entry.name;  // Not a wrapper's.
    bind_arguments(self.entry.name, built.artifact.entries[0].signature, args);
    // Under "auto", a function with no parallel loop simply goes to another target.
    const bool is_left = self.settings.is_automatic && built.artifact.entries[0].is_serial &&
                         self.settings.target != Target::cpu;
    if (!is_left) owner_->show_warnings(built.artifact);
    return built;
  }

  DispatchTable<Loaded>::Found load(const CallKey& key, std::span<const Arg> args, Cache& from) {
    const Turn turn(turns_, key.text());
    if (auto found = specializations_.find(key); found.code != nullptr) return found;
    const Backend& target = runner();
    const char* device = target.device_name(self.settings);
    Built built = build(key, args);
    auto callable = target.load_function(built.artifact, self.settings, self.runtime->log);
    from = built.from;
    return specializations_.insert(
        key, std::make_shared<Loaded>(
                 Loaded{std::move(built.artifact.entries[0]), std::move(callable), device}));
  }

  std::shared_ptr<Loaded> load_pointer(const CallKey& key, std::span<const Arg> samples) {
    Specialization function = specialize(key, samples);
    function.has_pointer = true;
    function.overlapping.assign(samples.size(), true);  // No one looks at a call's arguments.
    Artifact artifact = builder().function(function).artifact;
    owner_->show_warnings(artifact);
    auto loaded = std::make_shared<Loaded>(Loaded{artifact.entries[0], nullptr, ""});
    if (only_builds()) return loaded;
    loaded->callable = runner().load_function(artifact, self.settings, self.runtime->log);
    loaded->pointer = loaded->callable->pointer(loaded->entry);
    return loaded;
  }

  Impl* owner_ = this;
  std::optional<Wrapper> wrapper_;
  Turns turns_;
  std::atomic<bool> described_ = false;
  Interface interface_;
  DispatchTable<Loaded> specializations_;
  DispatchTable<Loaded> pointers_{false};
};

}  // namespace

std::shared_ptr<Access::FunctionImpl> make_jit_function(Registration registration) {
  return std::make_shared<JitFunction>(std::move(registration));
}

std::shared_ptr<Access::FunctionImpl> make_wrapper_function(Access::FunctionImpl& owner,
                                                            Wrapper wrapper) {
  return std::make_shared<JitFunction>(owner, std::move(wrapper));
}

}  // namespace jitrun
