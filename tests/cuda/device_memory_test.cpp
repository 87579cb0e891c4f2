// Arrays on the GPU, streams, events, the host's own CUDA state, and DLPack.
#include <dlfcn.h>
#include <dlpack/dlpack.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("device_memory");

constexpr const char* add_one =
    "void f(ndarray<int> a) { for (auto i : prange(a.size())) a[i] += 1; }";
// Writes 1 after about a tenth of a second.
constexpr const char* late_write = R"(__global__ void late(int* x) {
  for (auto start = clock64(); clock64() - start < 200'000'000;) {} *x = 1; })";

void on_gpu(const std::function<void()>& body) {
  on_cuda([&] {
    need_gpu();
    body();
  });
}

// Calls the driver as a host program would.
template <class... Args>
void call_driver(const char* name, Args... args) {
  static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
  REQUIRE_MESSAGE(reinterpret_cast<int (*)(Args...)>(::dlsym(library, name))(args...) == 0, name);
}

void* current_context() {
  void* context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  return context;
}

TEST_CASE("arrays go to the GPU and back, in any layout") {
  on_gpu([] {
    std::vector<int> host = iota<int>(6);
    const Array device = to_device(View(host.data(), {3, 2}, {4, 12}));
    CHECK(device.place() == Place::device);
    CHECK(to_vector<int>(device) == std::vector{0, 3, 1, 4, 2, 5});
    CHECK(to_vector<int>(Array::zeros(DType::int32, {3}, Place::device)) == std::vector{0, 0, 0});
    CHECK(to_vector<int>(Array::empty(DType::int32, {0}, Place::device)).empty());

    const Array copy = Array::empty(DType::int32, {3}, Place::device);
    copy.copy_from(View::device(static_cast<int*>(device.data()), {3}, {8}));
    CHECK(to_vector<int>(copy) == std::vector{0, 1, 2});
    copy.copy_to(View::device(static_cast<int*>(device.data()) + 5, {3}, {-8}));
    CHECK(to_vector<int>(device) == std::vector{0, 2, 1, 1, 2, 0});

    const Array pinned = Array::zeros(DType::int32, {1'000'000}, Place::pinned);
    CHECK(Kernel(Target::cuda, add_one)(pinned).report().bytes_moved == 8'000'000);
    jit(add_one)(pinned);
    CHECK(to_vector<int>(pinned) == std::vector<int>(1'000'000, 2));
  });
}

TEST_CASE("running out of GPU memory names the request, and the next call works") {
  on_gpu([] {
    CHECK_FAILS(TargetError, Array::empty(DType::uint8, {1L << 42}, Place::device), "out of memory",
                "4398046511104 bytes", "are free");
    CHECK(to_vector<int>(to_device(std::vector{7})) == std::vector{7});
  });
}

TEST_CASE("host memory passed as GPU memory is refused") {
  on_gpu([] {
    int host[1] = {};
    CHECK_FAILS(ArgumentError, Kernel(Target::cuda, add_one)(View::device(host, {1})), "'a'",
                "does not know its address");
  });
}

TEST_CASE("an event orders one stream after another, and times it") {
  on_gpu([] {
    const Kernel late(Target::cuda, late_write);
    const Kernel add(Target::cuda, add_one);
    const Array x = Array::zeros(DType::int32, {1}, Place::device);
    late.compile(x);
    add.compile(x);
    const Stream first = Stream::create();
    const Stream second = Stream::create();
    const Event start = first.record();
    late.launch({.grid = 1, .block = 1, .stream = first}, x);
    const Event written = first.record();
    second.after(written);
    add.function.call(std::vector<Arg>{x}, {.stream = second}).wait();
    CHECK(to_vector<int>(x) == std::vector{2});
    CHECK(written.milliseconds_since(start) > 10);
  });
}

TEST_CASE("the host's own context, stream and memory, from a second thread") {
  on_gpu([] {
    void* context = nullptr;
    CUstream_st* stream = nullptr;
    int* memory = nullptr;
    call_driver("cuDevicePrimaryCtxRetain", &context, 0);
    call_driver("cuCtxPushCurrent_v2", context);
    call_driver("cuStreamCreate", &stream, 1U);
    call_driver("cuMemAlloc_v2", &memory, sizeof(int));
    std::jthread([&] {
      Kernel(Target::cuda, late_write)
          .launch({.grid = 1, .block = 1, .stream = stream}, View::device(memory, {1}));
      Kernel(Target::cuda, add_one)
          .function.call(std::vector<Arg>{View::device(memory, {1})}, {.stream = stream})
          .wait();
      CHECK(current_context() == nullptr);
    }).join();
    int value = 0;
    call_driver("cuMemcpyDtoH_v2", &value, memory, sizeof value);
    CHECK(value == 2);

    // An Array dropped while that stream still uses it is not handed out again.
    const Kernel late(Target::cuda, late_write);
    late.launch({.grid = 1, .block = 1, .stream = stream},
                Array::zeros(DType::int32, {1}, Place::device));
    CHECK(to_vector<int>(Array::zeros(DType::int32, {1}, Place::device)) == std::vector{0});
    CHECK(current_context() == context);
    call_driver("cuMemFree_v2", memory);
    call_driver("cuStreamDestroy_v2", stream);
    call_driver("cuCtxPopCurrent_v2", &context);
  });
}

TEST_CASE("DLPack, in and out, with no copy") {
  int data[6] = {0, 1, 2, 3, 4, 5};
  std::int64_t shape[] = {2};
  std::int64_t strides[] = {3};
  bool released = false;
  DLManagedTensor tensor{
      {data, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, shape, strides, sizeof(int)},
      &released,
      [](DLManagedTensor* self) { *static_cast<bool*>(self->manager_ctx) = true; }};
  DLManagedTensor* exported = Array::from_dlpack(&tensor).to_dlpack();
  CHECK_FALSE(released);
  CHECK(exported->dl_tensor.strides[0] == 3);
  jit(add_one)(Array::from_dlpack(exported));
  CHECK(released);
  CHECK(std::vector(data, data + 6) == std::vector{0, 2, 2, 3, 5, 5});
  tensor.dl_tensor.dtype = {kDLFloat, 128, 1};
  CHECK_FAILS(ArgumentError, Array::from_dlpack(&tensor), "not an element type");

  on_gpu([] {
    const Array device = to_device(std::vector{1, 2});
    DLManagedTensor* shared = device.to_dlpack();
    CHECK(shared->dl_tensor.device.device_type == kDLCUDA);
    Kernel(Target::cuda, add_one)(Array::from_dlpack(shared));
    CHECK(to_vector<int>(device) == std::vector{2, 3});
  });
}

TEST_CASE("a forked child is told that CUDA did not survive") {
  on_gpu([] {
    const Kernel add(Target::cuda, add_one);
    add(iota<int>(1));
    const pid_t child = ::fork();
    if (child == 0)
      ::_exit(has(message_of<TargetError>([&] { add(iota<int>(1)); }), "forked") ? 0 : 1);
    int status = -1;
    ::waitpid(child, &status, 0);
    CHECK(status == 0);
  });
}

// It ruins its process's context, so the next test runs it in a process of its own.
TEST_CASE("wild write" * doctest::skip()) {
  const Kernel wild(Target::cuda, "__global__ void wild(int* x) { x[1L << 40] = 1; }");
  const Kernel add(Target::cuda, add_one);
  const Array x = Array::zeros(DType::int32, {1}, Place::device);
  add(x);
  const Result result = wild.launch({.n = 1}, x);
  CHECK_FAILS(KernelError, result.wait(), "wild", "CUDA_ERROR_ILLEGAL_ADDRESS");
  CHECK_FAILS(TargetError, add(x), "earlier fault", "wild");
  CHECK_FAILS(TargetError, to_vector<int>(x), "earlier fault");
  CHECK_FAILS(TargetError, to_device(std::vector{1}), "earlier fault");
}

TEST_CASE("after a fault that ruins the context, every later call says so") {
  on_gpu([] {
    const Finished child = run_process({"/proc/self/exe", "--test-case=wild write", "--no-skip"});
    CHECK_MESSAGE(child.status == 0, child.out);
    CHECK_HAS(child.out, "1 passed");
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
