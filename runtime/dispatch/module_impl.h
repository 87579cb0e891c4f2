// One registered source: its entries, with the caller's options and their decorators resolved.
#pragma once

#include "runtime/dispatch/kernel_library.h"

namespace jitrun {

class Module::Impl {
 public:
  /// Throws OptionError for any bad option. `path` is what messages call the source.
  Impl(std::shared_ptr<Access::RuntimeImpl> runtime, const std::filesystem::path& path,
       std::string text, Options options);

  Function function(std::string_view name);
  const std::vector<std::string>& entries() const { return entries_; }
  KernelLibrary& library() const { return *library_; }

 private:
  Registration register_entry(std::string_view name) const;

  std::shared_ptr<Access::RuntimeImpl> runtime_;
  Options options_;
  std::shared_ptr<const Source> source_;
  std::string chosen_;  // By the entry option.
  std::vector<std::string> entries_;
  std::shared_ptr<KernelLibrary> library_;
  std::mutex mutex_;
  std::map<std::string, Function, std::less<>> functions_;
};

}  // namespace jitrun
