// jitrun is a guest in another's process: it shows only its API, prints nothing, starts no other
// process, and leaves the host's libraries and settings as it found them.
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <unistd.h>
#include <xmmintrin.h>
#include <algorithm>
#include <atomic>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <fstream>
#include <limits>
#include <locale>
#include <thread>

#include "tests/fixtures/fixtures.h"

namespace jitrun::test {
namespace {

Finished run_host(const std::string& name, const Environment& environment = {}) {
  return run_process({binary_folder() / "test-hosts" / (name + "_host")}, environment);
}

template <class T>
std::vector<T> read_array(std::ifstream& file, std::uint64_t offset, std::size_t count) {
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return items;
}

// The mangled names that a library defines in its dynamic symbol table.
std::vector<std::string> exports_of(const std::string& library) {
  std::ifstream file(library_folder() / library, std::ios::binary);
  const Elf64_Ehdr header = read_array<Elf64_Ehdr>(file, 0, 1)[0];
  const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  std::vector<std::string> names;
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_DYNSYM) continue;
    const Elf64_Shdr& strings = sections[table.sh_link];
    const auto text = read_array<char>(file, strings.sh_offset, strings.sh_size);
    for (const Elf64_Sym& symbol :
         read_array<Elf64_Sym>(file, table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
      if (symbol.st_shndx != SHN_UNDEF) names.emplace_back(&text[symbol.st_name]);
    }
  }
  return names;
}

// Whether this is a member of namespace jitrun, or its type information, and is not a part of a
// private implementation class; or is a function of the C interface.
bool looks_public(const std::string& symbol) {
  if (symbol.starts_with("jitrun_")) return true;
  const bool is_ours = symbol.starts_with("_Z") && symbol.find("6jitrun") <= 5;
  return is_ours && !has(symbol, "4Impl") && !has(symbol, "6Access");
}

// Those of Debian's shared LLVM libraries that are installed.
std::vector<std::string> installed_llvms() {
  std::vector<std::string> found;
  for (const char* name :
       {"libLLVM-14.so.1", "libLLVM-15.so.1", "libLLVM.so.19.1", "libLLVM.so.22.1"}) {
    const fs::path library = fs::path("/usr/lib/x86_64-linux-gnu") / name;
    if (fs::exists(library)) found.push_back(library);
  }
  return found;
}

template <class Result, class... Args>
Result call(void* library, const char* function, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(::dlsym(library, function))(args...);
}

// Makes an empty module with the host's LLVM, and returns its text.
std::string use_llvm(void* llvm) {
  void* context = call<void*>(llvm, "LLVMContextCreate");
  void* module = call<void*>(llvm, "LLVMModuleCreateWithNameInContext", "host", context);
  char* printed = call<char*>(llvm, "LLVMPrintModuleToString", module);
  std::string text = printed;
  call<void>(llvm, "LLVMDisposeMessage", printed);
  call<void>(llvm, "LLVMContextDispose", context);
  return text;
}

// Everything about a process that a library might be tempted to change.
std::map<std::string, std::string> host_state() {
  std::map<std::string, std::string> state;
  sigset_t blocked;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    state[fmt::format("signal {}", signal)] = fmt::format(
        "{} {}", reinterpret_cast<void*>(action.sa_handler), ::sigismember(&blocked, signal));
  }
  stack_t alternate{};
  ::sigaltstack(nullptr, &alternate);
  state["signal stack"] = fmt::format("{}", alternate.ss_sp);
  state["rounding"] = std::to_string(std::fegetround());
  state["SSE mode"] = std::to_string(_mm_getcsr() & ~_MM_EXCEPT_MASK);
  state["C locale"] = std::setlocale(LC_ALL, nullptr);
  state["C++ locale"] = std::locale().name();
  state["folder"] = fs::current_path();
  state["new handler"] = fmt::format("{}", reinterpret_cast<void*>(std::get_new_handler()));
  state["terminate handler"] = fmt::format("{}", reinterpret_cast<void*>(std::get_terminate()));
  for (char** variable = environ; *variable != nullptr; ++variable)
    state["environment"] += *variable;
  return state;
}

void check_state_is(const std::map<std::string, std::string>& before) {
  for (const auto& [what, now] : host_state()) CHECK_MESSAGE((now == before.at(what)), what);
}

// A compile, a warning, a parallel loop, a failed call and a failed compile.
void do_a_bit_of_everything() {
  CHECK(jit(parallel_sum, {{"fastmath", true}, {"threads", 3}})(1000).value<int>() == 499500);
  const Function warns = jit("void f(int x) { assert(x == 0); }", {{"target", "parallel"}});
  CHECK_FAILS(KernelError, warns(1), "x == 0");
  CHECK(warns.warnings().size() == 1);
  CHECK_FAILS(CompileError, jit("int f() { return missing; }")(), "missing");
}

// Switches C and C++ to decimal commas. The C locale is built here, since few machines have one.
void use_decimal_commas(const Scratch& folder) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  std::locale::global(std::locale(std::locale::classic(), new Commas));

  const std::string definition = folder.write(
      "definition",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  run_process({"localedef", "--force", "--inputfile", definition, folder / "commas"});
  if (!fs::exists(folder / "commas/LC_NUMERIC")) {
    return skip("localedef cannot build a C locale with decimal commas");
  }
  ::setenv("LOCPATH", folder.path().c_str(), 1);
  REQUIRE(std::setlocale(LC_NUMERIC, "commas") != nullptr);
  REQUIRE(std::to_string(0.5) == "0,500000");
}

}  // namespace

TEST_SUITE("host") {
  // Symbols and libraries.

  TEST_CASE("only the public API is exported") {
    std::vector<std::string> names = exports_of("libjitrun.so");
    CHECK(std::ranges::count(names, "_ZN6jitrun15default_runtimeEv") == 1);
    std::erase_if(names, looks_public);
    CHECK(names == std::vector<std::string>{});
    names = exports_of("libjitrun-compiler.so");
    std::ranges::sort(names);
    CHECK(names == std::vector<std::string>{"jitrun_compiler", "jitrun_opt"});
  }

  TEST_CASE("the host loads its own LLVM, before or after ours") {
    if (installed_llvms().empty()) return skip("no shared LLVM library is installed");
    for (const std::string& library : installed_llvms()) {
      for (const bool ours_first : {false, true}) {
        INFO(library, ours_first ? " after ours" : " before ours");
        in_fresh_process([&] {
          if (ours_first) run_number(default_runtime(), 1);
          void* llvm = ::dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
          REQUIRE(llvm != nullptr);
          CHECK_HAS(use_llvm(llvm), "ModuleID = 'host'");
          CHECK(run_number(default_runtime(), 2) == Cache::miss);
          CHECK_HAS(use_llvm(llvm), "ModuleID = 'host'");
        });
      }
    }
  }

  TEST_CASE("the host has its own spdlog and fmt") {
    const Finished host = run_host("spdlog", {{"JITRUN_LOG", "debug"}});
    CHECK(host.status == 0);
    CHECK(host.out == "host: answer 42, loggers 1\n");
    CHECK_HAS(host.err, "[jitrun] [info] twice(int32) on cpu: cache", "[jitrun] [debug] key of");
  }

  // Lifetimes.

  TEST_CASE("a Function in a static works before and after main") {
    const Scratch cache;
    for (const char* state : {"cold", "warm"}) {
      CAPTURE(state);
      const Finished host = run_host("static", {{"JITRUN_CACHE_DIR", cache.path()}});
      CHECK(host.status == 0);
      CHECK(host.out == "before main: 499500\nin main: 499500\nafter main: 499500\n");
      CHECK(host.err == "");
    }
  }

  TEST_CASE("code outlives its Runtime, and is unloaded with the last copy of its Function") {
    const int before = count_loaded_kernels();
    std::optional<Function> original = Runtime().jit(returning(5));
    const Result result = (*original)();
    std::optional<Function> copy = original;
    original.reset();
    CHECK((*copy)().value<int>() == 5);
    CHECK(count_loaded_kernels() == before + 1);
    copy.reset();
    CHECK(count_loaded_kernels() == before);
    CHECK(result.value<int>() == 5);
  }

  TEST_CASE("two registrations of one source do not share its variables") {
    const std::string source = "int calls = 0; int count() { return ++calls; }";
    const Function first = jit(source);
    CHECK(first().value<int>() == 1);
    CHECK(jit(source)().value<int>() == 1);
    CHECK(first().value<int>() == 2);
  }

  TEST_CASE("a warm call allocates nothing") {
    CHECK(run_host("allocation").out ==
          "cpu: some when cold, 0 when warm\nparallel: some when cold, 0 when warm\n");
  }

  // The host's settings. That nothing is printed is checked for every fresh process.

  TEST_CASE("signals, modes, locale and environment are left alone") {
    in_fresh_process([] {
      const auto before = host_state();
      do_a_bit_of_everything();
      check_state_is(before);
    });
  }

  TEST_CASE("NVRTC leaves them alone too") {
    in_fresh_process_with_nvrtc([] {
      const auto before = host_state();
      const Function sum = jit(parallel_sum, {{"target", "cuda"}, {"arch", "sm_90"}});
      CHECK(sum.compile(std::vector<Arg>{1000}) == Cache::miss);
      check_state_is(before);
    });
  }

  TEST_CASE("the host's floating-point mode is kept, and does not get into cached code") {
    in_fresh_process([] {
      std::fesetround(FE_UPWARD);
      _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
      const auto before = host_state();
      do_a_bit_of_everything();
      CHECK(jit("double f() { return sqrt(3.0); }")().value<double>() == 0x1.bb67ae8584caap0);
      check_state_is(before);
    });
  }

  TEST_CASE("a host with decimal commas") {
    in_fresh_process([] {
      const Scratch folder;
      use_decimal_commas(folder);
      const std::string source = "double f(double x, int n) { return x + n + 0.5 + QUARTER; }";
      const Options options{{"defines", "QUARTER=0.25"}, {"specialize", {"x", "n"}}};
      for (const Cache expected : {Cache::miss, Cache::disk}) {
        const Function f = Runtime().jit(source, options);
        CHECK(f(0.0, 0).value<double>() == 0.75);
        const Result result = f(0.125, 1000);
        CHECK(result.value<double>() == 1000.875);
        CHECK(result.report().cache == expected);
      }
    });
  }

  TEST_CASE("the host's signals are not delivered to our threads") {
    in_fresh_process([] {
      do_a_bit_of_everything();
      sigset_t signals;
      ::sigemptyset(&signals);
      ::sigaddset(&signals, SIGUSR1);
      ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
      ::kill(::getpid(), SIGUSR1);  // A worker that took this would end the process.
      int taken = 0;
      ::sigwait(&signals, &taken);
      CHECK(taken == SIGUSR1);
    });
  }

  TEST_CASE("no other process is started") {
    in_fresh_process([] {
      static volatile std::sig_atomic_t child_ended = 0;
      struct sigaction action{};
      action.sa_handler = [](int) { child_ended = 1; };
      action.sa_flags = SA_RESTART;
      ::sigaction(SIGCHLD, &action, nullptr);
      do_a_bit_of_everything();
      CHECK(child_ended == 0);
      run_jitrun({"options"});
      CHECK(child_ended == 1);
    });
  }

  TEST_CASE("integer division never kills the process") {
    in_fresh_process([] {
      constexpr int least = std::numeric_limits<int>::min();
      const std::string source = "int f(int a, int b) { return a / b + a % b; }";
      const Function numpy = jit(source);
      CHECK(numpy(7, 0).value<int>() == 0);
      CHECK(numpy(least, -1).value<int>() == least);
      const Function python = jit(source, {{"error_model", "python"}});
      CHECK_FAILS(KernelError, python(7, 0), "by zero");
      CHECK(python(least, -1).value<int>() == least);
    });
  }

  // The log.

  TEST_CASE("a callback takes the log, at every level, instead of standard error") {
    in_fresh_process([] {
      ::setenv("JITRUN_LOG", "debug", 1);
      Messages log;
      run_number(Runtime({.log = log.callback()}), 1, {{"target", "parallel"}});
      CHECK_HAS(log.text(LogLevel::debug), "key of");
      CHECK_HAS(log.text(LogLevel::info), "answer() on parallel: cache miss");
      CHECK_HAS(log.text(LogLevel::warning), "<source>:1:", "no parallel loop");
    });
  }

  TEST_CASE("the callback gets one message at a time") {
    const Scratch cache;
    std::atomic<int> inside = 0;
    const Runtime runtime({.cache_dir = cache.path(), .log = [&](LogLevel, std::string_view) {
                             CHECK(++inside == 1);
                             std::this_thread::sleep_for(std::chrono::milliseconds(2));
                             --inside;
                           }});
    together(4, [&](int) { run_number(runtime, 1); });
  }

  TEST_CASE("a callback that throws does not fail the call, or make us print") {
    in_fresh_process([] {
      const Runtime runtime(
          {.log = [](LogLevel, std::string_view) { throw std::runtime_error("the log is full"); }});
      CHECK(run_number(runtime, 1) == Cache::miss);
    });
  }
}

}  // namespace jitrun::test
