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
  bool wants_registers = false;             ///< More than a GPU's occupancy.
};

/// Builds from one source, prepared for some entries. It borrows the runtime and the source.
class Builder {
 public:
  /// Throws TargetError if the target has no compiler or no hardware to compile for.
  Builder(Access::RuntimeImpl& runtime, const Source& source, const Settings& settings,
          const std::vector<Entry>& entries, const std::vector<FixedValue>& constants = {},
          const Wrapper* wrapper = nullptr);

  /// A look-up has two steps. The source leads to a manifest, which has the signatures; the
  /// argument types that suit one of them lead to machine code.
  Manifest manifest() const;
  Built function(const Specialization& function) const;
  Built kernels(const KernelSet& kernels) const;
  std::string inspect(const Specialization& function, Listing listing) const;
  std::string inspect(const KernelSet& kernels, Listing listing) const;

 private:
  CacheKey key(std::string_view kind, std::string_view what) const;
  template <class Compile>
  Built obtain(const CacheKey& key, Compile compile) const;
  template <class Compile>
  auto run_compiler(Compile compile) const;
  /// Looks up the addresses of those that the code calls.
  Built with_host_functions(Built built) const;

  Access::RuntimeImpl& runtime_;
  Request request_;
  std::string callee_;
};

}  // namespace jitrun
