// What everything registered with one Runtime shares.
#pragma once

#include "runtime/access.h"
#include "runtime/bundle/bundles.h"
#include "runtime/bundle/record.h"
#include "runtime/cache/store.h"
#include "runtime/contract/backend.h"
#include "runtime/dispatch/host_functions.h"

namespace jitrun {

/// Something that the compiler has made for a bundle, or that the cache had.
struct Made {
  const bundle::Want& want;
  const Platform& platform;
  const std::vector<Dependency>& dependencies;
  std::string bytes;
};

/// What a BundleWriter asks of its runtimes. Either function may be empty.
struct Bundling {
  Platform platform;
  std::function<void(bundle::RecordedSource)> note;
  std::function<void(const Made&)> keep;
};

class Runtime::Impl {
 public:
  explicit Impl(const RuntimeOptions& options);
  /// One that compiles for another machine. It has no bundles, and runs nothing.
  Impl(const RuntimeOptions& options, Bundling bundling);

  void add_header(std::string name, std::string text) {
    const std::scoped_lock lock(mutex_);
    headers_[std::move(name)] = std::move(text);
  }
  Files::Texts headers() const {
    const std::scoped_lock lock(mutex_);
    return headers_;
  }

  /// What to compile for.
  Machine machine(const Settings& settings) const;
  /// The same with no GPU, for reading source.
  Machine host_machine(const Settings& settings) const;
  /// What to load code with. Throws TargetError if this runtime is a BundleWriter's.
  const Backend& runner(Target target) const;

  const Log log;
  Store store;
  HostFunctions host_functions;
  const bundle::Bundles bundles;
  const bool may_compile = true;
  const std::optional<Bundling> bundling;
  /// Takes each call that needs something compiled. It is empty unless calls are being recorded.
  const std::function<void(bundle::RecordedSource)> note;

 private:
  mutable std::mutex mutex_;
  Files::Texts headers_;
};

}  // namespace jitrun
