// A function in the making, whose loop has a small body and much around it.
//
// In a plain loop anything may depend on anything, since the serial answer is always the right one.
// In a prange loop, an iteration writes only its own elements and the reductions.
#pragma once

#include <set>

#include "tests/random/program.h"
#include "tests/random/writer.h"

namespace jitrun::test {

/// What may make a loop hard to get right. Most programs have only one or two: a wrong proof shows
/// only in a loop that nothing else keeps serial.
enum class Hazard : std::uint8_t {
  dependences,     ///< Subscripts that may collide, and arguments that overlap.
  pointers,        ///< Pointers that come by a roundabout way.
  integers,        ///< Bounds, steps and offsets that do.
  trip_counts,     ///< Indices that are narrow or wrap, and bounds or steps that change.
  reductions,      ///< And updates that only look like one.
  hidden_effects,  ///< Writes in destructors, through function pointers and so on.
  surroundings,    ///< The addresses and the types of outer objects.
  count,
};

struct Outline {
  Outline(std::uint64_t seed, Target target, bool is_prange);

  /// True `percent` times in 100 if the program has this hazard, and otherwise never.
  bool risks(Hazard hazard, int percent);
  /// Adds a parameter, and returns its name.
  std::string add_operand(const char* stem, Operand operand);
  /// Adds a statement before the loop. Its holes must be uniform: `$t`, `$b`, `$i` or `$C`.
  void prepare(const std::string& pattern, Type type = types::int32);
  /// Adds a statement after the loop that stores `value` where it will be compared.
  void report(const std::string& value, Type type);
  /// Adds a declaration at namespace scope.
  void define(const std::string& text);

  const bool is_prange;
  Program program;
  Writer writer;
  Dice& dice = writer.dice;
  Scope outer;  ///< Before the loop.
  Scope scope;  ///< In the loop's body, where `k` is a small number that follows the index.
  std::vector<Code> before, after;
  std::vector<Rule> required;  ///< Statements that the body must have.

 private:
  std::set<Hazard> hazards_;
};

}  // namespace jitrun::test
