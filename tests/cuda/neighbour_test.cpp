// Beside another library on the GPU: its stream captures, its threads and its need for memory.
#include <dlfcn.h>

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("neighbour");

constexpr const char* plus_one =
    "void f(ndarray<int> a) { for (auto i : prange(a.size())) a[i] += 1; }";
// Writes 1 after about a tenth of a second.
constexpr const char* slow_write = R"(__global__ void late(int* x) {
  for (auto start = clock64(); clock64() - start < 200'000'000;) {} *x = 1; })";

template <class... Args>
void cu(const char* name, Args... args) {
  static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
  const int status = reinterpret_cast<int (*)(Args...)>(::dlsym(library, name))(args...);
  REQUIRE_MESSAGE(status == 0, name);
}

// The other library: it has the context, and a stream that waits for no other.
class Neighbour {
 public:
  Neighbour() {
    need_gpu();
    cu("cuDevicePrimaryCtxRetain", &context_, 0);
    cu("cuCtxPushCurrent_v2", context_);
    cu("cuStreamCreate", &stream, 1U);
  }
  Neighbour(const Neighbour&) = delete;
  Neighbour& operator=(const Neighbour&) = delete;
  ~Neighbour() noexcept(false) {
    if (executable_ != nullptr) cu("cuGraphExecDestroy", executable_);
    cu("cuStreamDestroy_v2", stream);
    cu("cuCtxPopCurrent_v2", &context_);
  }

  // In the strictest mode.
  void capture(const std::function<void()>& work) {
    cu("cuStreamBeginCapture_v2", stream, 0);
    work();
    void* graph = nullptr;
    cu("cuStreamEndCapture", stream, &graph);
    cu("cuGraphInstantiateWithFlags", &executable_, graph, 0ULL);
    cu("cuGraphDestroy", graph);
  }
  void replay() const { cu("cuGraphLaunch", executable_, stream); }

  // Without waiting for any work.
  static int peek(const void* element) {
    CUstream_st* own = nullptr;
    int value = 0;
    cu("cuStreamCreate", &own, 1U);
    cu("cuMemcpyDtoHAsync_v2", &value, element, sizeof value, own);
    cu("cuStreamSynchronize", own);
    cu("cuStreamDestroy_v2", own);
    return value;
  }

  CUstream_st* stream = nullptr;

 private:
  void* context_ = nullptr;
  void* executable_ = nullptr;
};

Function on_gpu(std::string_view source) { return jit(source, {{"target", cuda}}); }
Array device_zeros(std::int64_t count) {
  return Array::zeros(DType::int32, {count}, Place::device);
}

TEST_CASE("first calls, new outputs and temporaries are captured, and dropping ruins nothing") {
  on_cuda([] {
    Neighbour other;
    const Array a = device_zeros(1000);
    std::optional<Array> spare = device_zeros(1 << 20);
    std::optional<Array> pinned = Array::empty(DType::int32, {10}, Place::pinned);
    std::optional<Function> used = on_gpu(plus_one);
    (*used)(a);
    Stream().wait();
    Array doubled, reversed;
    other.capture([&] {
      const CallOptions options{.stream = other.stream};
      CHECK(options.stream.is_capturing());
      spare.reset();
      pinned.reset();
      used.reset();
      on_gpu(plus_one).call({a}, options);
      on_gpu("__global__ void f(int* a) { *a += 10; }")
          .launch({.grid = 1, .block = 1, .stream = other.stream}, a);
      doubled = on_gpu("[[vectorize]] int f(int x) { return 2 * x; }").call({a}, options).array();
      reversed = on_gpu(R"(auto f(ndarray<const int> a) {
        auto t = jitrun::empty<int>(a.size()), out = jitrun::empty<int>(a.size());
        for (auto i : prange(a.size())) t[i] = a[i];
        for (auto i : prange(a.size())) out[i] = t[a.size() - 1 - i];
        return out; })")
                     .call({doubled}, options)
                     .array();
      release_device_memory();
    });
    // The graph's code and temporaries are still its own.
    release_device_memory();
    const Array later = device_zeros(1000);
    other.replay();
    other.replay();
    CHECK(to_vector<int>(doubled)[1] == 6);
    CHECK(to_vector<int>(reversed).back() == 46);
    CHECK(to_vector<int>(later) == std::vector<int>(1000));
  });
}

TEST_CASE("a call that must wait says that it cannot be captured, and the capture goes on") {
  on_cuda([] {
    Neighbour other;
    const Array a = device_zeros(100);
    std::vector<int> host(100);
    other.capture([&] {
      const CallOptions options{.stream = other.stream};
      const auto refusal = [&](std::string_view source, const Arg& arg) {
        return message_of<TargetError>([&] { on_gpu(source).call({arg}, options); });
      };
      CHECK_HAS(refusal(plus_one, host), "cannot be captured", "host arrays");
      CHECK_HAS(
          refusal(
              "int f(ndarray<int> a) { int s = 0; for (auto i : prange(9)) s += a[i]; return s; }",
              a),
          "f cannot be captured", "its result");
      CHECK_HAS(
          refusal("void f(ndarray<int> a) { for (auto i : prange(9)) assert(a[i] == 0); }", a),
          "cannot be captured", "check");
      CHECK_HAS(
          refusal("void f(ndarray<int> a) { a[0] = 1; for (auto i : prange(9)) a[i] += 1; }", a),
          "cannot be captured", "serial code");
      CHECK_HAS(refusal("[[reduce]] int f(int a, int b) { return a + b; }", a),
                "cannot be captured");
      CHECK_FAILS(TargetError, on_gpu(plus_one).call({a}, options).wait(), "cannot be captured");
    });
    other.replay();
    CHECK(to_vector<int>(a) == std::vector<int>(100, 1));
  });
}

TEST_CASE("dropped memory and code wait for the work on any stream") {
  on_cuda([] {
    const Neighbour other;
    const Array x = device_zeros(1), y = device_zeros(1);
    const LaunchConfig config{.grid = 1, .block = 1, .stream = other.stream};
    const Function late = on_gpu(slow_write);
    late.launch(config, x);
    CHECK(Neighbour::peek(x.data()) == 0);
    release_device_memory();
    CHECK(Neighbour::peek(x.data()) == 1);
    on_gpu(slow_write).launch(config, y);
    CHECK(Neighbour::peek(y.data()) == 1);
  });
}

TEST_CASE("another thread can wait for a call on the per-thread default stream") {
  on_cuda([] {
    const Neighbour other;
    const Array x = device_zeros(1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* const per_thread = reinterpret_cast<CUstream_st*>(2);
    const Function late = on_gpu(slow_write);
    const Result result = late.launch({.grid = 1, .block = 1, .stream = per_thread}, x);
    std::jthread([&] { result.wait(); }).join();
    CHECK(Neighbour::peek(x.data()) == 1);
  });
}

TEST_CASE("little of what is dropped is kept, and that can be released") {
  on_cuda([] {
    const Neighbour other;
    const auto free_mib = [] {
      std::size_t free = 0, total = 0;
      cu("cuMemGetInfo_v2", &free, &total);
      return static_cast<long>(free >> 20);
    };
    device_zeros(1);
    release_device_memory();
    const auto kept_mib = [&, before = free_mib()] { return before - free_mib(); };
    constexpr std::int64_t mib = 1 << 20;
    Array::empty(DType::uint8, {4096 * mib}, Place::device);
    CHECK(kept_mib() < 64);
    for (int round = 0; round < 2; ++round) {
      std::vector<Array> many;
      many.reserve(32);
      for (int k = 0; k < 32; ++k)
        many.push_back(Array::empty(DType::uint8, {128 * mib}, Place::device));
    }
    cu("cuCtxSynchronize");
    CHECK(kept_mib() <= 1024 + 64);
    release_device_memory();
    CHECK(kept_mib() < 64);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
