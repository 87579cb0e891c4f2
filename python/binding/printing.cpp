#include "python/binding/printing.h"

#include <pthread.h>
#include <atomic>
#include <cstdio>
#include <mutex>

#include "python/binding/format.h"

namespace jitrun::python {
namespace {

// The threads of a `__global__` kernel may run on small stacks of their own, where Python cannot.
bool is_on_threads_own_stack() {
  thread_local const auto stack = [] {
    void* bottom = nullptr;
    std::size_t size = 0;
    if (pthread_attr_t attributes; ::pthread_getattr_np(::pthread_self(), &attributes) == 0) {
      ::pthread_attr_getstack(&attributes, &bottom, &size);
      ::pthread_attr_destroy(&attributes);
    }
    return std::pair(reinterpret_cast<std::uintptr_t>(bottom), size);
  }();
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack.first < stack.second;
}

// Call it without the GIL, which it takes after its own lock.
class Printer {
 public:
  void print(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    waiting_ += text;
    is_unfinished_ = true;
    const bool is_locked_out =
        KeepingGil::is_active() && PyGILState_GetThisThreadState() == nullptr;
    if (is_on_threads_own_stack() && !is_locked_out) write(false);
  }

  /// Returns what `sys.stdout` has raised, if anything.
  std::exception_ptr finish() {
    const std::scoped_lock lock(mutex_);
    if (!waiting_.empty()) write(true);
    is_unfinished_ = false;
    return std::exchange(failure_, nullptr);
  }

  bool is_unfinished() const { return is_unfinished_; }

 private:
  // Until the end, it holds back a character of which only the first bytes have come.
  void write(bool is_end) {
    const std::string bytes = std::exchange(waiting_, {});
    if (failure_) return;
    const WithGil held;
    try {
      Py_ssize_t used = std::ssize(bytes);
      const nb::object text = nb::steal(
          PyUnicode_DecodeUTF8Stateful(bytes.data(), used, "replace", is_end ? nullptr : &used));
      if (!text.is_valid()) throw nb::python_error();
      waiting_ = bytes.substr(used);
      const nb::object file = nb::borrow(PySys_GetObject("stdout"));
      if (file.is_valid() && !file.is_none()) file.attr("write")(text);
      is_unfinished_ = !waiting_.empty();
    } catch (const nb::python_error& error) {
      // Compiled code does not expect printf to throw.
      if (error.matches(PyExc_KeyboardInterrupt)) return PyErr_SetInterrupt();
      failure_ = std::current_exception();
    }
  }

  std::recursive_mutex mutex_;  // `sys.stdout` may call a kernel.
  std::string waiting_;
  std::exception_ptr failure_;
  std::atomic<bool> is_unfinished_ = false;
};

constinit Printer* printer = nullptr;  // Never destroyed, as daemon threads may still print.

int print(std::string_view text) {
  if (Py_IsInitialized() != 0) {
    const WithoutGilIfHeld released;
    printer->print(text);
  } else {
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
  return static_cast<int>(text.size());
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): it is printf
int print_formatted(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string text = format_as_printf(format, arguments);
  va_end(arguments);
  return print(text);
}

int print_line(const char* text) { return print(std::string(text) + '\n'); }

int print_byte(int byte) {
  print(std::string(1, static_cast<char>(byte)));
  return static_cast<unsigned char>(byte);
}

}  // namespace

void prepare_for_printing() {
  const auto start_afresh = [] { printer = new Printer; };
  start_afresh();
  ::pthread_atfork(nullptr, nullptr, start_afresh);  // Another thread may have held the lock.
}

void redirect_printing(const Runtime& runtime) {
  runtime.add_function("printf", print_formatted);
  runtime.add_function("puts", print_line);
  runtime.add_function("putchar", print_byte);
}

bool has_unfinished_printing() { return printer->is_unfinished() && Py_IsInitialized() != 0; }

void finish_printing() {
  if (!has_unfinished_printing()) return;
  if (const auto failure = without_gil([] { return printer->finish(); })) {
    std::rethrow_exception(failure);
  }
}

}  // namespace jitrun::python
