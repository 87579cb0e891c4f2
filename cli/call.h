// A kernel, compiled and with its arguments read: what `run` runs once and `bench` many times.
#pragma once

#include <chrono>

#include "cli/arguments.h"

namespace jitrun::cli {

inline double milliseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

struct Outcome {
  std::string entry;
  Report report;  ///< With the compile's cache status.
  double compile_ms = 0;
  double run_ms = 0;
  std::vector<Named> returned;  ///< "return", or each number of a struct, as "return.x".
  std::vector<Named> arrays;    ///< The arguments, an array form's outputs, and then variables.

  const Named* try_find(const std::string& name) const;
  /// Throws ArgumentError, which starts with `flag`, if there is no such thing.
  const Named& find(const std::string& name, std::string_view flag) const;
};

class Call {
 public:
  explicit Call(const CommandLine& line);

  /// Makes sure that each outcome has `name`, as far as can be told before running. Returns the
  /// array if it exists already. Throws as Outcome::find() does.
  std::optional<Array> require(const std::string& name, std::string_view flag);

  /// Has each run start from the present arrays and variables, and report every variable.
  void make_repeatable();

  /// The outcome shares the arguments' memory, which the next run overwrites.
  Outcome run();
  /// Whether the kernel cannot change `array`, which is one of an outcome's.
  bool is_input(const Array& array) const;

 private:
  void read_out(const std::string& text, std::uint64_t seed);
  void watch(const Variable& variable);
  void collect(const Result& result, Outcome& outcome) const;

  Module module_;
  Function function_;
  std::optional<LaunchConfig> launch_;
  Arguments arguments_;
  std::optional<Array> out_;  // Where an array form is to write, if the user said.
  std::vector<Field> result_fields_;
  Cache cache_ = Cache::miss;
  double compile_ms_ = 0;
  std::vector<Named> variables_;  // Those to read back.
  std::vector<Array> originals_;  // Of arguments_.written, if the call is repeatable.
};

}  // namespace jitrun::cli
