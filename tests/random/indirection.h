// Roundabout ways to keep, reach and assign a value, which an analysis must follow or give up on.
//
// The three compose: any variable can be reached through any aliases, and assigned in any way. The
// value may be a pointer, an offset, a bound, a step or an element, so `type` is C++ text.
#pragma once

#include <span>

#include "tests/random/outline.h"

namespace jitrun::test {

class Indirection {
 public:
  explicit Indirection(Outline& outline);

  /// Declares a variable before the loop, and returns it as an lvalue.
  std::string variable(const std::string& type, const std::string& initial);
  /// Returns another lvalue for `place`, which is declared before the loop.
  std::string alias(const std::string& type, const std::string& place);
  /// Returns one statement that assigns `value` to `place`, perhaps through an alias of its own.
  std::string assignment(const std::string& type, const std::string& place,
                         const std::string& value);
  /// Returns an expression that gives `value`, or now and then `decoy`. The decoy is what an
  /// analysis would take it to be if it missed an assignment.
  std::string conceal(const std::string& type, const std::string& decoy, const std::string& value);

  /// In these texts, #V is the type, #L the place, #W the value and #N a number of their own.
  struct Idiom {
    const char* statement;
    const char* result = "";
    const char* global = "";  ///< What it needs at namespace scope.
  };

 private:
  struct Instance {
    std::string statement, result;
  };

  std::vector<Idiom> choose_some(std::span<const Idiom> idioms, int direct_percent);
  Instance instantiate(const Idiom& idiom, const std::string& type, const std::string& place,
                       const std::string& value);
  std::string declare(const Instance& instance);

  Outline& outline_;
  int alias_percent_;  // How often this program reaches a variable through an alias.
  // A program has only a few of each, so that it often uses one twice.
  std::vector<Idiom> variables_, aliases_, assignments_, readings_;
};

}  // namespace jitrun::test
