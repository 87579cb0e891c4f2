// Threads and forks: simultaneous and nested calls, stop requests, and how many cores are used.
#include <sched.h>
#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <ctime>
#include <set>
#include <thread>

#include "targets/host/cores.h"
#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

using namespace std::chrono_literals;

// ThreadSanitizer does not let a child start threads if its parent had several.
constexpr bool cannot_fork_threads = JITRUN_THREAD_SANITIZER;

bool sums_rightly(const Function& sum, std::int64_t n) {
  return sum(n).value<std::int64_t>() == n * (n - 1) / 2;
}

// A loop of days. It sets started[0] when it begins.
constexpr std::string_view endless_loop = R"(
  double endless(ndarray<int> started) {
    atomicAdd(&started[0], 1);
    double total = 0;
    for (auto i : prange(int64_t{1} << 50)) total += sqrt(double(i));
    return total;
  })";

// A call of endless_loop on another thread, which has begun by the time that this is constructed.
class EndlessCall {
 public:
  explicit EndlessCall(const Function& endless)
      : thread_([=, this](const std::stop_token& stop) {
          const std::vector<Arg> args{View(&started_, {1})};
          message_ = message_of<Cancelled>([&] { endless.call(args, {.stop = stop}); });
        }) {
    while (std::atomic_ref(started_) == 0) std::this_thread::sleep_for(1ms);
  }

  // Returns the message of the Cancelled that ended it.
  std::string stop() {
    thread_.request_stop();
    thread_.join();
    return message_;
  }

 private:
  int started_ = 0;
  std::string message_;
  std::jthread thread_;
};

// The threads that take part in a loop whose iterations are slow enough for all to join in.
std::size_t threads_used(const Options& options = {}) {
  std::vector<int> ids(256);
  jit(R"(
    extern "C" int gettid();
    extern "C" int usleep(unsigned);
    [[jit(target="parallel")]] void record(ndarray<int> ids) {
      for (auto i : prange(ids.size())) {
        usleep(1000);
        ids[i] = gettid();
      }
    })",
      options)(ids);
  return std::set(ids.begin(), ids.end()).size();
}

void keep_first_cores(int count) {
  cpu_set_t cores;
  REQUIRE(::sched_getaffinity(0, sizeof cores, &cores) == 0);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) && --count < 0) CPU_CLR(core, &cores);
  }
  REQUIRE(::sched_setaffinity(0, sizeof cores, &cores) == 0);
}

// The quota for a process with these memberships, and these files under /sys/fs/cgroup; 0 for none.
int quota(std::string_view memberships, const std::map<std::string, std::string>& files) {
  const Scratch root;
  root.write("proc/self/cgroup", memberships);
  for (const auto& [name, text] : files) root.write("sys/fs/cgroup/" + name, text + "\n");
  return host::cgroup_cores(root.path()).value_or(0);
}

}  // namespace

TEST_SUITE("concurrency") {
  // Simultaneous and nested calls.

  TEST_CASE("threads that make the first call together compile once") {
    const Scratch cache;
    const Runtime runtime({.cache_dir = cache.path()});
    const Function sum = runtime.jit(parallel_sum);
    together(4, [&](int k) { CHECK(sums_rightly(sum, 100'000 + k)); });
    CHECK(runtime.cache_info().misses == 1);
  }

  TEST_CASE("threads that each register the same source compile once") {
    const Scratch cache;
    const Runtime runtime({.cache_dir = cache.path()});
    together(4, [&](int) { run_number(runtime, 1); });
    CHECK(runtime.cache_info().misses == 1);
  }

  TEST_CASE("threads give one template different types, and different specialised values") {
    const Function twice = jit("auto twice(auto x) { return x + x; }");
    const Function negate = jit("int negate(int n) { return -n; }", {{"specialize", "n"}});
    together(4, [&](int thread) {
      for (int k = thread; k < thread + 200; ++k) {
        const Result result = k % 3 == 0 ? twice(k) : k % 3 == 1 ? twice(1.0 * k) : twice(1L * k);
        CHECK(result.value<double>() == 2 * k);
        CHECK(negate(k % 4).value<int>() == -(k % 4));
      }
    });
  }

  TEST_CASE("threads compile, drop and clear at once") {
    const Scratch cache;
    const Runtime runtime({.cache_dir = cache.path()});
    together(4, [&](int thread) {
      for (int k = 0; k < 4; ++k) {
        run_number(runtime, (thread + k) % 5);
        runtime.add_header("unused.h", std::to_string(k));
        if (thread == 0) runtime.clear_cache();
      }
    });
    const CacheInfo info = runtime.cache_info();
    CHECK(info.misses + info.disk_hits + info.memory_hits == 16);
  }

  TEST_CASE("a slow compile does not hold up another") {
    in_fresh_process([] {
      // In a child, which can end without waiting for the slow one.
      const Fork child([] {
        run_number(default_runtime(), 1);
        static std::atomic<bool> slow_one_ended = false;
        const std::clock_t start = std::clock();
        std::thread([] {
          jit(slow_to_compile())(1);
          slow_one_ended = true;
        }).detach();
        // Only its compile can have used this much processor time.
        while (std::clock() - start < CLOCKS_PER_SEC / 4) std::this_thread::sleep_for(1ms);
        return jit(returning(2))().value<int>() == 2 && !slow_one_ended;
      });
      CHECK(child.outcome() == "succeeded");
    });
  }

  TEST_CASE("simultaneous parallel loops share the workers") {
    const Function sum = jit(parallel_sum, {{"threads", 4}});
    together(6, [&](int thread) {
      for (int k = 0; k < 200; ++k) CHECK(sums_rightly(sum, (k * 5'003) + thread));
    });
  }

  TEST_CASE("one thread's failure is not another's") {
    const Function check = jit(R"(
      [[jit(target="parallel", threads=4)]] void check(int64_t bad) {
        for (auto i : prange(100000)) assert(i != bad);
      })");
    together(4, [&](int thread) {
      for (int k = 0; k < 50; ++k) {
        const bool fails = (thread + k) % 2 == 0;
        CHECK_FAILS(KernelError, check(fails ? 57 + (k * 1999) : -1),
                    fails ? "i != bad" : "(no error)");
      }
    });
  }

  TEST_CASE("a parallel loop calls back into the host, which compiles and runs another") {
    in_fresh_process([] {
      static const Function sum = jit(parallel_sum, {{"threads", 4}});
      const auto callback = +[](std::int64_t n) { return sum(n).value<std::int64_t>(); };
      std::vector<std::int64_t> sums(64);
      jit(R"(
        [[jit(target="parallel", threads=4)]] void outer(ndarray<int64_t> sums, uint64_t callback) {
          for (auto i : prange(sums.size())) sums[i] = ((int64_t (*)(int64_t))callback)(1000 * i);
        })")(sums, reinterpret_cast<std::uint64_t>(callback));
      for (std::int64_t i = 0; i < 64; ++i) CHECK(sums[i] == 500 * i * ((1000 * i) - 1));
    });
  }

  // Stop requests.

  TEST_CASE("a stop request ends a long loop, and no other call") {
    in_fresh_process([] {
      const Function sum = jit(parallel_sum);
      on_cpu_targets([&](Target target) {
        const Function endless = jit(endless_loop, {{"target", target}});
        EndlessCall first(endless);
        EndlessCall second(endless);
        CHECK_HAS(first.stop(), "endless", "stop");
        CHECK(sums_rightly(sum, 1'000'000));
        CHECK_HAS(second.stop(), "endless", "stop");
      });
    });
  }

  TEST_CASE("a call that is stopped before it begins writes nothing") {
    std::stop_source source;
    source.request_stop();
    std::vector<int> started{0};
    CHECK_FAILS(Cancelled,
                jit(endless_loop).call(std::vector<Arg>{started}, {.stop = source.get_token()}),
                "stop");
    CHECK(started[0] == 0);
  }

  // Forks.

  TEST_CASE("a forked child has workers of its own" * doctest::skip(cannot_fork_threads)) {
    in_fresh_process([] {
      const Function sum = jit(parallel_sum, {{"threads", 3}});
      REQUIRE(sum(1000).value<int>() == 499500);
      const Fork child(
          [&] { return sum(1000).value<int>() == 499500 && threads_used({{"threads", 3}}) == 3; });
      CHECK(child.outcome() == "succeeded");
      CHECK(sum(1000).value<int>() == 499500);
    });
  }

  TEST_CASE("a fork while another thread is in a parallel loop" *
            doctest::skip(cannot_fork_threads)) {
    in_fresh_process([] {
      const Function sum = jit(parallel_sum, {{"threads", 3}});
      REQUIRE(sums_rightly(sum, 1000));
      EndlessCall busy(jit(endless_loop, {{"target", "parallel"}, {"threads", 3}}));
      for (int k = 0; k < 20; ++k) {
        REQUIRE(Fork([&] { return sums_rightly(sum, 1'000'000); }).outcome() == "succeeded");
      }
    });
  }

  TEST_CASE("a fork while another thread is compiling" * doctest::skip(cannot_fork_threads)) {
    in_fresh_process([] {
      // The first round meets the compiler as it starts up.
      for (int round = 0; round < (long_tests() ? 200 : 8); ++round) {
        CAPTURE(round);
        const Function shared = jit(returning(round));
        const std::jthread compiling([&] { CHECK(shared().value<int>() == round); });
        std::this_thread::sleep_for((1 + (round * 7 % 20)) * 1ms);
        const Fork child([&] {
          return shared().value<int>() == round &&
                 jit(returning(-1 - round))().value<int>() == -1 - round;
        });
        REQUIRE(child.outcome() == "succeeded");
      }
    });
  }

  // Cores.

  TEST_CASE("the threads option comes before JITRUN_NUM_THREADS") {
    in_fresh_process([] {
      ::setenv("JITRUN_NUM_THREADS", "3", 1);
      CHECK(threads_used() == 3);
      CHECK(threads_used({{"threads", 5}}) == 5);
      CHECK(threads_used({{"threads", 1}}) == 1);
      ::setenv("JITRUN_NUM_THREADS", "many", 1);
      CHECK_FAILS(OptionError, threads_used(), "JITRUN_NUM_THREADS", "'many'");
    });
  }

  TEST_CASE("by default there is a thread for each core in the affinity mask") {
    for (const int cores : {1, 2}) {
      in_fresh_process([&] {
        const int expected = std::min(cores, host::usable_cores());
        keep_first_cores(cores);
        CHECK(threads_used() == expected);
      });
    }
  }

  TEST_CASE("a quota of cgroup version 2") {
    CHECK(quota("0::/\n", {{"cpu.max", "200000 100000"}}) == 2);
    CHECK(quota("0::/\n", {{"cpu.max", "250000 100000"}}) == 3);
    CHECK(quota("0::/\n", {{"cpu.max", "1000 100000"}}) == 1);
    CHECK(quota("0::/\n", {{"cpu.max", "max 100000"}}) == 0);
    // The least along the path binds, and a container may see only the top.
    CHECK(quota("0::/a/b\n", {{"a/cpu.max", "200000 100000"}, {"a/b/cpu.max", "800000 100000"}}) ==
          2);
    CHECK(quota("0::/a/b\n", {{"a/cpu.max", "max 100000"}, {"a/b/cpu.max", "400000 100000"}}) == 4);
    CHECK(quota("0::/host/path\n", {{"cpu.max", "200000 100000"}}) == 2);
    // As containerd names its groups under systemd.
    CHECK(quota("0::/pod.slice:cri:1f\n", {{"pod.slice:cri:1f/cpu.max", "200000 100000"}}) == 2);
  }

  TEST_CASE("a quota of cgroup version 1") {
    const auto with_quota = [](const char* microseconds) {
      return quota("5:cpuset:/other\n4:cpu,cpuacct:/job\n0::/\n",
                   {{"cpu/job/cpu.cfs_quota_us", microseconds},
                    {"cpu/job/cpu.cfs_period_us", "100000"},
                    {"cpu/other/cpu.cfs_quota_us", "100000"},
                    {"cpu/other/cpu.cfs_period_us", "100000"}});
    };
    CHECK(with_quota("200000") == 2);
    CHECK(with_quota("-1") == 0);
  }

  TEST_CASE("cgroup files that make no sense give no quota") {
    CHECK(quota("", {}) == 0);
    CHECK(quota("nonsense\n", {{"cpu.max", "200000 100000"}}) == 0);
    CHECK(quota("0::/\n", {{"cpu.max", "200000 0"}}) == 0);
    CHECK(quota("0::/\n", {{"cpu.max", "what"}}) == 0);
  }
}

}  // namespace jitrun::test
