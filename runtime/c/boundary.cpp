#include "runtime/c/boundary.h"

#include <pthread.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace jitrun::c {
namespace {

thread_local bool has_failed = false;

// Holds each thread's message. A thread_local string would be destroyed before the host's exit
// handlers run, and those may still call us.
pthread_key_t message_key() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    ::pthread_key_create(&created, std::free);
    return created;
  }();
  return key;
}

// With no memory for the message, it keeps none.
jitrun_status fail(jitrun_status status, const char* message, const char* caller = nullptr) {
  char* text = nullptr;
  if (caller == nullptr) {
    text = ::strdup(message);
  } else if (::asprintf(&text, "%s: %s", caller, message) < 0) {
    text = nullptr;
  }
  std::free(::pthread_getspecific(message_key()));
  ::pthread_setspecific(message_key(), text);
  has_failed = true;
  return status;
}

}  // namespace

jitrun_status report_exception(const char* caller) noexcept {
  try {
    throw;
  } catch (const UsageError& error) {
    return fail(JITRUN_ARGUMENT_ERROR, error.what(), caller);
  } catch (const ArgumentError& error) {
    return fail(JITRUN_ARGUMENT_ERROR, error.what());
  } catch (const OptionError& error) {
    return fail(JITRUN_OPTION_ERROR, error.what());
  } catch (const CompileError& error) {
    return fail(JITRUN_COMPILE_ERROR, error.what());
  } catch (const TargetError& error) {
    return fail(JITRUN_TARGET_ERROR, error.what());
  } catch (const KernelError& error) {
    return fail(JITRUN_KERNEL_ERROR, error.what());
  } catch (const Cancelled& error) {
    return fail(JITRUN_CANCELLED, error.what());
  } catch (const std::exception& error) {
    return fail(JITRUN_SYSTEM_ERROR, error.what(), caller);
  } catch (...) {
    return fail(JITRUN_SYSTEM_ERROR, "an exception of an unknown type was thrown.", caller);
  }
}

char* new_string(const std::string& text) {
  char* copy = ::strdup(text.c_str());
  if (copy == nullptr) throw std::bad_alloc();
  return copy;
}

std::string as_lines(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += item.ends_with('\n') ? item : item + '\n';
  return text;
}

}  // namespace jitrun::c

const char* jitrun_last_error() {
  using namespace jitrun::c;
  if (!has_failed) return "";
  const auto* message = static_cast<const char*>(::pthread_getspecific(message_key()));
  return message != nullptr ? message : "out of memory";
}

void jitrun_string_free(char* string) { std::free(string); }
