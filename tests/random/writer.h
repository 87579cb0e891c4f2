// Writes random code from patterns, each of which is well defined however its holes are filled.
//
//   $T  a value of the pattern's type       $S  a block
//   $B  a bool                              $R  a loop's body, which may read the counter j@N
//   $I  an integer of any type              $G  the same, which may also go to done@N
//   $F  a float or a double                 $K  the block of a case
//   $X  a value of the type @X              $P  a block that threads enter together
//   $L  an index that follows k             $Q  a loop's body that threads repeat together
//   $V  a variable of the pattern's type    $M  a block for the lanes of the mask m@N
//   $C  a constant from 1 to 9              $0  the first hole again; likewise $1 and so on
//
// $t, $b and $i are the same in every iteration, or in every thread of a block.
//
//   @T  the pattern's type                  @X  another number type
//   @U  the unsigned type that @T wraps in  @N  a number that no other pattern has
//   @W  the greatest shift of @U            @M  the mask of the lanes that are here
#pragma once

#include <optional>

#include "tests/random/code.h"
#include "tests/random/dice.h"

namespace jitrun::test {

namespace types {

inline constexpr Type int32{"int32_t", DType::int32, 4}, uint32{"uint32_t", DType::uint32, 4};
inline constexpr Type int64{"int64_t", DType::int64, 8}, uint64{"uint64_t", DType::uint64, 8};
inline constexpr Type int16{"int16_t", DType::int16, 2}, uint16{"uint16_t", DType::uint16, 2};
inline constexpr Type int8{"int8_t", DType::int8, 1}, uint8{"uint8_t", DType::uint8, 1};
inline constexpr Type float32{"float", DType::float32, 4}, float64{"double", DType::float64, 8};
inline constexpr Type boolean{"bool", DType::bool_, 1}, cell{"Cell", DType::record, 16};

inline constexpr Type words[] = {int32, uint32, int64, uint64};
inline constexpr Type integers[] = {int8,  uint8,  int16, uint16, int32,
                                    int32, uint32, int64, uint64};
inline constexpr Type numbers[] = {int8,   uint8, int16,  uint16,  int32,   int32,
                                   uint32, int64, uint64, float32, float32, float64};

}  // namespace types

struct Rule {
  std::string pattern;
  std::optional<Type> type{};  ///< Any number type, if there is none.
  bool is_uniform = false;     ///< Of a value, if its holes are.
};

/// What code at one place may use.
struct Scope {
  std::vector<Rule> values;
  std::vector<Rule> variables;
  std::vector<Rule> actions;      ///< Statements, besides assignments and control flow.
  std::vector<Rule> jumps;        ///< Statements that leave the block.
  std::vector<Rule> collectives;  ///< Statements that all threads here must reach.
  std::string mask;
  int nesting = 0;

  void add_variable(const std::string& pattern, Type type) {
    values.push_back({pattern, type});
    variables.push_back({pattern, type});
  }
};

class Writer {
 public:
  Writer(std::uint64_t seed, std::vector<Rule> warp_rules = {})
      : dice(seed), warp_rules_(std::move(warp_rules)) {}

  Code fixed(const Rule& rule, const Scope& scope);
  /// As fixed(), but it may be dropped from a failing program.
  Code statement(const Rule& rule, const Scope& scope);
  /// Appends random statements until there are about `count`, with those within them.
  void add_statements(std::vector<Code>& list, int count, const Scope& scope);
  std::string fresh_name(const char* stem) { return stem + std::to_string(++names_); }

  Dice dice;

 private:
  struct Context {
    const Scope& scope;
    int depth;  // How much deeper an expression may grow.
    bool is_uniform = false;
  };

  Code expand(std::string_view pattern, Type type, const Context& context);
  Code fill(char hole, Type type, Type other, const std::string& number, Context context);
  Code value(Type type, Context context);
  Code leaf(Type type, const Context& context);
  std::string constant(Type type);
  Code variable(Type type, const Context& context);
  Code block(char hole, const std::string& number, Scope scope);
  Code random_statement(const Scope& scope);

  std::vector<Rule> warp_rules_;  // The collectives within $M.
  int names_ = 0;
  int statements_left_ = 0;
};

}  // namespace jitrun::test
