// The call that this thread is running, and the services that every target gives it.
//
// A service fails by throwing. Compiled code has unwind tables and no handlers, so the exception
// passes through it, running destructors, to the runtime's frame below.
#pragma once

#include <utility>

#include "runtime/arrays/layout.h"
#include "runtime/contract/backend.h"

namespace jitrun::host {

/// The base class of each target's state for one call.
struct CallState {
  const EntryPoint& entry;
  const Invocation* invocation;  ///< Null while globals are initialised.
  const std::stop_token& stop;
  /// Where the calling thread is in the work, as in ", in iteration 3". Null if that is not kept.
  std::string (*position)() = nullptr;

  /// Throws Cancelled if a stop has been requested.
  void check_stop() const {
    if (stop.stop_requested()) [[unlikely]] {
      cancel();
    }
  }
  [[noreturn]] void cancel() const;
};

class CallScope {
 public:
  explicit CallScope(CallState& call) : outer_(std::exchange(current_, &call)) {}
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() { current_ = outer_; }

  static CallState& current() { return *current_; }

 private:
  // The initial-exec model saves each access a call of __tls_get_addr.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local CallState* current_ =
      nullptr;
  CallState* outer_;
};

/// The bytes of an array argument, wherever the target has put them; nothing for a value.
std::optional<ByteRange> array_range(const Arg& arg, const abi::Slot& slot);

/// "saxpy: k.cpp:3: assertion failed: n > 0".
[[noreturn]] void throw_kernel_error(std::string_view entry, const char* message, const char* file,
                                     int line);

// abi::Services::fail, abi::Services::overlap and abi::Services::reach.
[[noreturn]] void fail(const char* message, const char* file, int line);
abi::Overlap compare(const abi::Footprint* a, const abi::Footprint* b);
abi::Reach reach(const void* pointer);

}  // namespace jitrun::host
