// What the tests share: targets, messages, files and processes.
#pragma once

#include <jitrun/jitrun.hpp>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <functional>
#include <map>
#include <ostream>

namespace doctest {

template <>
struct StringMaker<const char*> {
  static String convert(const char* text) { return text; }
};

template <class T>
struct StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& values) {
    String text = "[";
    for (std::size_t k = 0; k < std::min<std::size_t>(values.size(), 24); ++k)
      text += toString(values[k]) + " ";
    return text + "]";
  }
};

}  // namespace doctest

namespace jitrun::test {

// Skips.

/// The exit status that CTest reports as skipped.
inline constexpr int skip_status = 77;
/// What such a run prints before its reasons.
inline constexpr std::string_view skip_heading = "Not run here:\n";

/// Records that a test, or a part of one, cannot run here. The caller leaves that part out.
void skip(std::string_view reason);
/// A line for each of those.
const std::string& skip_report();

// Targets.

/// Thrown where a test goes no further without a GPU, or without NVRTC.
struct Skipped {};

bool has_gpu();
bool has_nvrtc();
inline constexpr Target cuda = Target::cuda;

/// Throws Skipped if there is no GPU.
void need_gpu();
int cuda_skip_count();

/// These run `body` once for each target. A Skipped is counted, or with JITRUN_REQUIRE_GPU=1 fails.
void on_targets(std::initializer_list<Target> targets, const std::function<void(Target)>& body);
inline void on_every_target(const std::function<void(Target)>& body) {
  on_targets({Target::cpu, Target::parallel, Target::cuda}, body);
}
inline void on_cpu_targets(const std::function<void(Target)>& body) {
  on_targets({Target::cpu, Target::parallel}, body);
}
inline void on_cuda(const std::function<void()>& body) {
  on_targets({Target::cuda}, [&](Target) { body(); });
}

/// Adds the target. For cuda with no GPU it adds an architecture too, so that code still compiles.
Options with_target(Target target, Options options = {});

/// A Function whose calls, where there is no GPU, compile to a cubin and then throw Skipped.
class Kernel {
 public:
  Kernel(Function function) : function(std::move(function)) {}
  Kernel(Target target, std::string_view source, Options options = {})
      : function(jit(source, with_target(target, std::move(options)))) {}

  template <class... Args>
  Result operator()(Args&&... args) const {
    return function.call(ready({Arg(std::forward<Args>(args))...}));
  }
  template <class... Args>
  Result launch(const LaunchConfig& config, Args&&... args) const {
    return function.launch(config, ready({Arg(std::forward<Args>(args))...}));
  }
  template <class... Args>
  std::string inspect(Listing listing, Args&&... args) const {
    return function.inspect(listing, std::vector<Arg>{Arg(std::forward<Args>(args))...});
  }
  template <class... Args>
  Cache compile(Args&&... args) const {
    return function.compile(std::vector<Arg>{Arg(std::forward<Args>(args))...});
  }

  Function function;

 private:
  std::vector<Arg> ready(std::vector<Arg> args) const;
};

// Messages.

inline constexpr const char* no_error = "(no error)";

/// The message of the E that `action` throws, or no_error.
template <class E, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const E& error) {
    return error.what();
  }
  return no_error;
}

/// Checks that `text` holds each of the strings that follow.
#define CHECK_HAS(text, ...)                                                \
  do {                                                                      \
    const std::string checked_text = std::string() + (text);                \
    for (const std::string& part : std::vector<std::string>{__VA_ARGS__}) { \
      INFO("looking for: ", part, "\nin: ", checked_text);                  \
      CHECK(checked_text.find(part) != std::string::npos);                  \
    }                                                                       \
  } while (false)

/// Checks that `statement` throws E, with a message that holds each of the strings that follow.
#define CHECK_FAILS(E, statement, ...) \
  CHECK_HAS(::jitrun::test::message_of<E>([&] { statement; }), __VA_ARGS__)

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// 0, 1, ..., count - 1.
template <class T = double>
std::vector<T> iota(std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t k = 0; k < count; ++k) values[k] = static_cast<T>(k);
  return values;
}

/// The elements, from wherever they are.
template <class T>
std::vector<T> to_vector(const Array& array) {
  std::vector<T> values(array.size());
  array.copy_to(values);
  return values;
}

// Files and processes.

/// A new private folder, removed with this.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  /// Makes folders as needed. Returns the file's path.
  std::string write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
/// The folder of the test binary, and of the jitrun command.
std::filesystem::path binary_folder();
/// A file of tests/kernels.
inline std::filesystem::path test_data(const std::string& name) {
  return binary_folder() / "test-data" / name;
}

struct Finished {
  int status = 0;  ///< 128 + N for signal N.
  std::string out, err;
};

/// Variables to set or, with no value, to remove.
using Environment = std::map<std::string, std::optional<std::string>>;

Finished run_process(const std::vector<std::string>& command, const Environment& environment = {},
                     const std::filesystem::path& folder = {});
Finished run_jitrun(std::vector<std::string> arguments, const Environment& environment = {},
                    const std::filesystem::path& folder = {});

}  // namespace jitrun::test
