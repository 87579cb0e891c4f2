// The way to all that the compiler makes: a bundle, then the cache, then the compiler itself.
#pragma once

#include "runtime/dispatch/probe.h"
#include "runtime/dispatch/runtime_impl.h"

namespace jitrun {

/// T is ModuleInfo, Manifest or Artifact.
template <class T>
struct Obtained {
  T value;
  Cache from = Cache::off;
};

/// Counts this thread's look-ups that succeeded, from which a recorder tells the calls that matter.
inline constinit thread_local long lookups_so_far = 0;

/// Looks in the bundles, and then calls `here`, which returns an Obtained<T>.
template <class T, class Here>
Obtained<T> obtain(const Access::RuntimeImpl& runtime, const bundle::Want& want, Here here) {
  const auto counted = [](Obtained<T>&& found) {
    ++lookups_so_far;
    return std::move(found);
  };
  if (const auto bytes = runtime.bundles.find(want)) {
    if (auto value = deserialize<T>(*bytes)) return counted({*std::move(value), Cache::bundle});
  }
  if (!runtime.may_compile) {
    Probe::end_if_active();
    throw TargetError(runtime.bundles.explain(want) + " Compiling is turned off.");
  }
  try {
    return counted(here());
  } catch (const TargetError& error) {
    if (runtime.bundles.empty()) throw;
    Probe::end_if_active();
    throw TargetError(runtime.bundles.explain(want) + " " + error.what());
  }
}

/// Looks in the cache under `key`, if there is one, and then calls `make`.
template <class T>
Obtained<T> obtain_here(
    Store& store, const std::optional<CacheKey>& key, const std::function<T()>& make,
    const std::function<bool(const T&)>& is_current = [](const T&) { return true; },
    const std::function<bool(const T&)>& may_be_kept = [](const T&) { return true; }) {
  Obtained<T> found;
  const auto accept = [&](std::string_view bytes) {
    auto stored = deserialize<T>(bytes);
    if (!stored || !is_current(*stored)) return false;
    found.value = *std::move(stored);
    return true;
  };
  if (Probe::is_active()) {
    if (!key || !store.holds(*key, accept)) Probe::end_if_active();
    return {std::move(found.value), Cache::disk};
  }
  if (!key) return {make(), Cache::off};
  found.from = store.obtain(*key, accept, [&] {
    found.value = make();
    return may_be_kept(found.value) ? serialize(found.value) : "";
  });
  return found;
}

/// Hands `value` to the BundleWriter, if the runtime is one's.
template <class T>
void keep_for_bundle(const Access::RuntimeImpl& runtime, const bundle::Want& want,
                     const Machine& machine, const ModuleInfo& module, const T& value) {
  if (runtime.bundling && runtime.bundling->keep)
    runtime.bundling->keep({want, machine.platform, module.dependencies, serialize(value)});
}

}  // namespace jitrun
