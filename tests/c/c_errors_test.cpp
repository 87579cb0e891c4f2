// The C interface, given bad input.
#include <thread>

#include "tests/c/c_host.h"
#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

constexpr const char* first_element = "double first(ndarray<double> x) { return x[0]; }";

// Marks a pointer that a function accepts as null.
constexpr std::nullptr_t may_be_null = nullptr;

// An output that holds rubbish, as an uninitialised variable does.
template <class T>
struct Output {
  operator T**() const { return &pointer; }
  mutable T* pointer = reinterpret_cast<T*>(&pointer);
};

template <class T>
constexpr bool is_output = false;
template <class T>
constexpr bool is_output<Output<T>> = true;

template <class T>
T null_if(bool condition, T value) {
  if constexpr (std::is_pointer_v<T>) return condition ? nullptr : value;
  return value;
}

// Calls `function` once for each pointer among `good`, with null in its place.
template <class... P, class... Good>
void check_nulls(const std::string& name, jitrun_status (*function)(P...), const Good&... good) {
  constexpr bool is_required[] = {(std::is_pointer_v<P> && !std::is_null_pointer_v<Good>)...};
  for (std::size_t spoiled = 0; spoiled < sizeof...(P); ++spoiled) {
    if (!is_required[spoiled]) continue;
    INFO(name, ", parameter ", spoiled);
    [&]<std::size_t... k>(std::index_sequence<k...>) {
      CHECK(function(null_if<P>(k == spoiled, good)...) == JITRUN_ARGUMENT_ERROR);
    }(std::index_sequence_for<P...>());
    CHECK_HAS(jitrun_last_error(), name + ": '", "' is NULL.");
  }
  const auto check_cleared = [&]<class T>(const T& argument) {
    if constexpr (is_output<T>) CHECK_MESSAGE(argument.pointer == nullptr, name);
  };
  (check_cleared(good), ...);
}

#define CHECK_NULLS(function, ...) check_nulls(#function, function, __VA_ARGS__)

}  // namespace

TEST_SUITE("c_errors") {
  TEST_CASE("every pointer is checked, and outputs are null after a failure") {
    const CRuntime runtime = c_runtime();
    const CFunction f = c_jit(first_element);
    const Doubles x({1});
    const DLTensor* tensor = &x.tensor;
    const CArgs args = c_args(x);
    const CResult result = c_call(f, args);
    const std::int64_t ones[] = {1, 1, 1};
    CModule module;
    CArray array;
    CStream stream;
    CStop stop;
    CFuture future;
    REQUIRE_OK(jitrun_compile_async(f, args, future.out()));
    REQUIRE_OK(jitrun_load(runtime, first_element, nullptr, module.out()));
    REQUIRE_OK(jitrun_array_create(dl_double, 1, ones, dl_host, array.out()));
    REQUIRE_OK(jitrun_stream_borrow(nullptr, 0, stream.out()));
    REQUIRE_OK(jitrun_stop_create(stop.out()));
    int number = 0;
    std::int64_t whole = 0;
    double real = 0;
    DLDataType type{};
    const char* text = first_element;

    CHECK_NULLS(jitrun_available, "cpu", &number);
    CHECK_NULLS(jitrun_runtime_create, may_be_null, CRuntime().out());
    CHECK_NULLS(jitrun_runtime_add_header, runtime, "a.h", "");
    CHECK_NULLS(jitrun_jit, runtime, text, may_be_null, Output<jitrun_function>());
    CHECK_NULLS(jitrun_vectorize, runtime, text, may_be_null, Output<jitrun_function>());
    CHECK_NULLS(jitrun_guvectorize, runtime, text, "(n)", may_be_null, Output<jitrun_function>());
    CHECK_NULLS(jitrun_reduce, runtime, text, may_be_null, Output<jitrun_function>());
    CHECK_NULLS(jitrun_stencil, runtime, text, may_be_null, Output<jitrun_function>());
    CHECK_NULLS(jitrun_load, runtime, text, may_be_null, Output<jitrun_module>());
    CHECK_NULLS(jitrun_load_file, runtime, "k.cpp", may_be_null, Output<jitrun_module>());
    CHECK_NULLS(jitrun_module_entries, module, Output<char>());
    CHECK_NULLS(jitrun_module_function, module, may_be_null, Output<jitrun_function>());
    CHECK_NULLS(jitrun_module_set, module, "v", tensor);
    CHECK_NULLS(jitrun_module_get, module, "v", tensor);

    CHECK_NULLS(jitrun_args_create, CArgs().out());
    CHECK_NULLS(jitrun_args_clear, args);
    CHECK_NULLS(jitrun_args_add_int64, args, 1);
    CHECK_NULLS(jitrun_args_add_double, args, 1.0);
    CHECK_NULLS(jitrun_args_add_value, args, dl_double, &real);
    CHECK_NULLS(jitrun_args_add_tensor, args, tensor);
    CHECK_NULLS(jitrun_args_add_const_tensor, args, tensor);
    CHECK_NULLS(jitrun_args_add_array, args, array);
    CHECK_NULLS(jitrun_args_add_null, args);
    CHECK_NULLS(jitrun_args_add_record, args, args);
    CHECK_NULLS(jitrun_args_set_out, args, may_be_null);
    CHECK_NULLS(jitrun_args_set_stream, args, may_be_null);
    CHECK_NULLS(jitrun_args_set_stop, args, may_be_null);

    CHECK_NULLS(jitrun_call, f, args, may_be_null);
    CHECK_NULLS(jitrun_launch, f, ones, ones, 0, args, may_be_null);
    CHECK_NULLS(jitrun_launch_n, f, 1, 0, 0, args, may_be_null);
    CHECK_NULLS(jitrun_compile, f, args, may_be_null);
    CHECK_NULLS(jitrun_is_compiled, f, args, &number);
    CHECK_NULLS(jitrun_compile_async, f, args, may_be_null);
    CHECK_NULLS(jitrun_future_is_ready, future, &number);
    CHECK_NULLS(jitrun_future_wait, future, may_be_null);
    CHECK_NULLS(jitrun_inspect, f, "ir", args, Output<char>());
    CHECK_NULLS(jitrun_warnings, f, Output<char>());

    CHECK_NULLS(jitrun_result_type, result, &type);
    CHECK_NULLS(jitrun_result_int64, result, &whole);
    CHECK_NULLS(jitrun_result_double, result, &real);
    CHECK_NULLS(jitrun_result_value, result, dl_double, &real);
    CHECK_NULLS(jitrun_result_array_count, result, &number);
    CHECK_NULLS(jitrun_result_array, result, 0, Output<jitrun_array>());
    CHECK_NULLS(jitrun_result_wait, result);
    CHECK_NULLS(jitrun_result_report, result, may_be_null, may_be_null, may_be_null);
    CHECK_NULLS(jitrun_result_transfer, result, may_be_null, may_be_null);

    CHECK_NULLS(jitrun_array_create, dl_double, 1, ones, dl_host, Output<jitrun_array>());
    CHECK_NULLS(jitrun_array_tensor, array, Output<const DLTensor>());
    CHECK_NULLS(jitrun_array_copy_from, array, tensor, may_be_null);
    CHECK_NULLS(jitrun_array_copy_to, array, tensor, may_be_null);
    CHECK_NULLS(jitrun_stream_create, 0, CStream().out());
    CHECK_NULLS(jitrun_stream_borrow, may_be_null, 0, CStream().out());
    CHECK_NULLS(jitrun_stream_handle, stream, Output<void>());
    CHECK_NULLS(jitrun_stream_wait, stream);
    CHECK_NULLS(jitrun_stop_create, CStop().out());
    CHECK_NULLS(jitrun_stop_request, stop);

    // None of that has changed the list.
    CHECK(double_in(c_call(f, args)) == 1);
  }

  TEST_CASE("optional outputs are null after a failure too") {
    const Output<jitrun_result> result;
    const Output<const char> compiled, device;
    CHECK(jitrun_call(nullptr, nullptr, result) == JITRUN_ARGUMENT_ERROR);
    CHECK(jitrun_compile(nullptr, nullptr, compiled) == JITRUN_ARGUMENT_ERROR);
    CHECK(jitrun_result_report(nullptr, nullptr, device, nullptr) == JITRUN_ARGUMENT_ERROR);
    CHECK(result.pointer == nullptr);
    CHECK(compiled.pointer == nullptr);
    CHECK(device.pointer == nullptr);
  }

  TEST_CASE("each of the library's errors has its status and its message") {
    CFunction f;
    CHECK_STATUS(jitrun_jit(c_runtime(), first_element, "target_backend=cuda", f.out()),
                 JITRUN_OPTION_ERROR, "Did you mean target=\"cuda\"?");
    CHECK_STATUS(jitrun_call(c_jit(first_element), c_args(1), nullptr), JITRUN_ARGUMENT_ERROR,
                 "first", "'x'");
    CHECK_STATUS(jitrun_call(c_jit("int f() {\n  return missing;\n}"), c_args(), nullptr),
                 JITRUN_COMPILE_ERROR, ":2:10", "missing");
    CHECK_STATUS(jitrun_call(c_jit("void f(int n) { assert(n > 5); }"), c_args(1), nullptr),
                 JITRUN_KERNEL_ERROR, "n > 5");
    CStream stream;
    CHECK(jitrun_stream_create(200, stream.out()) == JITRUN_TARGET_ERROR);
    REQUIRE_OK(jitrun_stream_borrow(nullptr, 200, stream.out()));
    CHECK(jitrun_stream_wait(stream) == JITRUN_TARGET_ERROR);
  }

  TEST_CASE("a background compile's failure comes from each wait") {
    CFuture future;
    REQUIRE_OK(jitrun_compile_async(c_jit("int f() { return missing; }"), c_args(), future.out()));
    const Output<const char> cache;
    CHECK_STATUS(jitrun_future_wait(future, cache), JITRUN_COMPILE_ERROR, "missing");
    CHECK(cache.pointer == nullptr);
    CHECK(jitrun_future_wait(future, nullptr) == JITRUN_COMPILE_ERROR);
  }

  TEST_CASE("a message is its thread's own, and outlasts later successes") {
    int answer = 0;
    CHECK(jitrun_available("gpu", &answer) == JITRUN_ARGUMENT_ERROR);
    std::jthread([] {
      CHECK(std::string(jitrun_last_error()).empty());
      CHECK_STATUS(jitrun_args_clear(nullptr), JITRUN_ARGUMENT_ERROR, "'args' is NULL");
    }).join();
    REQUIRE_OK(jitrun_available("cpu", &answer));
    CHECK_HAS(jitrun_last_error(), "'gpu' is not a target", "cpu, parallel, cuda");
  }

  TEST_CASE("options of the wrong form") {
    const std::map<std::string, std::string> causes{
        {"fastmath", "'fastmath' is not NAME=VALUE"},
        {"opt = 2", "'opt' is not NAME=VALUE"},
        {"=2", "'=2' is not NAME=VALUE"},
        {"entry=f<int, 2>", "'2>' is not NAME=VALUE"},
        {"entry=\"first", "'entry' has no closing quote"},
        {"entry=\"first\\\"", "'entry' has no closing quote"},
        {"entry=\"first\"opt=2", "after its closing quote, with 'opt=2'"},
        {"opt=", "Option 'opt' cannot be"},
        {"opt=2,target=cpu", "Option 'opt' cannot be"}};
    for (const auto& [options, cause] : causes) {
      CFunction f;
      CHECK_STATUS(jitrun_jit(c_runtime(), first_element, options.c_str(), f.out()),
                   JITRUN_OPTION_ERROR, cause);
    }
  }

  TEST_CASE("a runtime's options are checked") {
    const std::map<std::string, std::string> causes{
        {"target=cpu", "no option 'target'"},     {"cache_max_bytes=1GB", "a number of bytes"},
        {"compile=never", "true, false"},         {"bundles=", "a list of paths"},
        {"bundles=a,,b", "a list of paths"},      {"cache_max_bytes=-1", "a number of bytes"},
        {"cache_max_bytes=", "a number of bytes"}};
    for (const auto& [options, cause] : causes) {
      CHECK_STATUS(jitrun_runtime_create(options.c_str(), CRuntime().out()), JITRUN_OPTION_ERROR,
                   cause);
    }
  }

  TEST_CASE("a bad tensor is refused, and is not added") {
    const Doubles x(iota(4), {2, 2});
    const CArgs args = c_args();
    const auto check_refused = [&](const std::string& cause, const auto& spoil) {
      DLTensor tensor = x.tensor;
      spoil(tensor);
      CHECK_STATUS(jitrun_args_add_tensor(args, &tensor), JITRUN_ARGUMENT_ERROR, cause);
      CHECK_STATUS(jitrun_args_set_out(args, &tensor), JITRUN_ARGUMENT_ERROR, cause);
    };
    std::int64_t negative[] = {2, -1}, huge[] = {INT64_MAX / 2, 4};
    check_refused("'ndim' is -1", [](DLTensor& t) { t.ndim = -1; });
    check_refused("'ndim' is 17", [](DLTensor& t) { t.ndim = 17; });
    check_refused("'shape' is NULL", [](DLTensor& t) { t.shape = nullptr; });
    check_refused("negative extent", [&](DLTensor& t) { t.shape = negative; });
    check_refused("too large", [&](DLTensor& t) { t.shape = huge; });
    check_refused("too large", [&](DLTensor& t) { t.strides = huge; });
    check_refused("null pointer", [](DLTensor& t) { t.data = nullptr, t.byte_offset = 8; });
    check_refused("device_type 4", [](DLTensor& t) { t.device = {kDLOpenCL, 0}; });
    check_refused("device_type 0", [](DLTensor& t) { t.device = std::bit_cast<DLDevice>(0L); });
    check_refused("device_id cannot be -2", [](DLTensor& t) { t.device = {kDLCUDA, -2}; });
    check_refused("{2, 64, 0}", [](DLTensor& t) { t.dtype.lanes = 0; });
    check_refused("{2, 32, 4}", [](DLTensor& t) { t.dtype = {kDLFloat, 32, 4}; });
    check_refused("{0, 24, 1}", [](DLTensor& t) { t.dtype = {kDLInt, 24, 1}; });
    check_refused("{3, 24, 1}", [](DLTensor& t) { t.dtype = {kDLOpaqueHandle, 24, 1}; });
    check_refused("{3, 8, 0}", [](DLTensor& t) { t.dtype = {kDLOpaqueHandle, 8, 0}; });
    CHECK_STATUS(jitrun_args_add_value(args, {}, &x), JITRUN_ARGUMENT_ERROR, "{0, 0, 0}");
    CHECK(double_in(c_call(c_jit("int f() { return 3; }"), args)) == 3);
  }

  TEST_CASE("a CPU target refuses what it cannot honour") {
    const CFunction f = c_jit(first_element);
    Doubles x({1});
    const CArgs constant = c_args();
    REQUIRE_OK(jitrun_args_add_const_tensor(constant, &x.tensor));
    CHECK_STATUS(jitrun_call(f, constant, nullptr), JITRUN_ARGUMENT_ERROR, "read-only");

    const CArgs queued = c_args(x);
    CStream stream;
    REQUIRE_OK(jitrun_stream_borrow(&x, 0, stream.out()));
    REQUIRE_OK(jitrun_args_set_stream(queued, stream));
    CHECK_STATUS(jitrun_call(f, queued, nullptr), JITRUN_ARGUMENT_ERROR, "stream");
    const CFunction kernel = c_jit("__global__ void k(double*) {}");
    CHECK_STATUS(jitrun_launch_n(kernel, 1, 0, 0, queued, nullptr), JITRUN_ARGUMENT_ERROR,
                 "stream");
    REQUIRE_OK(jitrun_args_set_stream(queued, nullptr));
    REQUIRE_OK(jitrun_call(f, queued, nullptr));

    x.tensor.device = {kDLCUDA, 0};
    CHECK_STATUS(jitrun_call(f, c_args(x), nullptr), JITRUN_ARGUMENT_ERROR, "GPU");
  }

  TEST_CASE("a bad launch") {
    const CFunction kernel = c_jit("__global__ void k() {}");
    const CArgs args = c_args();
    const std::int64_t one[] = {1, 1, 1}, flat[] = {32, 0, 0};
    const jitrun_status bad = JITRUN_ARGUMENT_ERROR;
    CHECK_STATUS(jitrun_launch(kernel, one, flat, 0, args, nullptr), bad, "32 x 0 x 0");
    CHECK_STATUS(jitrun_launch(kernel, one, one, -1, args, nullptr), bad, "-1 bytes");
    CHECK_STATUS(jitrun_launch_n(kernel, -1, 0, 0, args, nullptr), bad, "n cannot be -1");
    CHECK_STATUS(jitrun_launch_n(kernel, 1, -1, 0, args, nullptr), bad, "-1 x 1 x 1");
    CHECK_STATUS(jitrun_call(kernel, args, nullptr), bad, "__global__");
    CHECK_STATUS(jitrun_launch_n(c_jit("void f() {}"), 1, 0, 0, args, nullptr), bad, "__global__");
    const Doubles out({0});
    REQUIRE_OK(jitrun_args_set_out(args, &out.tensor));
    CHECK_STATUS(jitrun_launch_n(kernel, 1, 0, 0, args, nullptr), bad, "has an out");
  }

  TEST_CASE("a result is asked for what it does not have") {
    const jitrun_status bad = JITRUN_ARGUMENT_ERROR;
    std::int64_t whole = 7;
    const CResult half = c_call(c_jit("double f() { return 0.5; }"), c_args());
    CHECK_STATUS(jitrun_result_int64(half, &whole), bad, "float64");
    CHECK_STATUS(jitrun_result_value(half, {kDLOpaqueHandle, 64, 1}, &whole), bad, "struct");
    CHECK_STATUS(jitrun_result_array(half, 0, CArray().out()), bad, "no array 0");
    CHECK_STATUS(jitrun_result_int64(c_call(c_jit("void f() {}"), c_args()), &whole), bad,
                 "returns nothing");

    const CResult array = c_call(c_jit("auto f() { return jitrun::zeros<int>(2); }"), c_args());
    CHECK_STATUS(jitrun_result_int64(array, &whole), bad, "jitrun_result_array");
    CHECK_STATUS(jitrun_result_array(array, -1, CArray().out()), bad, "no array -1");
    CHECK(whole == 7);

    const CFunction wide = c_jit("struct alignas(32) S { int n; };\nS f() { return {}; }");
    DLDataType type{};
    CHECK_STATUS(jitrun_result_type(c_call(wide, c_args()), &type), bad, "aligned to 32");
  }

  TEST_CASE("names that a module or a function does not know") {
    const CRuntime runtime = c_runtime();
    const Doubles x({1, 2});
    CModule module;
    CHECK(jitrun_load_file(runtime, "missing.cpp", nullptr, module.out()) != JITRUN_OK);
    CHECK_HAS(jitrun_last_error(), "missing.cpp");
    CHECK_STATUS(jitrun_guvectorize(runtime, first_element, "(n", nullptr, CFunction().out()),
                 JITRUN_OPTION_ERROR, "(n");

    REQUIRE_OK(jitrun_load(runtime, "__device__ double v; __global__ void k() { v = 1; }", nullptr,
                           module.out()));
    CHECK(jitrun_module_function(module, "other", CFunction().out()) != JITRUN_OK);
    CHECK_HAS(jitrun_last_error(), "other");
    CHECK_STATUS(jitrun_module_set(module, "w", &x.tensor), JITRUN_ARGUMENT_ERROR, "'w'");
    CHECK_STATUS(jitrun_module_get(module, "v", &x.tensor), JITRUN_ARGUMENT_ERROR, "float64[2]");
    CHECK_STATUS(jitrun_inspect(c_jit(first_element), "asm", c_args(x), CString().out()),
                 JITRUN_ARGUMENT_ERROR, "'asm' is not a listing", "assembly");
  }

  TEST_CASE("an array that cannot be made or copied, and a stream on no GPU") {
    const jitrun_status bad = JITRUN_ARGUMENT_ERROR;
    const std::int64_t three = 3, negative = -3, huge = std::int64_t{1} << 58;
    CArray array;
    CHECK_STATUS(jitrun_array_create(dl_double, 1, &negative, dl_host, array.out()), bad,
                 "negative");
    CHECK_STATUS(jitrun_array_create(dl_double, 1, &huge, dl_host, array.out()), bad,
                 "out of memory");
    CHECK_STATUS(jitrun_array_create(dl_double, 1, &three, {kDLCUDAManaged, 0}, array.out()), bad,
                 "managed");
    CHECK(jitrun_array_create(dl_double, 1, &three, {kDLCUDA, 200}, array.out()) ==
          JITRUN_TARGET_ERROR);

    REQUIRE_OK(jitrun_array_create(dl_double, 1, &three, dl_host, array.out()));
    const Doubles two({1, 2});
    CHECK_STATUS(jitrun_array_copy_from(array, &two.tensor, nullptr), bad, "float64[2]");
    CHECK_STATUS(jitrun_array_copy_to(array, &two.tensor, nullptr), bad, "float64[2]");
    CHECK_STATUS(jitrun_stream_create(-1, CStream().out()), bad, "'device' cannot be -1");
    CHECK_STATUS(jitrun_stream_borrow(nullptr, -1, CStream().out()), bad, "'device' cannot be -1");
  }
}

}  // namespace jitrun::test
