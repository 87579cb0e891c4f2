#include "runtime/dispatch/kernel_library.h"

#include <algorithm>

#include "runtime/arrays/copy.h"
#include "runtime/dispatch/kernel_signature.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

std::string settings_key(const Settings& s) {
  return fmt::format("{}\n{} {} {} {}", s.code_key, s.device, s.arch, s.cache,
                     s.threads.value_or(0));
}

bool is_plain(const Registration& kernel) {
  return kernel.settings.specialize.empty() && !KernelSignature(kernel.entry).is_open();
}

KernelSet set_of(const Registration& owner, const std::vector<Entry>& entries) {
  KernelSet set{.kernels = {}, .variables = owner.source->info().variables};
  for (const Entry& entry : entries) {
    set.kernels.push_back(
        {entry.name, KernelSignature(entry).parameters(), entry.info->pointer_type});
  }
  return set;
}

Builder builder_for(const Registration& owner, const std::vector<Entry>& entries,
                    const std::vector<FixedValue>& constants) {
  return {*owner.runtime, *owner.source, owner.settings, entries, constants};
}

Entry renamed(Entry entry, const std::string& name) {
  entry.name = name;
  return entry;
}

}  // namespace

// With no name, these are the plain kernels alone, which may be none.
std::vector<Entry> KernelLibrary::companions(const Registration& kernel,
                                             const std::string& name) const {
  std::vector<Entry> group;
  for (const Registration& other : kernels_) {
    if (is_plain(other) && settings_key(other.settings) == settings_key(kernel.settings)) {
      group.push_back(other.entry);
    }
  }
  if (name.empty() || std::ranges::count(group, name, &Entry::name) > 0) return group;
  return {renamed(kernel.entry, name)};
}

std::pair<KernelLibrary::UnitRef, Cache> KernelLibrary::compile(
    const Registration& kernel, const std::string& name, const std::vector<FixedValue>& constants) {
  std::vector<Entry> entries = companions(kernel, name);
  std::string key = settings_key(kernel.settings);
  for (const Entry& entry : entries) key += "\n" + entry.name;
  for (const FixedValue& constant : constants) key += "\n" + constant.literal;

  const auto known = [&] {
    const std::scoped_lock lock(mutex_);
    std::erase_if(units_, [](const auto& item) { return item.second.expired(); });
    return units_[key].lock();
  };
  if (UnitRef unit = known()) return {std::move(unit), Cache::memory};
  const Turn turn(turns_, key);
  if (UnitRef unit = known()) return {std::move(unit), Cache::memory};
  Built built = builder_for(kernel, entries, constants).kernels(set_of(kernel, entries));
  auto unit = std::make_shared<Unit>(Unit{std::move(built.artifact), nullptr});
  if (Probe::is_active()) return {std::move(unit), built.from};
  const std::scoped_lock lock(mutex_);
  units_[key] = unit;
  if (constants.empty()) lasting_.push_back(unit);
  return {std::move(unit), built.from};
}

void KernelLibrary::load(Unit& unit, const Registration& kernel) {
  const Backend& target = kernel.runtime->runner(kernel.settings.target);
  const std::scoped_lock lock(mutex_);
  if (!unit.code) unit.code = target.load_kernels(unit.artifact, kernel.settings);
}

std::string KernelLibrary::inspect(const Registration& kernel, const std::string& name,
                                   const std::vector<FixedValue>& constants, Listing listing) {
  const std::vector<Entry> alone{renamed(kernel.entry, name)};
  return builder_for(kernel, alone, constants).inspect(set_of(kernel, alone), listing);
}

void KernelLibrary::check(const Registration& kernel) {
  builder_for(kernel, {kernel.entry}, {}).kernels({});
}

std::unique_lock<std::mutex> KernelLibrary::bring_variables_to(const UnitRef& unit,
                                                               const Stream& stream) {
  std::unique_lock lock(variables_);
  if (holder_ && holder_ != unit) {
    const auto& before = holder_->artifact.variables;
    for (const DeviceVariable& variable : unit->artifact.variables) {
      const auto old = std::ranges::find(before, variable.name, &DeviceVariable::name);
      if (old == before.end()) continue;
      const View from = holder_->code->variable(*old);
      const View to = unit->code->variable(variable);
      copy_elements(from, to, from.on_device() || to.on_device() ? &stream : nullptr);
    }
  }
  holder_ = unit;
  return lock;
}

KernelLibrary::UnitRef KernelLibrary::any_unit() { return compile(kernels_[0], "", {}).first; }

std::vector<DeviceVariable> KernelLibrary::variables() {
  if (kernels_.empty() || kernels_[0].source->info().variables.empty()) return {};
  return any_unit()->artifact.variables;
}

void KernelLibrary::with_variable(std::string_view name,
                                  const std::function<void(const View&)>& use) {
  const std::vector<DeviceVariable> known = variables();
  if (std::ranges::count(known, name, &DeviceVariable::name) == 0) {
    std::vector<std::string_view> names;
    names.reserve(known.size());
    for (const DeviceVariable& variable : known) names.push_back(variable.name);
    raise<ArgumentError>("There is no __constant__ or __device__ variable '{}'. There are: {}.",
                         name, names.empty() ? "none" : join(names));
  }
  const std::scoped_lock lock(variables_);
  if (!holder_) {
    UnitRef unit = any_unit();
    load(*unit, kernels_[0]);
    holder_ = std::move(unit);
  }
  for (const DeviceVariable& variable : holder_->artifact.variables) {
    if (variable.name == name) use(holder_->code->variable(variable));
  }
}

}  // namespace jitrun
