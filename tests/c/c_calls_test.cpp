// The C interface, used as it should be.
#include <thread>

#include "tests/c/c_host.h"
#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

using Numbers = std::vector<double>;

constexpr const char* scale_and_sum = R"(
  double scale(ndarray<double> x, double factor) {
    double sum = 0;
    for (auto i : prange(x.size())) sum += x[i] *= factor;
    return sum;
  })";

constexpr const char* two_kernels = R"(
  __constant__ double weights[2];
  __device__ double total;
  __global__ void weigh(double* x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&total, x[i] *= weights[i % 2]);
  }
  __global__ void reverse(double* x) {
    extern __shared__ double staged[];
    const int i = threadIdx.y * blockDim.x + threadIdx.x, n = blockDim.x * blockDim.y;
    staged[i] = x[blockIdx.z * n + i];
    __syncthreads();
    x[blockIdx.z * n + i] = staged[n - 1 - i];
  })";

std::string cache_of(const jitrun_result* result) {
  const char* cache = nullptr;
  REQUIRE_OK(jitrun_result_report(result, nullptr, nullptr, &cache));
  return cache;
}

std::string spelling(DLDataType type) {
  return fmt::format("{} {} {}", type.code, type.bits, type.lanes);
}

std::string type_in(const jitrun_result* result) {
  DLDataType type = dl_double;
  REQUIRE_OK(jitrun_result_type(result, &type));
  return spelling(type);
}

bool has_code_for(const jitrun_function* function, const jitrun_args* args) {
  int answer = -1;
  REQUIRE_OK(jitrun_is_compiled(function, args, &answer));
  return answer == 1;
}

CArray zeros_on(DLDeviceType device, std::int64_t count) {
  CArray array;
  REQUIRE_OK(jitrun_array_create(dl_double, 1, &count, {device, 0}, array.out()));
  return array;
}

}  // namespace

TEST_SUITE("c_calls") {
  TEST_CASE("the version and the targets are the library's") {
    CHECK(jitrun_version() == version());
    for (const Target target : {Target::cpu, Target::parallel, Target::cuda}) {
      int answer = -1;
      REQUIRE_OK(jitrun_available(std::string(name(target)).c_str(), &answer));
      CHECK(answer == static_cast<int>(available(target)));
    }
  }

  TEST_CASE("a call changes its array, returns its value and says where it ran") {
    on_every_target([](Target target) {
      const CFunction scale = c_jit(scale_and_sum, target_option(target));
      const Doubles x({1, 2, 3});
      const CArgs args = c_args(x, 2);
      const CResult result = c_call(scale, args);
      REQUIRE_OK(jitrun_result_wait(result));
      CHECK(double_in(result) == 12);
      CHECK(x.values == Numbers{2, 4, 6});

      const char *where = nullptr, *device = nullptr;
      REQUIRE_OK(jitrun_result_report(result, &where, &device, nullptr));
      CHECK(where == name(target));
      CHECK(device == jit(scale_and_sum, {{"target", target}}).device());
      std::int64_t bytes = -1;
      double milliseconds = -1;
      REQUIRE_OK(jitrun_result_transfer(result, &bytes, &milliseconds));
      const char* reason = nullptr;
      REQUIRE_OK(jitrun_result_reason(result, &reason));
      CHECK(std::string_view(reason).empty());
      REQUIRE_OK(jitrun_release_device_memory());
      CHECK(bytes == (target == Target::cuda ? 48 : 0));
      CHECK((milliseconds > 0) == (target == Target::cuda));

      REQUIRE_OK(jitrun_call(scale, args, nullptr));
      CHECK(x.values == Numbers{4, 8, 12});
    });
  }

  TEST_CASE("a runtime has its own cache folder and headers") {
    const Scratch folder;
    const std::string options =
        fmt::format("cache_dir=\"{}\" cache_max_bytes=10000000", (folder / "a cache").string());
    for (const char* expected : {"miss", "disk"}) {
      const CRuntime runtime = c_runtime(options.c_str());
      REQUIRE_OK(jitrun_runtime_add_header(runtime, "k.h", "constexpr int k = 7;"));
      CFunction f;
      REQUIRE_OK(jitrun_jit(runtime, "#include \"k.h\"\nint f() { return k; }", nullptr, f.out()));
      const CResult result = c_call(f, c_args());
      CHECK(double_in(result) == 7);
      CHECK(cache_of(result) == expected);
      CHECK(cache_of(c_call(f, c_args())) == "memory");
    }
    CHECK(!fs::is_empty(folder / "a cache"));
  }

  TEST_CASE("options have lists, quotes and escapes, and the later of two holds") {
    const char* source = R"(
      template <class T, int n> T f() { return n * A + B + sizeof(TEXT); }
      int other() { return 0; })";
    const std::string options =
        "\topt=1 entry=other entry=\"f<int, 100>\"\n"
        R"(defines="A=2,B=30,TEXT=\"a\\t b\"" )";
    CHECK(double_in(c_call(c_jit(source, options), c_args())) == 235);
  }

  TEST_CASE("a value of each type goes in and comes out") {
    const CFunction same = c_jit("template <class T> T same(T x) { return x; }");
    const DLDataType types[] = {{kDLInt, 8, 1},      {kDLInt, 16, 1},      {kDLInt, 32, 1},
                                {kDLInt, 64, 1},     {kDLUInt, 8, 1},      {kDLUInt, 16, 1},
                                {kDLUInt, 32, 1},    {kDLUInt, 64, 1},     {kDLFloat, 16, 1},
                                {kDLFloat, 32, 1},   {kDLFloat, 64, 1},    {kDLBfloat, 16, 1},
                                {kDLComplex, 64, 1}, {kDLComplex, 128, 1}, {JITRUN_DL_BOOL, 8, 1}};
    const CArgs args = c_args();
    for (const DLDataType type : types) {
      CAPTURE(spelling(type));
      std::vector<std::uint8_t> given(type.bits / 8, 1), returned(given.size());
      REQUIRE_OK(jitrun_args_clear(args));
      REQUIRE_OK(jitrun_args_add_value(args, type, given.data()));
      const CResult result = c_call(same, args);
      CHECK(type_in(result) == spelling(type));
      REQUIRE_OK(jitrun_result_value(result, type, returned.data()));
      CHECK(returned == given);
    }
  }

  TEST_CASE("a number converts, and void has no type") {
    const CResult result = c_call(c_jit("short f(float x) { return 2 * x; }"), c_args(21));
    std::int64_t whole = 0;
    REQUIRE_OK(jitrun_result_int64(result, &whole));
    CHECK(whole == 42);
    CHECK(double_in(result) == 42);
    CHECK(type_in(c_call(c_jit("void f() {}"), c_args())) == "0 0 0");
  }

  TEST_CASE("structs pass as values and as elements") {
    struct Point {
      float x, y, z;
    };
    constexpr DLDataType point_type{kDLOpaqueHandle, 8 * alignof(Point), 3};
    const CFunction f = c_jit(R"(
      struct Point { float x, y, z; };
      Point f(ndarray<const Point> points, Point by) { return {points[1].x + by.x, by.y, by.z}; })");
    Point points[2] = {{1, 2, 3}, {4, 5, 6}}, returned{};
    std::int64_t count = 2;
    const DLTensor tensor{points, dl_host, 1, point_type, &count};
    const CArgs args = c_args();
    REQUIRE_OK(jitrun_args_add_const_tensor(args, &tensor));
    REQUIRE_OK(jitrun_args_add_value(args, point_type, &points[0]));
    const CResult result = c_call(f, args);
    CHECK(type_in(result) == spelling(point_type));
    REQUIRE_OK(jitrun_result_value(result, point_type, &returned));
    CHECK(Numbers{returned.x, returned.y, returned.z} == Numbers{5, 2, 3});
  }

  TEST_CASE("a record carries arrays, and a pointer may be null") {
    const CFunction f = c_jit(R"(
      struct Column { ndarray<const double> values; double scale; };
      double f(Column c, const double* bias) { return c.values[1] * c.scale + (bias ? 100 : 0); })");
    const Doubles values({3, 4});
    const CArgs args = c_args();
    REQUIRE_OK(jitrun_args_add_record(args, c_args(values, 2.5)));
    REQUIRE_OK(jitrun_args_add_null(args));
    CHECK(double_in(c_call(f, args)) == 10);
  }

  TEST_CASE("a tensor's strides and offset are honoured, and copied") {
    const CFunction f = c_jit("double f(ndarray<double, 2> a) { return 10 * a(0, 1) + a(2, 0); }");
    Doubles a(iota(6), {3, 2});
    CHECK(double_in(c_call(f, c_args(a))) == 14);

    std::int64_t strides[] = {-1, 3};
    a.tensor.strides = strides;
    a.tensor.byte_offset = 2 * sizeof(double);
    const CArgs args = c_args(a);
    strides[0] = a.shape[0] = 0;
    CHECK(double_in(c_call(f, args)) == 50);
  }

  TEST_CASE("an empty tensor needs no data, and one of no dimensions no shape") {
    CHECK(double_in(c_call(c_jit(scale_and_sum), c_args(Doubles({}), 2))) == 0);
    CArray number;
    REQUIRE_OK(jitrun_array_create(dl_double, 0, nullptr, dl_host, number.out()));
    double value = 7;
    const DLTensor tensor{&value, dl_host, 0, dl_double};
    REQUIRE_OK(jitrun_array_copy_from(number, &tensor, nullptr));
    CHECK(doubles_in(number) == Numbers{7});
  }

  TEST_CASE("a returned array outlives every other handle") {
    const char* source = R"(
      auto f(int n) {
        auto a = jitrun::zeros<double>(2, n);
        a(1, 0) = 5;
        return a;
      })";
    const CArray array = array_in(c_call(c_jit(source), c_args(3)));
    const DLTensor& tensor = tensor_of(array);
    CHECK(tensor.device.device_type == kDLCPU);
    CHECK(spelling(tensor.dtype) == spelling(dl_double));
    REQUIRE(tensor.ndim == 2);
    CHECK(std::vector{tensor.shape[0], tensor.shape[1], tensor.strides[0], tensor.strides[1]} ==
          std::vector<std::int64_t>{2, 3, 3, 1});
    CHECK(static_cast<double*>(tensor.data)[3] == 5);
  }

  TEST_CASE("each form of array function") {
    on_every_target([](Target target) {
      const std::string text = target_option(target);
      const char* options = text.c_str();
      const CRuntime runtime = c_runtime();
      const Doubles x({1, 2, 4, 8});
      CFunction f;

      const char* add = "double add(double a, double b) { return a + b; }";
      REQUIRE_OK(jitrun_vectorize(runtime, add, options, f.out()));
      CHECK(doubles_in(array_in(c_call(f, c_args(x, 1)))) == Numbers{2, 3, 5, 9});
      REQUIRE_OK(jitrun_reduce(runtime, add, options, f.out()));
      CHECK(double_in(c_call(f, c_args(x))) == 15);

      const char* slope = "double slope(auto a) { return a(1) - a(-1); }";
      REQUIRE_OK(jitrun_stencil(runtime, slope, options, f.out()));
      CHECK(doubles_in(array_in(c_call(f, c_args(x)))) == Numbers{0, 3, 6, 0});

      const char* ends = R"(void ends(ndarray<const double> row, double& first, double& last) {
        first = row[0];
        last = row[row.size() - 1];
      })";
      REQUIRE_OK(jitrun_guvectorize(runtime, ends, "(n)->(),()", options, f.out()));
      const CResult result = c_call(f, c_args(Doubles(iota(6), {2, 3})));
      int count = 0;
      REQUIRE_OK(jitrun_result_array_count(result, &count));
      CHECK(count == 2);
      CHECK(doubles_in(array_in(result, 0)) == Numbers{0, 3});
      CHECK(doubles_in(array_in(result, 1)) == Numbers{2, 5});
    });
  }

  TEST_CASE("an out is written until it is taken away") {
    const CFunction twice = c_jit("[[vectorize]] double twice(double x) { return 2 * x; }");
    const Doubles x({1, 2}), out({0, 0});
    const CArgs args = c_args(x);
    const auto writes_to_out = [&] {
      return tensor_of(array_in(c_call(twice, args))).data == out.values.data();
    };
    REQUIRE_OK(jitrun_args_set_out(args, &out.tensor));
    CHECK(writes_to_out());
    CHECK(out.values == Numbers{2, 4});
    REQUIRE_OK(jitrun_args_set_out(args, nullptr));
    CHECK(!writes_to_out());

    REQUIRE_OK(jitrun_args_set_out(args, &out.tensor));
    REQUIRE_OK(jitrun_args_clear(args));
    REQUIRE_OK(add_to(args, x));
    CHECK(!writes_to_out());
  }

  TEST_CASE("a module's kernels are launched, and share its variables") {
    on_every_target([](Target target) {
      CModule module;
      REQUIRE_OK(
          jitrun_load(c_runtime(), two_kernels, target_option(target).c_str(), module.out()));
      CString entries;
      REQUIRE_OK(jitrun_module_entries(module, entries.out()));
      CHECK(std::string(entries) == "weigh\nreverse\n");

      CFunction weigh, reverse;
      REQUIRE_OK(jitrun_module_function(module, "weigh", weigh.out()));
      REQUIRE_OK(jitrun_module_function(module, "reverse", reverse.out()));
      const Doubles weights({1, 10}), x(iota(8)), total({0});
      REQUIRE_OK(jitrun_module_set(module, "weights", &weights.tensor));
      REQUIRE_OK(jitrun_launch_n(weigh, 8, 0, 0, c_args(x, 8), nullptr));
      REQUIRE_OK(jitrun_launch_n(weigh, 1, 2, 0, c_args(x, 8), nullptr));
      REQUIRE_OK(jitrun_module_get(module, "total", &total.tensor));
      CHECK(total.values == Numbers{272});

      module.reset();
      const std::int64_t grid[] = {1, 1, 2}, block[] = {2, 2, 1};
      CResult result;
      REQUIRE_OK(jitrun_launch(reverse, grid, block, 32, c_args(x), result.out()));
      REQUIRE_OK(jitrun_result_wait(result));
      CHECK(x.values == Numbers{30, 2, 100, 0, 70, 6, 50, 4});
    });
  }

  TEST_CASE("a file is loaded, and its one entry needs no name") {
    const Scratch folder;
    const std::string path = folder.write("k.cpp", "int f() { return N; }");
    CModule module;
    CFunction f;
    REQUIRE_OK(jitrun_load_file(c_runtime(), path.c_str(), "defines=N=9", module.out()));
    REQUIRE_OK(jitrun_module_function(module, nullptr, f.out()));
    CHECK(double_in(c_call(f, c_args())) == 9);
  }

  TEST_CASE("compiling and inspecting run nothing") {
    const CFunction f = c_jit("#warning beware\nvoid f(ndarray<double> x) { x[0] = 1234.5; }");
    const Doubles x({0});
    const CArgs args = c_args(x);
    const char* cache = nullptr;
    REQUIRE_OK(jitrun_compile(f, args, &cache));
    CHECK(std::string(cache) == "miss");
    REQUIRE_OK(jitrun_compile(f, args, nullptr));

    CString text;
    REQUIRE_OK(jitrun_warnings(f, text.out()));
    CHECK_HAS(std::string(text), "beware");
    CHECK(std::string_view(text).ends_with('\n'));
    REQUIRE_OK(jitrun_inspect(f, "ir", args, text.out()));
    CHECK_HAS(std::string(text), "store double 1.234500e+03");
    CHECK(x.values == Numbers{0});
  }

  TEST_CASE("a compile in the background needs none of the handles that started it") {
    const char* source = "template <class T> T last(ndarray<T> x) { return x[x.size() - 1]; }";
    const Doubles x({1, 2});
    CHECK(!has_code_for(c_jit(source), c_args(x)));
    CFuture future;
    REQUIRE_OK(jitrun_compile_async(c_jit(source), c_args(Doubles({0, 0})), future.out()));
    const char* cache = nullptr;
    REQUIRE_OK(jitrun_future_wait(future, &cache));
    CHECK(std::string(cache) == "miss");
    int is_ready = 0;
    REQUIRE_OK(jitrun_future_is_ready(future, &is_ready));
    CHECK(is_ready == 1);

    const CFunction last = c_jit(source);
    CHECK(has_code_for(last, c_args(x)));
    CHECK(cache_of(c_call(last, c_args(x))) == "disk");
  }

  TEST_CASE("a compile goes on with no future") {
    const CFunction f = c_jit("int f() { return 8; }", "cache=false");
    REQUIRE_OK(jitrun_compile_async(f, c_args(), nullptr));
    const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (!has_code_for(f, c_args()) && std::chrono::steady_clock::now() < limit) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    CHECK(has_code_for(f, c_args()));
  }

  TEST_CASE("a stop request ends a compile that has not started") {
    const CFunction f = c_jit("int f() { return 6; }", "cache=false");
    const CArgs args = c_args();
    CStop stop;
    CFuture future;
    REQUIRE_OK(jitrun_stop_create(stop.out()));
    REQUIRE_OK(jitrun_stop_request(stop));
    REQUIRE_OK(jitrun_args_set_stop(args, stop));
    REQUIRE_OK(jitrun_compile_async(f, args, future.out()));
    CHECK(jitrun_future_wait(future, nullptr) == JITRUN_CANCELLED);
    CHECK(!has_code_for(f, args));
  }

  TEST_CASE("a runtime runs from bundles, and may refuse to compile") {
    const Scratch folder;
    for (const int number : {1, 2}) {
      const BundleWriter writer({.cpus = {"x86-64"}});
      writer.runtime().jit(returning(number)).compile({});
      writer.write(folder / fmt::format("{}.jrb", number));
    }
    const std::string options = fmt::format(
        "bundles=\"{0}/1.jrb, {0}/2.jrb\" compile=false cache_dir=\"{0}\"", folder.path().string());
    const CRuntime runtime = c_runtime(options.c_str());
    CFunction f;
    for (const int number : {1, 2}) {
      REQUIRE_OK(jitrun_jit(runtime, returning(number).c_str(), nullptr, f.out()));
      const CResult result = c_call(f, c_args());
      CHECK(double_in(result) == number);
      CHECK(cache_of(result) == "bundle");
    }
    CHECK_STATUS(jitrun_jit(runtime, returning(3).c_str(), nullptr, f.out()), JITRUN_TARGET_ERROR,
                 "bundle");
  }

  TEST_CASE("each listing is the library's") {
    on_cuda([] {
      const Doubles x({1});
      const Function f = jit(scale_and_sum, {{"target", "cuda"}, {"arch", "sm_90"}});
      const CFunction same = c_jit(scale_and_sum, "target=cuda arch=sm_90");
      const std::map<std::string, Listing> listings{{"loops", Listing::loops},
                                                    {"signature", Listing::signature},
                                                    {"cuda", Listing::cuda},
                                                    {"ptx", Listing::ptx},
                                                    {"resources", Listing::resources}};
      for (const auto& [spelled, listing] : listings) {
        CString text;
        REQUIRE_OK(jitrun_inspect(same, spelled.c_str(), c_args(x, 2.0), text.out()));
        CHECK(std::string(text) == f.inspect(listing, {std::vector{1.0}, 2.0}));
      }
    });
    CString text;
    REQUIRE_OK(jitrun_inspect(c_jit("void f() {}"), "assembly", c_args(), text.out()));
    CHECK_HAS(std::string(text), "ret");
  }

  TEST_CASE("a stop request ends calls and launches, until it is taken away") {
    const CFunction scale = c_jit(scale_and_sum, "target=parallel");
    const CFunction kernel = c_jit("__global__ void k(double*, double) {}", "target=parallel");
    const Doubles x(Numbers(100'000, 1));
    const CArgs args = c_args(x, 1);
    CStop stop;
    REQUIRE_OK(jitrun_stop_create(stop.out()));
    REQUIRE_OK(jitrun_args_set_stop(args, stop));
    REQUIRE_OK(jitrun_call(scale, args, nullptr));

    std::jthread([&] { CHECK(jitrun_stop_request(stop) == JITRUN_OK); }).join();
    stop.reset();
    CHECK(jitrun_call(scale, args, nullptr) == JITRUN_CANCELLED);
    CHECK(jitrun_launch_n(kernel, 100'000, 32, 0, args, nullptr) == JITRUN_CANCELLED);
    REQUIRE_OK(jitrun_args_set_stop(args, nullptr));
    CHECK(double_in(c_call(scale, args)) == 100'000);
  }

  TEST_CASE("threads share a function and a list") {
    const CFunction f = c_jit("int f(int n) { return 3 * n; }");
    const CArgs args = c_args(5);
    Numbers answers(4);
    together(4, [&](int k) { answers[k] = double_in(c_call(f, args)); });
    CHECK(answers == Numbers(4, 15));
  }

  TEST_CASE("a list keeps an array of jitrun's alive") {
    CArray array = zeros_on(kDLCPU, 1 << 20);
    CHECK(doubles_in(array) == Numbers(1 << 20));
    const Doubles ones(Numbers(1 << 20, 1));
    REQUIRE_OK(jitrun_array_copy_from(array, &ones.tensor, nullptr));
    const CArgs args = c_args(array, 3);
    array.reset();
    CHECK(double_in(c_call(c_jit(scale_and_sum), args)) == 3 << 20);
  }

  TEST_CASE("a borrowed stream keeps its handle") {
    int stand_in = 0;
    CStream stream;
    void* handle = nullptr;
    REQUIRE_OK(jitrun_stream_borrow(&stand_in, 0, stream.out()));
    REQUIRE_OK(jitrun_stream_handle(stream, &handle));
    CHECK(handle == &stand_in);
  }

  TEST_CASE("arrays stay on the GPU, and work is queued on a stream") {
    on_cuda([] {
      const CFunction twice =
          c_jit("[[vectorize]] double twice(double x) { return 2 * x; }", target_option(cuda));
      const CArray pinned = zeros_on(kDLCUDAHost, 3), on_gpu = zeros_on(kDLCUDA, 3);
      CHECK(tensor_of(pinned).device.device_type == kDLCUDAHost);
      CHECK(tensor_of(on_gpu).device.device_type == kDLCUDA);
      CHECK(doubles_in(on_gpu) == Numbers{0, 0, 0});
      std::ranges::copy(Numbers{1, 2, 3}, static_cast<double*>(tensor_of(pinned).data));

      CStream stream, borrowed;
      void* handle = nullptr;
      REQUIRE_OK(jitrun_stream_create(0, stream.out()));
      REQUIRE_OK(jitrun_stream_handle(stream, &handle));
      CHECK(handle != nullptr);
      REQUIRE_OK(jitrun_stream_borrow(handle, 0, borrowed.out()));

      const CArgs args = c_args();
      REQUIRE_OK(jitrun_args_add_tensor(args, &tensor_of(on_gpu)));
      REQUIRE_OK(jitrun_args_set_stream(args, stream));
      REQUIRE_OK(jitrun_array_copy_from(on_gpu, &tensor_of(pinned), stream));
      const CResult result = c_call(twice, args);
      const CArray doubled = array_in(result);
      REQUIRE_OK(jitrun_array_copy_to(doubled, &tensor_of(pinned), borrowed));
      REQUIRE_OK(jitrun_stream_wait(stream));
      CHECK(doubles_in(pinned) == Numbers{2, 4, 6});
      CHECK(tensor_of(doubled).device.device_type == kDLCUDA);
      CHECK(tensor_of(doubled).device.device_id == 0);
      std::int64_t bytes = -1;
      REQUIRE_OK(jitrun_result_transfer(result, &bytes, nullptr));
      CHECK(bytes == 0);
    });
  }
}

}  // namespace jitrun::test
