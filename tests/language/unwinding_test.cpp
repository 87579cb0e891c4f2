// A call that fails or is cancelled still runs the destructors of what is alive, and of nothing
// else.
#include <thread>

#include "tests/support/support.h"

namespace jitrun::test {
namespace {

TEST_SUITE_BEGIN("unwinding");

// Each Guard appends its digit to the log when it goes.
constexpr const char* guards = R"(
  struct Guard { long* log; int digit; ~Guard() { *log = *log * 10 + digit; } };
  struct Fussy { long* log; ~Fussy() { assert(*log < 0); } };
  void note(long** log) { **log = **log * 10 + 9; }
  int refuse(int k) { assert(k == 0); return k; }
  int refuse_quietly(long* log, int k) noexcept { Guard g{log, 7}; return refuse(k); }
  [[gnu::pure]] int refuse_purely(int k) { assert(k == 0); return k; }
  struct Judge { virtual void refuse(int) noexcept = 0; };
  struct Strict : Judge { void refuse(int k) noexcept override { assert(k == 0); } };
  int none;
  int share(int each = 6 / none) { return each; }
  struct Built { Guard g; int q; Built(long* log, int by) : g{log, 4}, q(6 / by) {} };
  struct Preset { Guard g; int q = 6 / none; };
  long* shared_log;
  struct Implicit { Guard g{shared_log, 6}; int q = 6 / none; };
  template <class T> T pick(const T* from, int k) { return from[k]; })";

long log_after_failure(Target target, const char* code, const Options& options = {}) {
  CAPTURE(code);
  const Kernel kernel(
      target,
      fmt::format("{}\n[[jit]] void f(long* log, ndarray<int, 2> m, int* p, int big, "
                  "int zero) {{ Guard outer{{log, 1}}; {} }}",
                  guards, code),
      options);
  std::vector<long> log(1);
  std::vector<int> m(4), p(4);
  CHECK(message_of<KernelError>([&] { kernel(log, View(m.data(), {2, 2}), p, 99, 0); }) !=
        no_error);
  return log[0];
}

TEST_CASE("a failed assert") {
  const std::pair<const char*, long> rows[] = {
      {"Guard g{log, 2}; assert(zero); Guard never{log, 3};", 21},
      {"{ Guard gone{log, 2}; } Guard g{log, 3}; refuse(big);", 231},
      {"Guard both[] = {{log, 2}, {log, 3}}; refuse(big);", 321},
      {"(Guard{log, 2}, refuse(big));", 21},
      {"Guard g{log, 2}; refuse_quietly(log, big);", 721},
      {"[&](auto k) noexcept { Guard g{log, 2}; refuse(k); }(big);", 21},
      {"__attribute__((cleanup(note))) long* l = log; refuse(big);", 91},
      {"Fussy f{log};", 1},
      {"Guard g{log, 2}; p[0] = refuse_purely(big);", 21},
      {"auto* volatile call = refuse_quietly; Guard g{log, 2}; call(log, big);", 721},
      {"Strict s; Judge* volatile j = &s; Guard g{log, 2}; j->refuse(big);", 21},
      {"Strict s; auto volatile r = &Strict::refuse; Guard g{log, 2}; (s.*r)(big);", 21},
      {"for (auto i : prange(1000000)) { if (i == 777777) { Guard g{log, 2}; assert(zero); } }",
       21},
      {"for (auto i : prange(0, 9, zero)) p[i] = 0;", 1},
  };
  on_cpu_targets([&](Target target) {
    for (const auto& [code, log] : rows) {
      for (const int opt : {0, 3}) CHECK(log_after_failure(target, code, {{"opt", opt}}) == log);
    }
  });
}

TEST_CASE("a destructor that fails while a call is failing does not end the process") {
  CHECK(log_after_failure(Target::cpu, "Fussy f{log}; Guard g{log, 2}; refuse(big);") >= 2);
}

TEST_CASE("a failed check") {
  const std::pair<const char*, long> rows[] = {
      {"Guard g{log, 2}; m(1, big) = 0;", 21},
      {"Guard g{log, 2}; m[0][big] = 0;", 21},
      {"Guard g{log, 2}; p[big] = 0;", 21},
      {"{ Guard gone{log, 2}; p[0] = 1; } *(p + big) = 0;", 21},
      {"int local[4] = {}; Guard g{log, 2}; p[0] = local[big];", 21},
      {"Guard g{log, 2}; p[0] = pick(p, big);", 21},
      {"Guard g{log, 2}; g.digit = 3; p[0] = big / zero;", 31},
      {"p[0] = Built(log, zero).q;", 41},
      {"Preset made{{log, 5}}; p[0] = made.q;", 51},
      {"shared_log = log; Implicit made; p[0] = made.q;", 61},
      {"Guard g{log, 2}; p[0] = share();", 21},
      {"Guard g{log, 2}; auto get = [q = big / zero] { return q; }; p[0] = get();", 21},
      {"Guard g{log, 2}; struct { int bits : 5; } s{3}; s.bits %= zero; p[0] = s.bits;", 21},
      {"for (int k = 0; p[k] == 0; ++k) Guard g{log, 2};", 22221},
      {"for (auto i : prange(3)) { Guard g{log, 2}; p[i] = m(i, 0); }", 2221},
  };
  for (const auto& [code, log] : rows) {
    CHECK(log_after_failure(Target::cpu, code,
                            {{"boundscheck", true}, {"error_model", "python"}}) == log);
  }
}

TEST_CASE("a cancelled call frees its temporaries") {
  // The count is a global, since a failed call need not bring arrays back from a GPU.
  constexpr const char* source = R"(
    int alive;
    struct Buffer { void* bytes = malloc(64); Buffer() { ++alive; } ~Buffer() { free(bytes); --alive; } };
    [[jit]] int f(ndarray<int> a, bool forever) {
      if (!forever) return alive;
      const Buffer buffer;
      for (;;) for (auto i : prange(a.size())) a[i] += 1;
    })";
  on_every_target([&](Target target) {
    const Kernel kernel(target, source);
    std::vector<int> a(1 << 20);
    CHECK(kernel(a, false).value<int>() == 0);
    const std::stop_source stop;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      std::stop_source(stop).request_stop();
    });
    CHECK_THROWS_AS(kernel.function.call({a, true}, {.stop = stop.get_token()}), Cancelled);
    CHECK(kernel(a, false).value<int>() == 0);
  });
}

TEST_CASE("noexcept keeps its meaning in the language") {
  CHECK(jit("struct G { ~G() {} }; void g() noexcept {}\n"
            "[[jit]] bool f() { G guard; void (*p)() noexcept = g; p(); return noexcept(g()); }")()
            .value<bool>());
}

TEST_SUITE_END();

}  // namespace
}  // namespace jitrun::test
