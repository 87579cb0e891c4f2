// From source to artifacts, by way of the cache.
#pragma once

#include "runtime/contract/compiler.h"
#include "runtime/dispatch/runtime_impl.h"
#include "runtime/source/source.h"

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

/// Builds from one source, prepared for some entries. It borrows everything that it is given.
class Builder {
 public:
  /// Throws TargetError if the target has no compiler or no hardware to compile for.
  Builder(Access::RuntimeImpl& runtime, const Source& source, const Settings& settings,
          std::vector<Entry> entries, const std::vector<Constant>& constants = {},
          const Wrapper* wrapper = nullptr);

  /// A look-up has two steps. The source leads to a manifest, which holds while the files that it
  /// lists are unchanged; that and the argument types lead to machine code.
  Manifest manifest() const;
  Built function(const Manifest& manifest, const Specialization& function) const;
  /// NVRTC reads no file of the user's that the scanner did not, so this takes one step.
  Built kernels(const KernelSet& kernels) const;
  std::string inspect(const Specialization& function, Listing listing) const;
  std::string inspect(const KernelSet& kernels, Listing listing) const;

 private:
  CacheKey key(std::string_view kind, std::string_view what) const;
  template <class Compile>
  Built obtain(const CacheKey& key, Compile compile) const;
  template <class Compile>
  auto run_compiler(Compile compile) const;

  Access::RuntimeImpl& runtime_;
  const Source& source_;
  const Settings& settings_;
  std::vector<Entry> entries_;
  std::string callee_;
  Machine machine_;
  PreparedSource prepared_;
};

}  // namespace jitrun
