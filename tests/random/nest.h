// A function with nested loops in the making: its arrays, its loops' headers and its helpers.
//
// Its data are small whole numbers, and no floating-point sum can pass 2^24 in any order.
#pragma once

#include <map>

#include "tests/random/program.h"
#include "tests/random/writer.h"

namespace jitrun::test {

namespace extents {

inline constexpr Extent rows{&Sizes::rows}, columns{&Sizes::columns}, depth{&Sizes::depth},
    batches{&Sizes::batches};

constexpr Extent fixed(int length) { return {nullptr, length}; }

}  // namespace extents

/// An expression for the extent. Each size is a parameter of its own name.
std::string text_of(Extent extent);

/// The patterns that may stand for each `#X` in a pattern. They may have holes of their own.
using Holes = std::map<char, std::vector<std::string>>;

/// `holes`, with those of `changes` added or replaced.
Holes with(const Holes& holes, Holes changes);

/// Code that may be dropped from a failing program.
Code droppable(std::string text);
/// `head { body }`, which may be dropped as well.
Code braced(const std::string& head, std::vector<Code> body);

/// An array parameter, with a way to write its elements.
struct NestArray {
  enum class Syntax : std::uint8_t { call, brackets, flat };

  std::string name;
  std::vector<Extent> extents;  ///< In the order in memory.
  Syntax syntax = Syntax::call;
  bool is_transposed = false;  ///< Whether at() exchanges its last two subscripts.

  std::string at(std::vector<std::string> subscripts) const;
};

/// The indices from `begin` to below `end`. Each is a sum, or binds more tightly.
struct IndexRange {
  std::string begin, end;
};

struct LoopStyle {
  bool is_prange = false;
  int irregular_percent = 0;     ///< How often it runs backwards, or leaves indices out.
  bool may_be_unsigned = false;  ///< Only if nothing takes the index below 0.
};

/// A variable that a helper may need as a parameter.
struct LocalVariable {
  std::string type, name;
};

class Nest {
 public:
  Nest(std::uint64_t seed, Target target);

  std::string fresh_name(const char* stem) { return stem + std::to_string(++names_); }
  /// Fills each hole with a random one of its patterns. `#T` is the name of `type`.
  std::string fill(std::string_view pattern, const Holes& holes);

  /// Adds a parameter with a random layout, and elements from `low` to `high`.
  NestArray input(const char* stem, Type element, std::vector<Extent> shape, int low, int high);
  /// The same, but writable. Its elements start between 0 and `high`.
  NestArray output(const char* stem, Type element, std::vector<Extent> shape, int high = 4);
  /// Adds a read-only parameter that has the same memory as `array`.
  NestArray alias_of(const NestArray& array);
  Operand& operand_of(const NestArray& array);

  /// `for (...)`, over all or some of the range.
  std::string header(const std::string& index, const IndexRange& range, LoopStyle style);
  /// Moves `body` to a new function, template or lambda. Returns `start`, followed by its call.
  Code call_of(const std::string& start, std::vector<Code> body,
               const std::vector<LocalVariable>& locals);
  /// As call_of(), but never with a lambda. Returns the function's name and its arguments.
  std::pair<std::string, std::string> define_helper(std::vector<Code> body,
                                                    const std::vector<LocalVariable>& locals);

  void add_run(const Sizes& sizes) { program.shapes.push_back(sizes.shape()); }

  Dice dice;
  Program program;
  Type type;                   ///< Of most values. It is signed.
  int transposed_percent = 0;  ///< How many of the arrays to come have their columns contiguous.
  int flat_percent = 0;        ///< How many are pointers, with subscripts such as `i * n + j`.

 private:
  NestArray add_array(const char* stem, Operand operand);

  int names_ = 0;
};

// Each of these writes the function's statements, and adds the sizes to run it with.

/// An outer loop whose iterations have inner loops, and other code between those.
void write_team(Nest& nest);
/// A nest that uses its operands many times, as a matrix product or a convolution does.
void write_product(Nest& nest);
/// A loop with atomic updates.
void write_histogram(Nest& nest);
/// A nest that goes across the order of some array in memory.
void write_transpose(Nest& nest);
/// A serial loop around small parallel ones.
void write_time_steps(Nest& nest);
/// A loop over rows, each of which updates all columns.
void write_column_updates(Nest& nest);
/// A loop whose iterations each build a product in a scratch array.
void write_scratch_rows(Nest& nest);

}  // namespace jitrun::test
