// The cache costs time at worst: it never gives stale, damaged or foreign code, and it stays
// within its bounds. A new Runtime on the same folder stands for a new process.
#include <linux/capability.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/cache/key.h"
#include "runtime/cache/recently_used.h"
#include "runtime/support/limits.h"
#include "runtime/support/posix.h"
#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

using Json = nlohmann::json;

// A cache folder, and a folder of source beside it.
struct Workspace {
  Scratch cache, sources;
  Messages messages;

  Runtime runtime(std::optional<std::int64_t> cap = {}) {
    return Runtime({.cache_dir = cache.path(), .cache_max_bytes = cap, .log = messages.callback()});
  }

  // What main.cpp returns and where its code came from, as in "2 miss".
  std::string run_main(const Options& options = {}) {
    const Result result = runtime().load_file(sources / "main.cpp", options).function()();
    return fmt::format("{} {}", result.value<int>(), name(result.report().cache));
  }

  Json command(std::vector<std::string> arguments, Environment environment = {},
               const fs::path& folder = {}) const {
    arguments.emplace_back("--json");
    environment.insert({"JITRUN_CACHE_DIR", cache.path()});
    const Finished run = run_jitrun(arguments, environment, folder);
    REQUIRE_MESSAGE(run.status == 0, run.err);
    return Json::parse(run.out);
  }

  fs::path only_file(std::string_view extension) const {
    const std::vector<fs::path> files = files_in(cache.path(), extension);
    REQUIRE(files.size() == 1);
    return files[0];
  }

  std::int64_t bytes_on_disk() const {
    std::uintmax_t total = 0;
    for (const char* extension : {".kernel", ".manifest", ".module", ".prelude", ".partial"}) {
      for (const fs::path& file : files_in(cache.path(), extension)) total += fs::file_size(file);
    }
    return static_cast<std::int64_t>(total);
  }
};

std::string including(std::string_view header) {
  return fmt::format("#include {}\nint f() {{ return K; }}", header);
}

std::string defining(int k) { return fmt::format("#define K {}\n", k); }

// Each of `flips` misses once and then hits, and leaves the entry for `base` as it was.
void check_flips(const Options& base, const Options& flips) {
  Workspace space;
  std::vector<float> a(4);
  const auto compile = [&](const Options& options) {
    return space.runtime()
        .jit("void f(ndarray<float> a, int n) { for (auto i : prange(a.size())) a[i] += n; }",
             options)
        .compile(std::vector<Arg>{a, 3});
  };
  REQUIRE(compile(base) == Cache::miss);
  for (const Option& flip : flips) {
    CAPTURE(flip.name);
    Options flipped = base;
    flipped.push_back(flip);
    CHECK(compile(flipped) == Cache::miss);
    CHECK(compile(base) == Cache::disk);
    CHECK(compile(flipped) == Cache::disk);
  }
}

// A __global__ kernel includes a.h, whose text includes b.h. A change to b.h is a miss.
void check_kernel_follows_b(std::string_view text_of_a) {
  Workspace space;
  std::vector<int> a(1);
  const auto compile = [&] {
    return space.runtime()
        .load_file(space.sources / "main.cu", {{"target", "cuda"}, {"arch", "sm_90"}})
        .function()
        .compile(std::vector<Arg>{a});
  };
  space.sources.write("main.cu", "#include \"a.h\"\n__global__ void f(int* a) { *a = K; }");
  space.sources.write("a.h", text_of_a);
  space.sources.write("b.h", defining(1));
  REQUIRE(compile() == Cache::miss);
  CHECK(compile() == Cache::disk);
  space.sources.write("b.h", defining(2));
  CHECK(compile() == Cache::miss);
}

// Whether anyone reads the list of `folder`'s files while `action` runs.
bool is_listed_during(const fs::path& folder, const std::function<void()>& action) {
  const Descriptor watch(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  REQUIRE(::inotify_add_watch(watch.get(), folder.c_str(), IN_ACCESS) >= 0);
  action();
  alignas(inotify_event) char events[1 << 16];
  const ssize_t size = ::read(watch.get(), events, sizeof events);
  for (ssize_t at = 0; at < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(events + at);
    if (event->len == 0) return true;  // An event with no name is about the folder itself.
    at += static_cast<ssize_t>(sizeof *event + event->len);
  }
  return false;
}

// Makes file modes bind this thread even if it is root's.
void give_up_capabilities() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  __user_cap_data_struct none[2] = {};
  REQUIRE(::syscall(SYS_capset, &header, none) == 0);
}

}  // namespace

TEST_SUITE("cache") {
  // Hits and misses.

  TEST_CASE_FIXTURE(Workspace, "code comes from the compiler, then from memory, then from disk") {
    const Runtime first = runtime();
    CHECK(run_number(first, 1) == Cache::miss);
    CHECK(run_number(first, 1) == Cache::memory);
    CHECK(run_number(first, 1) == Cache::memory);
    const Runtime second = runtime();
    CHECK(run_number(second, 1) == Cache::disk);

    const auto counters = [](const CacheInfo& info) {
      return std::vector{info.misses, info.memory_hits, info.disk_hits};
    };
    CHECK(counters(first.cache_info()) == std::vector<std::int64_t>{1, 2, 0});
    CHECK(counters(second.cache_info()) == std::vector<std::int64_t>{0, 0, 1});
    CHECK(second.cache_info().entries == 1);
    CHECK(second.cache_info().bytes == bytes_on_disk());
  }

  TEST_CASE_FIXTURE(Workspace, "cache=false neither writes nor reads") {
    CHECK(run_number(runtime(), 1, {{"cache", false}}) == Cache::off);
    CHECK(fs::is_empty(cache.path()));
    CHECK(run_number(runtime(), 1) == Cache::miss);
    CHECK(run_number(runtime(), 1, {{"cache", false}}) == Cache::off);
  }

  TEST_CASE_FIXTURE(Workspace, "warnings are shown again on a hit") {
    const std::string source = "int f() {\n  return 1 << 40 ? 1 : 1;\n}";
    for (const Cache expected : {Cache::miss, Cache::disk}) {
      Messages log;
      const Function f = Runtime({.cache_dir = cache.path(), .log = log.callback()}).jit(source);
      CHECK(f.compile({}) == expected);
      CHECK_HAS(log.text(LogLevel::warning), "<source>:2:12: warning", "shift count");
      CHECK(f.warnings() == log.at(LogLevel::warning));
    }
  }

  TEST_CASE("a disk hit loads no compiler, and maps nothing from the folder") {
    in_fresh_process([] {
      const auto run = [] { return run_number(default_runtime(), 1); };
      REQUIRE(Fork([&] { return run() == Cache::miss; }).outcome() == "succeeded");
      const Function f = jit(returning(1));
      CHECK(f().report().cache == Cache::disk);
      CHECK(count_mappings("libjitrun-compiler") == 0);
      // So the folder may be mounted noexec.
      CHECK(count_loaded_kernels() == 1);
      CHECK(count_mappings(default_runtime().cache_info().folder.string()) == 0);

      run_number(default_runtime(), 2);
      CHECK(count_mappings("libjitrun-compiler") > 0);
    });
  }

  TEST_CASE("a disk hit on cuda loads neither compiler") {
    in_fresh_process_with_nvrtc([] {
      const auto all_come_from = [](Cache expected) {
        std::vector<int> a(4);
        bool all = true;
        for (const char* source : {"void f(ndarray<int> a) { for (auto i : prange(4)) a[i] = 1; }",
                                   "__global__ void f(int* a) { a[threadIdx.x] = 1; }"}) {
          const Function f = jit(source, {{"target", "cuda"}, {"arch", "sm_90"}});
          all &= f.compile(std::vector<Arg>{a}) == expected;
        }
        return all;
      };
      const Fork first(
          [&] { return all_come_from(Cache::miss) && count_mappings("libjitrun-compiler") > 0; });
      REQUIRE(first.outcome() == "succeeded");
      CHECK(all_come_from(Cache::disk));
      CHECK(count_mappings("libjitrun-compiler") == 0);
      CHECK(count_mappings("libnvrtc") == 0);
    });
  }

  TEST_CASE_FIXTURE(Workspace, "neither a hit nor a miss with room to spare lists the folder") {
    run_number(runtime(), 1);
    CHECK_FALSE(
        is_listed_during(cache.path(), [&] { CHECK(run_number(runtime(), 1) == Cache::disk); }));
    CHECK_FALSE(
        is_listed_during(cache.path(), [&] { CHECK(run_number(runtime(), 2) == Cache::miss); }));
    CHECK(is_listed_during(cache.path(), [&] { runtime().cache_entries(); }));
  }

  // Headers.

  TEST_CASE_FIXTURE(Workspace, "a nested header changes, but keeps its size and time") {
    sources.write("main.cpp", including("\"a.h\""));
    sources.write("a.h", "#include \"b.h\"\n");
    const fs::path b = sources.write("b.h", defining(1));
    const auto written = fs::last_write_time(b);
    CHECK(run_main() == "1 miss");
    CHECK(run_main() == "1 disk");
    overwrite(b, defining(2));
    fs::last_write_time(b, written);
    CHECK(run_main() == "2 miss");
    overwrite(b, defining(1));
    CHECK(run_main() == "1 disk");
  }

  TEST_CASE_FIXTURE(Workspace, "a header appears earlier on the path") {
    const Options path{
        {"include_dirs", {(sources / "early").string(), (sources / "late").string()}}};
    sources.write("main.cpp", including("\"k.h\""));
    sources.write("late/k.h", defining(1));
    CHECK(run_main(path) == "1 miss");
    sources.write("early/k.h", defining(2));
    CHECK(run_main(path) == "2 miss");
    sources.write("k.h", defining(3));
    CHECK(run_main(path) == "3 miss");
  }

  TEST_CASE_FIXTURE(Workspace, "a header whose name a macro computes") {
    sources.write("main.cpp",
                  "#define QUOTE(x) #x\n#define HEADER(x) QUOTE(x.h)\n" + including("HEADER(k)"));
    sources.write("k.h", defining(1));
    CHECK(run_main() == "1 miss");
    CHECK(run_main() == "1 disk");
    sources.write("k.h", defining(2));
    CHECK(run_main() == "2 miss");
  }

  TEST_CASE_FIXTURE(Workspace, "a header that is only asked after") {
    sources.write("main.cpp", R"(
      #if __has_include("extra.h")
      int f() { return 2; }
      #else
      int f() { return 1; }
      #endif)");
    CHECK(run_main() == "1 miss");
    sources.write("extra.h", "");
    CHECK(run_main() == "2 miss");
  }

  TEST_CASE("a nested header of a __global__ kernel, which only NVRTC reads") {
    in_fresh_process_with_nvrtc([] { check_kernel_follows_b("#include \"b.h\"\n"); });
  }

  TEST_CASE("a header of a __global__ kernel whose name a macro gives") {
    in_fresh_process_with_nvrtc(
        [] { check_kernel_follows_b("#define HEADER \"b.h\"\n#include HEADER\n"); });
  }

  TEST_CASE_FIXTURE(Workspace, "a Function keeps the headers that it first read") {
    const Runtime one = runtime();
    const fs::path main =
        sources.write("main.cpp", "#include \"k.h\"\nauto f(auto x) { return x + K; }");
    sources.write("k.h", defining(1));
    const Function old = one.load_file(main).function();
    CHECK(old(10).value<int>() == 11);
    sources.write("k.h", defining(2));
    CHECK(old(0.5).value<double>() == 1.5);
    // What it has just compiled must not pass for the new header's code.
    CHECK(one.load_file(main).function()(0.5).value<double>() == 2.5);
  }

  TEST_CASE_FIXTURE(Workspace, "in-memory headers") {
    const Runtime one = runtime();
    one.add_header("config/k.h", defining(1));
    const Function before = one.jit(including("<config/k.h>"));
    one.add_header("config/k.h", defining(2));
    CHECK(one.jit(including("<config/k.h>"))().value<int>() == 2);
    CHECK(before().value<int>() == 1);
    CHECK_FAILS(CompileError, runtime().jit(including("<config/k.h>"))(), "config/k.h",
                "not found");
  }

  // The rest of the key.

  TEST_CASE("each option that changes code is in the key") {
    check_flips({}, {{"target", "parallel"},
                     {"opt", 1},
                     {"fastmath", true},
                     {"fastmath", "nnan"},
                     {"fma", false},
                     {"error_model", "python"},
                     {"inline", "never"},
                     {"forceinline", true},
                     {"defines", "A=1"},
                     {"defines", "A=2"},
                     {"include_dirs", "elsewhere"},
                     {"specialize", "n"}});
  }

  TEST_CASE("on cuda, so are its own options and the architecture") {
    in_fresh_process_with_nvrtc([] {
      check_flips({{"target", "cuda"}, {"arch", "sm_90"}},
                  {{"arch", "sm_80"}, {"max_registers", 32}, {"fastmath", true}, {"fma", false}});
    });
  }

  TEST_CASE_FIXTURE(Workspace, "options that change no code are not in the key") {
    CHECK(run_number(runtime(), 1, {{"target", "parallel"}, {"threads", 2}}) == Cache::miss);
    CHECK(run_number(runtime(), 1, {{"parallel", true}, {"threads", 3}}) == Cache::disk);
    CHECK(run_number(runtime(), 1, {{"target", "PARALLEL"}, {"opt", 3}, {"cuda.opt", 1}}) ==
          Cache::disk);
  }

  TEST_CASE_FIXTURE(Workspace, "argument types and layouts are in the key") {
    const auto second_of = [&](const View& view) {
      const Result result =
          runtime().jit("template <class T> T f(ndarray<T> a) { return a[1]; }")(view);
      return fmt::format("{} {}", result.value<double>(), name(result.report().cache));
    };
    std::vector<double> doubles{1, 2, 3};
    std::vector<float> floats{4, 5, 6};
    CHECK(second_of(doubles) == "2 miss");
    CHECK(second_of(floats) == "5 miss");
    CHECK(second_of(View(doubles.data(), {2}, {16})) == "3 miss");
    CHECK(second_of(View(doubles.data() + 1, {2})) == "3 disk");
  }

  TEST_CASE_FIXTURE(Workspace, "the key names the processor") {
    run_number(runtime(), 1);
    unsigned model = 1, unused = 0, features = 0, old_features = 0;
    asm("cpuid" : "+a"(model), "=b"(unused), "+c"(features), "=d"(old_features));
    CHECK_HAS(messages.text(LogLevel::debug),
              "\nmachine = ", fmt::format("-{:x}-{:x}-{:x}-", model, features, old_features));
  }

  TEST_CASE_FIXTURE(Workspace, "another build of the compiler misses, and a mere copy hits") {
    const std::string main = sources.write("main.cpp", returning(1));
    CHECK(command({"run", main})["cache"] == "miss");

    const Scratch copy;
    for (const char* library : {"libjitrun.so.2", "libjitrun-compiler.so"}) {
      fs::copy_file(library_folder() / library, copy / library);
    }
    const Environment with_copy{{"LD_LIBRARY_PATH", library_path_with(copy.path())}};
    CHECK(command({"run", main}, with_copy)["cache"] == "disk");
    change_build_id(copy / "libjitrun-compiler.so");
    CHECK(command({"run", main}, with_copy)["cache"] == "miss");
  }

  TEST_CASE_FIXTURE(Workspace, "the key depends on neither the process nor the working folder") {
    for (const fs::path folder : {"here", "thère too"}) {
      sources.write(folder / "k.h", defining(1));
      sources.write(folder / "main.cpp",
                    "#include \"k.h\"\ntemplate <class T> T f(ndarray<T> a) { return a[0] + K; }");
    }
    const auto run = [&](const fs::path& file, const fs::path& folder) {
      const Json report = command({"run", file, "a=2,3"}, {}, folder);
      CHECK(report["return"] == 3);
      return report["cache"].get<std::string>();
    };
    CHECK(run("main.cpp", sources / "here") == "miss");
    CHECK(run("here/main.cpp", sources.path()) == "disk");
    CHECK(run(sources / "thère too/main.cpp", "/") == "disk");
    CHECK(files_in(cache.path(), ".kernel").size() == 1);
  }

  // Damage.

  TEST_CASE_FIXTURE(Workspace, "a damaged entry is a miss, and is replaced") {
    const std::map<std::string, void (*)(std::string&)> damages{
        {"emptied", [](std::string& bytes) { bytes.clear(); }},
        {"halved", [](std::string& bytes) { bytes.resize(bytes.size() / 2); }},
        {"one bit flipped", [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; }},
        {"lengthened", [](std::string& bytes) { bytes += '\n'; }}};
    run_number(runtime(), 1);
    for (const auto& [what, damage] : damages) {
      INFO(what);
      for (const char* extension : {".module", ".kernel"}) {
        std::string bytes = read_file(only_file(extension));
        damage(bytes);
        overwrite(only_file(extension), bytes);
      }
      CHECK(run_number(runtime(), 1) == Cache::miss);
      CHECK(run_number(runtime(), 1) == Cache::disk);
    }
  }

  TEST_CASE_FIXTURE(Workspace, "an entry too large to read is a miss, and is replaced") {
    run_number(runtime(), 1);
    for (const char* extension : {".module", ".kernel"})
      std::filesystem::resize_file(only_file(extension), 1L << 40);
    CHECK(runtime().cache_entries().size() == 1);
    CHECK(run_number(runtime(), 1) == Cache::miss);
    CHECK(run_number(runtime(), 1) == Cache::disk);
  }

  TEST_CASE_FIXTURE(Workspace, "a sound entry of another format version is a miss") {
    run_number(runtime(), 1);
    const auto set_version = [&](char version) {
      std::string bytes = read_file(only_file(".kernel"));
      REQUIRE(bytes.starts_with("jitrun cache 1 "));
      bytes[bytes.find('1')] = version;
      bytes.resize(bytes.size() - digest("").size());
      overwrite(only_file(".kernel"), bytes + digest(bytes));
    };
    set_version('1');
    CHECK(run_number(runtime(), 1) == Cache::disk);
    set_version('2');
    CHECK(run_number(runtime(), 1) == Cache::miss);
  }

  TEST_CASE_FIXTURE(Workspace, "a sound entry under another's name is a miss") {
    run_number(runtime(), 1);
    const std::string other = read_file(only_file(".kernel"));
    runtime().clear_cache();
    run_number(runtime(), 2);
    overwrite(only_file(".kernel"), other);
    CHECK(run_number(runtime(), 2) == Cache::miss);
  }

  TEST_CASE_FIXTURE(Workspace, "a pipe in an entry's place does not block") {
    run_number(runtime(), 1);
    const fs::path entry = only_file(".kernel");
    fs::remove(entry);
    REQUIRE(::mkfifo(entry.c_str(), 0600) == 0);
    CHECK(run_number(runtime(), 1) == Cache::miss);
    CHECK(run_number(runtime(), 1) == Cache::disk);
  }

  TEST_CASE_FIXTURE(Workspace, "the folder is removed under a running host") {
    const Runtime one = runtime();
    run_number(one, 1);
    fs::remove_all(cache.path());
    CHECK(run_number(one, 2) == Cache::miss);
    CHECK(run_number(runtime(), 2) == Cache::disk);
  }

  // Other users.

  TEST_CASE("the folder and its files are private, whatever the umask") {
    in_fresh_process([] {
      ::umask(0);
      const Scratch parent;
      run_number(Runtime({.cache_dir = parent / "new/cache"}), 1);
      // Whoever can write the folder above could put another cache in this one's place.
      for (const fs::directory_entry& made : fs::recursive_directory_iterator(parent.path())) {
        CAPTURE(made.path());
        CHECK((made.status().permissions() & (fs::perms::group_all | fs::perms::others_all)) ==
              fs::perms::none);
      }
    });
  }

  TEST_CASE_FIXTURE(Workspace, "a folder that others can write is neither read nor written") {
    run_number(runtime(), 1);
    for (const fs::perms writable : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(cache.path(), fs::perms::owner_all | writable);
      Messages log;
      const Runtime one({.cache_dir = cache.path(), .log = log.callback()});
      CHECK(run_number(one, 1) == Cache::miss);
      CHECK(run_number(one, 2) == Cache::miss);
      CHECK(files_in(cache.path(), ".kernel").size() == 1);
      CHECK(log.at(LogLevel::warning).size() == 1);
      CHECK_HAS(log.text(LogLevel::warning), "other users can write", cache.path().string(), "700");
    }
  }

  TEST_CASE_FIXTURE(Workspace, "a file that others can write is not loaded") {
    run_number(runtime(), 1);
    for (const fs::perms writable : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(only_file(".kernel"), writable, fs::perm_options::add);
      CHECK(run_number(runtime(), 1) == Cache::miss);
    }
    fs::rename(only_file(".kernel"), sources / "elsewhere");
    run_number(runtime(), 1);
    const fs::path entry = only_file(".kernel");
    fs::remove(entry);
    fs::create_symlink(sources / "elsewhere", entry);
    CHECK(run_number(runtime(), 1) == Cache::miss);

    // Only root can give a file away.
    if (::chown(entry.c_str(), ::geteuid() + 1, -1) == 0)
      CHECK(run_number(runtime(), 1) == Cache::miss);
  }

  // Nowhere to write.

  TEST_CASE_FIXTURE(Workspace, "the folder follows JITRUN_CACHE_DIR, XDG_CACHE_HOME, then HOME") {
    const auto folder = [&](std::optional<std::string> own, std::optional<std::string> xdg) {
      return command({"cache", "info"}, {{"JITRUN_CACHE_DIR", own},
                                         {"XDG_CACHE_HOME", xdg},
                                         {"HOME", sources / "home"}})["folder"]
          .get<std::string>();
    };
    CHECK(folder(sources / "own", sources / "xdg") == sources / "own");
    CHECK(folder({}, sources / "xdg") == sources / "xdg/jitrun");
    CHECK(folder({}, "relative") == sources / "home/.cache/jitrun");
    CHECK(folder({}, {}) == sources / "home/.cache/jitrun");
  }

  TEST_CASE("no HOME") {
    in_fresh_process([] {
      for (const char* name : {"JITRUN_CACHE_DIR", "XDG_CACHE_HOME", "HOME"}) ::unsetenv(name);
      Messages log;
      const Runtime runtime({.log = log.callback()});
      CHECK(run_number(runtime, 1) == Cache::miss);
      CHECK(run_number(runtime, 2) == Cache::miss);
      CHECK(run_number(runtime, 1) == Cache::memory);
      CHECK(runtime.cache_info().folder.empty());
      CHECK(log.at(LogLevel::warning).size() == 1);
      CHECK_HAS(log.text(LogLevel::warning), "JITRUN_CACHE_DIR", "HOME");
    });
  }

  TEST_CASE_FIXTURE(Workspace, "a file stands where the folder should") {
    const Runtime one({.cache_dir = sources.write("file", "mine"), .log = messages.callback()});
    CHECK(run_number(one, 1) == Cache::miss);
    CHECK(messages.at(LogLevel::warning).size() == 1);
    CHECK_HAS(messages.text(LogLevel::warning), "Not a directory");
    CHECK(read_file(sources / "file") == "mine");
  }

  TEST_CASE("a read-only folder still gives hits") {
    in_fresh_process([] {
      Workspace space;
      run_number(space.runtime(), 1);
      for (const fs::path& file : fs::directory_iterator(space.cache.path())) {
        fs::permissions(file, fs::perms::owner_read);
      }
      fs::permissions(space.cache.path(), fs::perms::owner_read | fs::perms::owner_exec);
      give_up_capabilities();

      const Runtime runtime = space.runtime();
      CHECK(run_number(runtime, 1) == Cache::disk);
      CHECK(space.messages.text(LogLevel::warning) == "");
      CHECK(run_number(runtime, 2) == Cache::miss);
      CHECK(run_number(runtime, 3) == Cache::miss);
      CHECK(space.messages.at(LogLevel::warning).size() == 1);
      CHECK_HAS(space.messages.text(LogLevel::warning), "Permission denied");
      fs::permissions(space.cache.path(), fs::perms::owner_all);
    });
  }

  TEST_CASE("a full disk") {
    in_fresh_process([] {
      Workspace space;
      run_number(space.runtime(), 1);
      // The limit binds files in memory too: leave room for the code, but not for its whole entry.
      rlimit limit{};
      ::getrlimit(RLIMIT_FSIZE, &limit);
      const rlimit usual = limit;
      limit.rlim_cur = fs::file_size(space.only_file(".kernel")) - 100;
      std::signal(SIGXFSZ, SIG_IGN);
      REQUIRE(::setrlimit(RLIMIT_FSIZE, &limit) == 0);
      const Runtime runtime = space.runtime();
      CHECK(run_number(runtime, 2) == Cache::miss);
      CHECK(run_number(runtime, 3) == Cache::miss);
      ::setrlimit(RLIMIT_FSIZE, &usual);

      CHECK(space.messages.at(LogLevel::warning).size() == 1);
      CHECK_HAS(space.messages.text(LogLevel::warning), "File too large");
      CHECK(files_in(space.cache.path(), ".kernel").size() == 1);
      CHECK(files_in(space.cache.path(), ".partial").empty());
    });
  }

  // Bounds.

  TEST_CASE_FIXTURE(Workspace, "with room for 5 of 20 kernels, the one in constant use survives") {
    run_number(runtime(), 0);
    const std::int64_t cap = bytes_on_disk() * 11 / 2;
    const Runtime one = runtime(cap);
    for (int number = 1; number < 20; ++number) {
      run_number(one, number);
      // A use counts whether it is served from disk or from memory.
      CHECK(run_number(number < 10 ? runtime(cap) : one, 0) != Cache::miss);
      CHECK(bytes_on_disk() <= cap);
    }
    CHECK(one.cache_info().entries >= 4);
    CHECK(run_number(runtime(cap), 0) == Cache::disk);
    CHECK(run_number(runtime(cap), 19) == Cache::disk);
    CHECK(run_number(runtime(cap), 1) == Cache::miss);
  }

  TEST_CASE_FIXTURE(Workspace, "an entry larger than the cap is not kept") {
    CHECK(run_number(runtime(100), 1) == Cache::miss);
    CHECK(bytes_on_disk() == 0);
    CHECK_FAILS(OptionError, runtime(-1), "cache_max_bytes", "-1");
  }

  TEST_CASE_FIXTURE(Workspace, "pruning and clearing touch only our files") {
    const std::string id(32, 'a');
    const std::vector<std::string> foreign{
        "notes.txt",        "model.kernel",        id,
        id + ".kernel.bak", id + ".kernel/inside", "sub/" + id + ".kernel"};
    for (const std::string& name : foreign) cache.write(name, "mine");
    fs::create_symlink("notes.txt", cache / (id + ".manifest"));

    const Runtime one = runtime();
    const Function loaded = one.jit(returning(1));
    loaded();
    run_number(one, 2);
    CHECK(one.cache_info().entries == 2);
    one.prune_cache(one.cache_info().bytes / 2 + 50);
    CHECK(one.cache_info().entries == 1);
    CHECK(run_number(runtime(), 2) == Cache::disk);
    one.clear_cache();
    CHECK(one.cache_info().bytes == 0);
    CHECK(loaded().value<int>() == 1);
    CHECK(run_number(one, 2) == Cache::miss);

    for (const std::string& name : foreign) CHECK(read_file(cache / name) == "mine");
    CHECK(fs::is_symlink(cache / (id + ".manifest")));
  }

  TEST_CASE("the memory cache forgets what was used least recently") {
    RecentlyUsed<int> map(3);
    const auto held = [&] {
      std::string keys;
      for (const char* key : {"a", "b", "c", "d", "e"}) keys += map.find(key) ? key : "";
      return keys;
    };
    for (const char* key : {"a", "b", "c"}) map.put(key, std::make_shared<int>());
    map.find("a");
    map.put("d", std::make_shared<int>());
    CHECK(held() == "acd");
    map.put("e", std::make_shared<int>(), 2);
    CHECK(held() == "de");
    map.put("a", std::make_shared<int>(), 4);
    CHECK(map.find("a") == nullptr);
  }

  TEST_CASE_FIXTURE(Workspace, "ever new specialize values keep a bounded number of kernels") {
    constexpr int bound = limits::specializations;
    const int before = count_loaded_kernels();
    const Function square = runtime(0).jit("int f(int n) { return n * n; }", {{"specialize", "n"}});
    for (int n = 0; n < (long_tests() ? 1000 : bound + 4); ++n)
      CHECK(square(n).value<int>() == n * n);
    CHECK(count_loaded_kernels() - before == bound);

    const Result again = square(1);
    CHECK(again.value<int>() == 1);
    // The bytes of unloaded code are kept for longer, but not for ever.
    CHECK(again.report().cache == (long_tests() ? Cache::miss : Cache::memory));
  }

  // The command.

  TEST_CASE_FIXTURE(Workspace, "jitrun cache info, list, prune and clear") {
    CHECK(command({"cache", "list"}) == Json::array());
    std::vector<float> a(3);
    runtime().jit("void older(ndarray<float> a) {}")(a);
    runtime().jit("void newer(int n) {}")(1);

    CHECK(command({"cache", "info"}, {{"JITRUN_CACHE_MAX_MB", "7"}}) ==
          Json{{"folder", cache.path()},
               {"entries", 2},
               {"bytes", bytes_on_disk()},
               {"max_bytes", 7 << 20}});
    const Json list = command({"cache", "list"});
    REQUIRE(list.size() == 2);
    CHECK(list[0]["description"] == "newer(int32) on cpu");
    CHECK(list[1]["description"] == "older(float32[1d]) on cpu");
    CHECK(list[0]["bytes"] ==
          fs::file_size(cache / (list[0]["id"].get<std::string>() + ".kernel")));
    CHECK(list[0]["id"] == runtime().cache_entries()[0].id);

    const Environment here{{"JITRUN_CACHE_DIR", cache.path()}};
    CHECK_HAS(run_jitrun({"cache", "info"}, here).out, cache.path().string(), "entries: 2",
              "1024 MiB");
    CHECK_HAS(run_jitrun({"cache", "list"}, here).out, "newer(int32) on cpu", "older(");

    CHECK(command({"cache", "prune"})["entries"] == 2);
    CHECK(command({"cache", "prune", "--max-mb", "0"})["entries"] == 0);
    run_number(runtime(), 1);
    CHECK(command({"cache", "clear"})["entries"] == 0);
    CHECK(bytes_on_disk() == 0);
  }
}

}  // namespace jitrun::test
