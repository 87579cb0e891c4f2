// A `__global__` kernel, launched over a grid.
#include <algorithm>

#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/dispatch_table.h"
#include "runtime/dispatch/frame.h"
#include "runtime/dispatch/kernel_library.h"
#include "runtime/dispatch/kernel_signature.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

class KernelFunction final : public Access::FunctionImpl {
 public:
  KernelFunction(Registration registration, std::shared_ptr<KernelLibrary> library)
      : Impl(std::move(registration)),
        library_(std::move(library)),
        written_(self.entry),
        recipe_{.specialized = specialized_in(written_.parameters())},
        specializations_(!self.settings.specialize.empty()) {}

  Result call(std::span<const Arg>, const CallOptions&) override {
    raise<ArgumentError>("{} is a __global__ kernel, so it needs a grid. Use launch().",
                         self.entry.name);
  }

  Result launch(const LaunchConfig& config, std::span<const Arg> args) override {
    const CallKey key(args, recipe_);
    Cache from = Cache::memory;
    auto found = specializations_.find(key);
    if (found.code == nullptr) [[unlikely]] {
      found = load(key, args, from);
    }
    const Loaded& code = *found.code;
    const KernelLibrary::Unit& unit = *code.unit;
    Frame frame(code.entry(), args, self.settings.target);
    Result result = Access::result(self.settings.target, code.device, from, {});
    std::unique_lock<std::mutex> variables;
    if (!unit.artifact.variables.empty()) {
      variables = library_->bring_variables_to(code.unit, config.stream);
    }
    unit.code->launch(code.kernel, {code.entry(), args, frame.slots(), result}, config);
    return result;
  }

  std::pair<EntryPoint, Cache> compile(std::span<const Arg> args) override {
    if (only_builds()) {
      const Loaded code = build(args);
      return {code.entry(), Probe::is_active() ? Cache::memory : report_once()};
    }
    Cache from = Cache::memory;
    const auto found = load(CallKey(args, recipe_), args, from);
    return {found.code->entry(), from};
  }

  std::string inspect(Listing listing, std::span<const Arg> args) override {
    return KernelLibrary::inspect(self, instantiation(args), constants(written_.parameters(), args),
                                  listing);
  }

  std::vector<Signature> signatures() override {
    if (!written_.is_open() && self.settings.specialize.empty())
      return {find(self.entry.name, {}).entry().signature};
    if (!self.source->info().errors.empty()) KernelLibrary::check(self);
    return {written_.parameters()};
  }

 private:
  struct Loaded {
    KernelLibrary::UnitRef unit;
    int kernel = 0;
    const char* device = "";

    const EntryPoint& entry() const { return unit->artifact.entries[kernel]; }
  };

  std::string instantiation(std::span<const Arg> args) const {
    if (!written_.is_open()) return self.entry.name;
    return written_.instantiation(bind_arguments(self.entry.name, written_.parameters(), args));
  }

  Loaded find(const std::string& name, const std::vector<FixedValue>& values) {
    auto [unit, from] = library_->compile(self, name, values);
    if (from != Cache::memory && !Probe::is_active()) unreported_ = from;
    show_warnings(unit->artifact);
    const auto& entries = unit->artifact.entries;
    const auto kernel = std::ranges::find(entries, name, &EntryPoint::name) - entries.begin();
    return {std::move(unit), static_cast<int>(kernel)};
  }

  Cache report_once() { return unreported_.exchange(Cache::memory); }

  Loaded build(std::span<const Arg> args) {
    Loaded code = find(instantiation(args), constants(written_.parameters(), args));
    bind_arguments(self.entry.name, code.entry().signature, args);
    return code;
  }

  DispatchTable<Loaded>::Found load(const CallKey& key, std::span<const Arg> args, Cache& from) {
    const Turn turn(turns_, key.text());
    if (auto found = specializations_.find(key); found.code != nullptr) return found;
    const char* device = runner().device_name(self.settings);
    Loaded code = build(args);
    from = report_once();
    code.device = device;
    library_->load(*code.unit, self);
    return specializations_.insert(key, std::make_shared<Loaded>(std::move(code)));
  }

  std::shared_ptr<KernelLibrary> library_;
  const KernelSignature written_;
  const KeyRecipe recipe_;
  Turns turns_;
  // signatures() may be what compiles; the first call still reports where the code came from.
  std::atomic<Cache> unreported_ = Cache::memory;
  DispatchTable<Loaded> specializations_;
};

}  // namespace

std::shared_ptr<Access::FunctionImpl> make_kernel_function(Registration registration,
                                                           std::shared_ptr<KernelLibrary> library) {
  return std::make_shared<KernelFunction>(std::move(registration), std::move(library));
}

}  // namespace jitrun
