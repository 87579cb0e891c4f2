// One registered source: its entries, with the caller's options and their decorators resolved.
#pragma once

#include "runtime/dispatch/kernel_library.h"

namespace jitrun {

class Module::Impl {
 public:
  /// Throws OptionError for any bad option.
  Impl(std::shared_ptr<Access::RuntimeImpl> runtime, std::shared_ptr<const Files> files,
       const Options& options);

  Function function(std::string_view name);
  const std::vector<std::string>& entries() const { return entries_; }
  KernelLibrary& library() const { return *library_; }
  std::vector<DeviceVariable> variables() const;
  /// See KernelLibrary::with_variable.
  void with_variable(std::string_view name, const std::function<void(const View&)>& use) const;

 private:
  Registration register_entry(std::string_view name) const;

  Registration whole_;  // It has no entry.
  std::string chosen_;  // By the entry option.
  std::vector<std::string> entries_;
  std::shared_ptr<KernelLibrary> library_;
  std::mutex mutex_;
  std::map<std::string, Function, std::less<>> functions_;
};

}  // namespace jitrun
