// A `__global__` kernel, launched over a grid.
#include <algorithm>

#include "runtime/dispatch/binding.h"
#include "runtime/dispatch/dispatch_table.h"
#include "runtime/dispatch/frame.h"
#include "runtime/dispatch/kernel_library.h"
#include "runtime/source/kernel_signature.h"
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
        forms_(!self.settings.specialize.empty()) {}

  Result call(std::span<const Arg>, const CallOptions&) override {
    raise<ArgumentError>("{} is a __global__ kernel, so it needs a grid. Use launch().",
                         self.entry.name);
  }

  Result launch(const LaunchConfig& config, std::span<const Arg> args) override {
    const CallKey key(args, recipe_);
    Cache from = Cache::memory;
    auto found = forms_.find(key);
    if (found.form == nullptr) [[unlikely]] {
      found = load(key, args, from);
    }
    const Form& form = *found.form;
    const KernelLibrary::Unit& unit = *form.unit;
    Frame frame(form.entry(), args, self.settings.target);
    Result result = Access::result(self.settings.target, form.device, from, {});
    std::unique_lock<std::mutex> variables;
    if (!unit.artifact.variables.empty()) {
      variables = library_->bring_variables_to(form.unit, config.stream);
    }
    unit.code->launch(form.kernel, {form.entry(), args, frame.slots(), result}, config);
    return result;
  }

  std::pair<EntryPoint, Cache> compile(std::span<const Arg> args) override {
    Cache from = Cache::memory;
    if (is_cross_compiling()) {
      const Form form = build(args, from);
      return {form.entry(), from};
    }
    const auto found = load(CallKey(args, recipe_), args, from);
    return {found.form->entry(), from};
  }

  std::string inspect(Listing listing, std::span<const Arg> args) override {
    // Only the CPU's compiler has more to say: how many threads share a SIMD register.
    if (listing == Listing::loops && self.settings.target == Target::cuda) {
      return fmt::format("{} is a __global__ kernel: each thread runs its loops serially.\n",
                         self.entry.name);
    }
    return KernelLibrary::inspect(self, instantiation(args), constants(written_.parameters(), args),
                                  listing);
  }

  std::vector<Signature> signatures() override {
    if (written_.is_open() || !self.settings.specialize.empty()) return {written_.parameters()};
    return {find(self.entry.name, {}).entry().signature};
  }

 private:
  struct Form {
    KernelLibrary::UnitRef unit;
    int kernel = 0;
    const char* device = "";

    const EntryPoint& entry() const { return unit->artifact.entries[kernel]; }
  };

  std::string instantiation(std::span<const Arg> args) const {
    if (!written_.is_open()) return self.entry.name;
    return written_.instantiation(bind_arguments(self.entry.name, written_.parameters(), args));
  }

  Form find(const std::string& name, const std::vector<Constant>& values) {
    auto [unit, from] = library_->compile(self, name, values);
    if (from != Cache::memory) unreported_ = from;
    show_warnings(unit->artifact);
    const auto& entries = unit->artifact.entries;
    const auto kernel = std::ranges::find(entries, name, &EntryPoint::name) - entries.begin();
    return {std::move(unit), static_cast<int>(kernel)};
  }

  Form build(std::span<const Arg> args, Cache& from) {
    Form form = find(instantiation(args), constants(written_.parameters(), args));
    bind_arguments(self.entry.name, form.entry().signature, args);
    from = unreported_.exchange(Cache::memory);
    return form;
  }

  DispatchTable<Form>::Found load(const CallKey& key, std::span<const Arg> args, Cache& from) {
    const ForkGuard guard;
    const std::scoped_lock lock(building_);
    if (auto found = forms_.find(key); found.form != nullptr) return found;
    const char* device = backend(self.settings.target).device_name(self.settings);
    Form form = build(args, from);
    form.device = device;
    library_->load(*form.unit, self.settings);
    return forms_.insert(key, std::make_shared<Form>(std::move(form)));
  }

  std::shared_ptr<KernelLibrary> library_;
  const KernelSignature written_;
  const KeyRecipe recipe_;
  std::mutex building_;
  // signatures() may be what compiles; the first call still reports where the code came from.
  std::atomic<Cache> unreported_ = Cache::memory;
  DispatchTable<Form> forms_;
};

}  // namespace

std::shared_ptr<Access::FunctionImpl> make_kernel_function(Registration registration,
                                                           std::shared_ptr<KernelLibrary> library) {
  return std::make_shared<KernelFunction>(std::move(registration), std::move(library));
}

}  // namespace jitrun
