// What everything registered with one Runtime shares.
#pragma once

#include "runtime/access.h"
#include "runtime/cache/store.h"
#include "runtime/contract/files.h"
#include "runtime/dispatch/host_functions.h"
#include "runtime/support/log.h"

namespace jitrun {

class Runtime::Impl {
 public:
  explicit Impl(const RuntimeOptions& options) : log(options.log), store(options, log) {}

  void add_header(std::string name, std::string text) {
    const std::scoped_lock lock(mutex_);
    headers_[std::move(name)] = std::move(text);
  }
  Files::Texts headers() const {
    const std::scoped_lock lock(mutex_);
    return headers_;
  }

  const Log log;
  Store store;
  HostFunctions host_functions;

 private:
  mutable std::mutex mutex_;
  Files::Texts headers_;
};

}  // namespace jitrun
