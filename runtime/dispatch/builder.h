// From source to artifacts, by way of the cache.
#pragma once

#include "runtime/dispatch/source.h"

namespace jitrun {

struct Built {
  Artifact artifact;
  Cache from = Cache::off;
};

/// Generated code that follows the source, and is compiled in the entry's place: it calls the
/// entry.
struct Wrapper {
  static constexpr const char* function = "jitrun_wrapper";

  std::string text;
  std::vector<std::string_view> headers{};  ///< Those of ours that it needs.
  std::string parameters{};                 ///< For messages.
  bool wants_registers = false;             ///< More than a GPU's occupancy.
};

/// Builds from one source, prepared for some entries. It borrows all but the two lists.
class Builder {
 public:
  Builder(Access::RuntimeImpl& runtime, const Source& source, const Settings& settings,
          const std::vector<Entry>& entries, const std::vector<FixedValue>& constants = {},
          const Wrapper* wrapper = nullptr);

  // Unless a bundle serves, these throw TargetError if the target has no compiler, or no hardware
  // to compile for.

  /// A look-up has two steps. The source leads to a manifest, which has the signatures; the
  /// argument types that suit one of them lead to machine code.
  Manifest manifest() const;
  Built function(const Specialization& function) const;
  Built kernels(const KernelSet& kernels) const;
  std::string inspect(const Specialization& function, Listing listing) const;
  std::string inspect(const KernelSet& kernels, Listing listing) const;

 private:
  Request request() const;
  const Compiler& listing_compiler() const;
  CacheKey key(std::string_view kind, std::string_view what) const;
  std::optional<Manifest> declared_in(const ModuleInfo& module) const;
  template <class T, class Compile>
  Obtained<T> look_up(CacheKey key, Compile compile) const;
  template <class Compile>
  Built build(CacheKey key, Compile compile) const;
  template <class Work>
  auto reporting_errors(Work work) const;

  Access::RuntimeImpl& runtime_;
  const Source& source_;
  const Settings& settings_;
  const Wrapper* wrapper_;
  Selection selection_;
  std::optional<Diagnostic> anchor_;
};

}  // namespace jitrun
