#include "runtime/choice/auto_function.h"

#include "runtime/choice/chooser.h"
#include "runtime/dispatch/turns.h"
#include "runtime/options/values.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"

namespace jitrun::choice {
namespace {

constexpr Choice for_gpu_arrays{Target::cuda, "its arrays, or its stream, are on the GPU"};

// The first sentence of an error, on one line.
std::string gist(std::string_view message) {
  return std::string(message.substr(0, std::min(message.find('\n'), message.find(". "))));
}

int threads_of(const Registration& self) {
  return backend(Target::parallel).threads(self.settings_on(Target::parallel));
}

class AutoFunction final : public Access::FunctionImpl {
 public:
  AutoFunction(Registration registration, MakeTwin make)
      : Impl(std::move(registration)),
        make_(std::move(make)),
        chooser_({self.entry.info->workload,
                  self.entry.info->is_kernel || self.settings.form.decoration != Decoration::jit,
                  threads_of(self)}) {
    if (!remembers()) return;
    if (const auto text = self.runtime->store.disk().find(key())) chooser_.restore(*text);
  }

  Result call(std::span<const Arg> args, const CallOptions& options) override {
    return run(load_of(args, options), args, options.out,
               [&](Impl& twin) { return twin.call(args, options); });
  }

  Result launch(const LaunchConfig& config, std::span<const Arg> args) override {
    return run(load_of(args, config), args, std::nullopt,
               [&](Impl& twin) { return twin.launch(config, args); });
  }

  std::pair<EntryPoint, Cache> compile(std::span<const Arg> args) override {
    std::pair<EntryPoint, Cache> compiled;
    const Load load = load_of(args, CallOptions());
    prepare(load, choose(load),
            [&](Impl& twin) { return (compiled = twin.compile(args)).first.is_serial; });
    return compiled;
  }

  std::string inspect(Listing listing, std::span<const Arg> args) override {
    if (listing >= Listing::cuda) return on(Target::cuda).inspect(listing, args);
    compile(args);
    return on(choose(load_of(args, CallOptions())).target).inspect(listing, args);
  }

  std::vector<Signature> signatures() override { return on(latest_).signatures(); }
  void* address(std::span<const Arg> samples, ElementType result) override {
    return on(Target::cpu).address(samples, result);
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all;
    for (const Impl* twin : twins_) {
      for (std::string& text : twin != nullptr ? twin->warnings() : std::vector<std::string>()) {
        if (std::ranges::count(all, text) == 0) all.push_back(std::move(text));
      }
    }
    return all;
  }

  Impl& on(Target target) override {
    if (Impl* twin = twins_[target].load(std::memory_order_acquire)) [[likely]] {
      return *twin;
    }
    const Turn turn(turns_, name(target));
    if (!owned_[target]) owned_[target] = make_(target);
    return *(twins_[target] = owned_[target].get());
  }

 private:
  Choice choose(const Load& load) {
    return load.is_on_gpu ? for_gpu_arrays : chooser_.choose(load);
  }

  // A target is given up only before anything has run on it, so no call runs twice.
  template <class Run>
  Result run(const Load& load, std::span<const Arg> args, const std::optional<Arg>& out, Run run) {
    Choice choice = choose(load);
    Cache from = Cache::memory;
    if (choice.is_timed || (traits(choice.target).is_device && !load.is_on_gpu)) [[unlikely]] {
      choice = prepare(load, choice, [&](Impl& twin) {
        const Rehearsal rehearsal = twin.rehearse(args, out);
        from = rehearsal.from;
        return rehearsal.is_serial;
      });
    }
    const auto start = choice.is_timed ? std::optional(Stopwatch()) : std::nullopt;
    Result result = run(on(choice.target));
    if (start && chooser_.learn(load, choice.target, start->nanoseconds())) remember();
    Access::explain(result, choice.reason, from);
    return result;
  }

  // Chooses again until `compile` succeeds. That returns whether the code has no parallel loop.
  template <class Compile>
  Choice prepare(const Load& load, Choice choice, Compile compile) {
    const ForkGuard guard;
    for (;; choice = chooser_.choose(load)) {
      const Target target = choice.target;
      const bool is_optional = traits(target).is_device && !load.is_on_gpu;
      try {
        if (is_optional && !self.runtime->bundling)
          backend(target).device_name(on(target).self.settings);
        const bool is_serial = compile(on(target));
        latest_ = target;
        if (!is_serial || target == Target::cpu ||
            !give_up(target, "it has no parallel loop", true))
          return choice;
        give_up(Target::cuda, "it has no parallel loop", true);
      } catch (const TargetError& error) {
        if (load.is_on_gpu || !give_up(target, gist(error.what()), false)) throw;
      } catch (const CompileError& error) {
        if (!is_optional ||
            !give_up(target, "it does not compile there: " + gist(error.what()), true))
          throw;
      } catch (const OptionError& error) {
        if (!is_optional || !give_up(target, gist(error.what()), true)) throw;
      }
    }
  }

  bool give_up(Target target, std::string why, bool is_lasting) {
    if (!chooser_.rule_out(target, std::move(why), is_lasting)) return false;
    if (is_lasting) remember();
    return true;
  }

  bool remembers() const {
    return self.settings.cache && self.runtime->may_compile && !self.runtime->bundling;
  }
  void remember() const {
    const ForkGuard guard;
    if (remembers()) self.runtime->store.disk().store(key(), chooser_.save());
  }

  // It names no GPU, as asking for one would start the driver. Another's times are soon corrected.
  CacheKey key() const {
    CacheKey key = self.source->key(CacheKey::timings, self.entry.name);
    key.add("runtime", runtime_identity())
        .add("machine", backend(Target::cpu).machine(self.settings).identity)
        .add("threads", std::to_string(threads_of(self)));
    for (const Option& option : *self.options) key.add(option.name, show(option.value));
    for (const Dependency& file : self.source->info().dependencies) key.add("file", file.digest);
    return key;
  }

  const MakeTwin make_;
  Chooser chooser_;
  Turns turns_;
  ByTarget<std::shared_ptr<Impl>> owned_{};
  ByTarget<std::atomic<Impl*>> twins_{};
  std::atomic<Target> latest_ = Target::cpu;
};

}  // namespace

std::shared_ptr<Access::FunctionImpl> make_auto_function(Registration registration, MakeTwin make) {
  return std::make_shared<AutoFunction>(std::move(registration), std::move(make));
}

}  // namespace jitrun::choice
