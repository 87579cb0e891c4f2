// What the tests of the C interface share: handles that free themselves, and checks of statuses.
#pragma once

#include <jitrun/jitrun.h>

#include "tests/support/support.h"

/// Requires that a C function succeeds.
#define REQUIRE_OK(call) REQUIRE_MESSAGE((call) == JITRUN_OK, std::string(jitrun_last_error()))

/// Checks that it fails with `status`, and a message that holds each of the strings that follow.
#define CHECK_STATUS(call, status, ...)          \
  do {                                           \
    CHECK((call) == (status));                   \
    CHECK_HAS(jitrun_last_error(), __VA_ARGS__); \
  } while (false)

namespace jitrun::test {

template <class T, void (*free)(T*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  ~Owned() { reset(); }

  operator T*() const { return pointer_; }
  void reset() { free(std::exchange(pointer_, nullptr)); }
  /// For a function to put a new handle in.
  T** out() {
    reset();
    return &pointer_;
  }

 private:
  T* pointer_ = nullptr;
};

using CRuntime = Owned<jitrun_runtime, jitrun_runtime_free>;
using CModule = Owned<jitrun_module, jitrun_module_free>;
using CFunction = Owned<jitrun_function, jitrun_function_free>;
using CArgs = Owned<jitrun_args, jitrun_args_free>;
using CResult = Owned<jitrun_result, jitrun_result_free>;
using CFuture = Owned<jitrun_future, jitrun_future_free>;
using CArray = Owned<jitrun_array, jitrun_array_free>;
using CStream = Owned<jitrun_stream, jitrun_stream_free>;
using CStop = Owned<jitrun_stop, jitrun_stop_free>;
using CString = Owned<char, jitrun_string_free>;

inline constexpr DLDataType dl_double{kDLFloat, 64, 1};
inline constexpr DLDevice dl_host{kDLCPU, 0};

/// Doubles on the host, with a DLTensor that describes them. By default they have one dimension.
struct Doubles {
  Doubles(std::vector<double> numbers, std::vector<std::int64_t> extents = {})
      : values(std::move(numbers)),
        shape(extents.empty() ? std::vector{std::ssize(values)} : std::move(extents)),
        tensor{values.data(), dl_host, static_cast<int>(shape.size()), dl_double, shape.data()} {}
  Doubles(const Doubles&) = delete;

  std::vector<double> values;
  std::vector<std::int64_t> shape;
  DLTensor tensor;
};

inline CRuntime c_runtime(const char* options = nullptr) {
  CRuntime runtime;
  REQUIRE_OK(jitrun_runtime_create(options, runtime.out()));
  return runtime;
}

/// It outlives its runtime's handle.
inline CFunction c_jit(const char* source, const std::string& options = "") {
  CFunction function;
  REQUIRE_OK(jitrun_jit(c_runtime(), source, options.c_str(), function.out()));
  return function;
}

/// The option for `target`. Throws Skipped if it cannot run here.
inline std::string target_option(Target target) {
  if (target == Target::cuda) need_gpu();
  return fmt::format("target={}", name(target));
}

inline jitrun_status add_to(jitrun_args* args, int value) {
  return jitrun_args_add_int64(args, value);
}
inline jitrun_status add_to(jitrun_args* args, double value) {
  return jitrun_args_add_double(args, value);
}
inline jitrun_status add_to(jitrun_args* args, const Doubles& array) {
  return jitrun_args_add_tensor(args, &array.tensor);
}
inline jitrun_status add_to(jitrun_args* args, const jitrun_array* array) {
  return jitrun_args_add_array(args, array);
}

template <class... Values>
CArgs c_args(const Values&... values) {
  CArgs args;
  REQUIRE_OK(jitrun_args_create(args.out()));
  for (const jitrun_status status : {JITRUN_OK, add_to(args, values)...}) REQUIRE_OK(status);
  return args;
}

inline CResult c_call(const jitrun_function* function, const jitrun_args* args) {
  CResult result;
  REQUIRE_OK(jitrun_call(function, args, result.out()));
  return result;
}

inline double double_in(const jitrun_result* result) {
  double value = 0;
  REQUIRE_OK(jitrun_result_double(result, &value));
  return value;
}

inline const DLTensor& tensor_of(const jitrun_array* array) {
  const DLTensor* tensor = nullptr;
  REQUIRE_OK(jitrun_array_tensor(array, &tensor));
  return *tensor;
}

/// The elements, from wherever they are.
inline std::vector<double> doubles_in(const jitrun_array* array) {
  std::size_t count = 1;
  const DLTensor& tensor = tensor_of(array);
  for (const std::int64_t extent : std::span(tensor.shape, tensor.ndim)) count *= extent;
  const Doubles copy{std::vector<double>(count)};
  REQUIRE_OK(jitrun_array_copy_to(array, &copy.tensor, nullptr));
  return copy.values;
}

inline CArray array_in(const jitrun_result* result, int index = 0) {
  CArray array;
  REQUIRE_OK(jitrun_result_array(result, index, array.out()));
  return array;
}

}  // namespace jitrun::test
