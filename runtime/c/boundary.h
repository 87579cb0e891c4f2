// The edge of the C interface, where pointers are checked and exceptions become statuses.
#pragma once

#include <jitrun/jitrun.h>
#include <jitrun/error.hpp>

#include "runtime/support/text.h"

namespace jitrun::c {

/// A mistake in the use of a C function. The function's name is put before the message.
class UsageError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// Returns `pointer`, which is the parameter called `name`, unless it is null.
template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) raise<UsageError>("'{}' is NULL.", name);
  return pointer;
}

/// Writes an output, unless the caller passed null to do without it.
template <class T>
void set_if_wanted(T* output, std::type_identity_t<T> value) {
  if (output != nullptr) *output = value;
}

/// Keeps the message of the exception that is being handled, and returns its status.
jitrun_status report_exception(const char* caller) noexcept;

template <class Body>
jitrun_status attempt(Body body, const char* caller = __builtin_FUNCTION()) noexcept {
  try {
    body();
    return JITRUN_OK;
  } catch (...) {
    return report_exception(caller);
  }
}

/// Sets `*output` to a new handle for what `make` returns, or after a failure to null.
template <class Handle, class Make>
jitrun_status output_handle(Handle** output, const char* name, Make make,
                            const char* caller = __builtin_FUNCTION()) noexcept {
  return attempt(
      [&] {
        *required(output, name) = nullptr;
        *output = new Handle(make());  // NOLINT(bugprone-unhandled-exception-at-new): it is handled
      },
      caller);
}

/// The same, where a null `output` means that no handle is wanted.
template <class Handle, class Make>
jitrun_status optional_handle(Handle** output, Make make,
                              const char* caller = __builtin_FUNCTION()) noexcept {
  return output != nullptr ? output_handle(output, "", make, caller) : attempt(make, caller);
}

/// A copy for jitrun_string_free().
char* new_string(const std::string& text);

/// As output_handle(), for a string.
template <class Make>
jitrun_status output_string(char** output, const char* name, Make make,
                            const char* caller = __builtin_FUNCTION()) noexcept {
  return attempt(
      [&] {
        *required(output, name) = nullptr;
        *output = new_string(make());
      },
      caller);
}

/// The items, each followed by a newline.
std::string as_lines(const std::vector<std::string>& items);

}  // namespace jitrun::c
