// The cache under racing processes, killed writers and random damage, and a host that compiles
// without end. Seeded and short; JITRUN_LONG_TESTS=1 selects the long forms.
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

using namespace std::chrono_literals;

class Dice {
 public:
  std::size_t below(std::size_t bound) { return engine_() % bound; }

 private:
  std::mt19937_64 engine_{20'240'229};
};

Runtime runtime_on(const Scratch& cache) { return Runtime({.cache_dir = cache.path()}); }

bool answers(const Scratch& cache, int number) {
  return runtime_on(cache).jit(returning(number))().value<int>() == number;
}

// The size of the entries that returning() makes.
std::uintmax_t entry_size() {
  const Scratch cache;
  run_number(runtime_on(cache), 0);
  return fs::file_size(files_in(cache.path(), ".kernel").at(0));
}

// The limit on a file's size kills this writer in the middle of its entry.
Fork dying_writer(const Scratch& cache, int number, rlim_t bytes) {
  return Fork([&] {
    const rlimit no_core{0, 0};
    const rlimit size{bytes, bytes};
    ::setrlimit(RLIMIT_CORE, &no_core);
    ::setrlimit(RLIMIT_FSIZE, &size);
    std::signal(SIGXFSZ, SIG_DFL);
    return answers(cache, number);
  });
}

void damage(const fs::path& file, Dice& dice) {
  std::string bytes = read_file(file);
  const std::size_t at = dice.below(bytes.size());
  switch (dice.below(5)) {
    case 0: bytes[at] = static_cast<char>(bytes[at] ^ (1 << dice.below(8))); break;
    case 1: bytes.resize(at); break;
    case 2: bytes.erase(at, 1 + dice.below(64)); break;
    case 3: bytes.insert(at, 1 + dice.below(64), '\0'); break;
    default: std::fill(bytes.begin() + static_cast<long>(at), bytes.end(), '\0');
  }
  overwrite(file, bytes);
}

struct Usage {
  long resident_bytes, heap_bytes, mappings, descriptors, threads;
};

Usage usage() {
  const auto count = [](const char* folder) {
    return std::distance(fs::directory_iterator(folder), {});
  };
  ::malloc_trim(0);
  long total_pages = 0;
  long resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return {.resident_bytes = resident_pages * ::sysconf(_SC_PAGESIZE),
          .heap_bytes = static_cast<long>(::mallinfo2().uordblks),
          .mappings = count_mappings(),
          .descriptors = count("/proc/self/fd"),
          .threads = count("/proc/self/task")};
}

}  // namespace

TEST_SUITE("cache_stress") {
  TEST_CASE("processes that miss together compile once") {
    const Scratch folder;
    const std::string source = folder.write("main.cpp", returning(42));
    std::vector<Finished> runs(8);
    together(8, [&](int k) {
      runs[k] = run_jitrun({"run", source, "--json"}, {{"JITRUN_CACHE_DIR", folder / "cache"}});
    });
    for (const Finished& run : runs) CHECK_HAS(run.out + run.err, "\"return\":42");
    CHECK(std::ranges::count_if(runs,
                                [](const Finished& run) { return has(run.out, "\"miss\""); }) == 1);
    CHECK(files_in(folder / "cache", ".kernel").size() == 1);
  }

  TEST_CASE("a writer that dies holding the locks blocks nobody, and its scraps are removed") {
    in_fresh_process([] {
      const Scratch cache;
      CHECK(dying_writer(cache, 1, entry_size() - 100).outcome() ==
            fmt::format("signal {}", SIGXFSZ));
      CHECK(files_in(cache.path(), ".partial").size() == 1);
      CHECK(files_in(cache.path(), ".kernel").empty());

      // Waiting out the dead writer's locks would take longer than a Fork is given.
      CHECK(Fork([&] { return answers(cache, 1); }).outcome() == "succeeded");
      CHECK(run_number(runtime_on(cache), 1) == Cache::disk);

      dying_writer(cache, 2, entry_size() - 100).outcome();
      runtime_on(cache).prune_cache();
      CHECK(files_in(cache.path(), ".partial").empty());
      CHECK(run_number(runtime_on(cache), 1) == Cache::disk);
    });
  }

  TEST_CASE("16 cold processes race, while one clears the cache and one dies writing") {
    in_fresh_process([] {
      const std::uintmax_t size = entry_size();
      for (int round = 0; round < (long_tests() ? 50 : 2); ++round) {
        const Scratch cache;
        const Fork victim = dying_writer(cache, 0, size - 100);
        const Fork clearer([&]() -> bool {
          for (;; std::this_thread::sleep_for(5ms)) runtime_on(cache).clear_cache();
        });
        std::vector<Fork> survivors;
        survivors.reserve(14);
        for (int k = 0; k < 14; ++k) survivors.emplace_back([&] { return answers(cache, k % 3); });

        for (const Fork& survivor : survivors) CHECK(survivor.outcome() == "succeeded");
        CHECK(victim.outcome() != "hung");
        clearer.kill();
        CHECK(clearer.outcome() == "signal 9");
        for (int number = 0; number < 3; ++number) CHECK(answers(cache, number));
      }
    });
  }

  TEST_CASE("writers are killed at random moments") {
    in_fresh_process([] {
      const Scratch cache;
      const std::uintmax_t size = entry_size();
      Dice dice;
      for (int round = 0; round < (long_tests() ? 1000 : 16); ++round) {
        CAPTURE(round);
        // Writing is so small a part of a miss that a kill by the clock would seldom land in it.
        if (round % 2 == 0) {
          dying_writer(cache, round, size - 1 - dice.below(200)).outcome();
        } else {
          const Fork writer([&]() -> bool {
            for (;; runtime_on(cache).clear_cache()) answers(cache, round);
          });
          std::this_thread::sleep_for(dice.below(100'000) * 1us);
          writer.kill();
          CHECK(writer.outcome() == "signal 9");
        }
        REQUIRE(Fork([&] { return answers(cache, round); }).outcome() == "succeeded");
        CHECK(run_number(runtime_on(cache), round) == Cache::disk);
      }
    });
  }

  TEST_CASE("files are damaged at random") {
    const Scratch cache;
    run_number(runtime_on(cache), 1);
    Dice dice;
    for (int round = 0; round < (long_tests() ? 1000 : 24); ++round) {
      CAPTURE(round);
      const bool hits_code = round % 4 != 0;
      damage(files_in(cache.path(), hits_code ? ".kernel" : ".module").at(0), dice);
      if (round % 3 == 0) damage(cache / "jitrun.lock", dice);
      CHECK(run_number(runtime_on(cache), 1) == (hits_code ? Cache::miss : Cache::disk));
      CHECK(run_number(runtime_on(cache), 1) == Cache::disk);
    }
  }

  TEST_CASE("kernels that are compiled, run and dropped leave next to nothing") {
    in_fresh_process([] {
      // The long form first fills the memory cache, which is bounded.
      const int warm_up = long_tests() ? 300 : 5;
      const int kernels = long_tests() ? 2000 : 30;
      int next = 0;
      const auto churn = [&](int count) {
        for (int k = 0; k < count; ++k) run_number(default_runtime(), next++);
        return usage();
      };
      const Usage before = churn(warm_up);
      const Usage after = churn(kernels);
      CHECK(count_loaded_kernels() == 0);
      CHECK(after.descriptors == before.descriptors);
      CHECK(after.threads <= before.threads + 1);  // One that has been joined may linger in /proc.
      if (JITRUN_SANITIZER_OWNS_HEAP) return;
      CHECK(after.mappings - before.mappings < 16);
      if (!long_tests()) return;
      CHECK((after.heap_bytes - before.heap_bytes) / kernels < 3 << 10);
      CHECK((after.resident_bytes - before.resident_bytes) / kernels < 3 << 10);
    });
  }
}

}  // namespace jitrun::test
