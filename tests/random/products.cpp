// Random nests for tiles: each output (i, j) folds pairs of operands over one or more depth loops.
#include <fmt/format.h>
#include <algorithm>

#include "tests/random/nest.h"

namespace jitrun::test {
namespace {

// #L is the accumulator and #A and #B are the operands. #D is the innermost depth index.
struct Fold {
  const char* start;
  const char* step;
  bool is_reduction = false;  // Whether a prange allows it.
};

constexpr Fold folds[] = {
    {"0", "#L += #A * #B;", true},
    {"0", "#L += #A * #B;", true},
    {"0", "#L += #A * #B;", true},
    {"#T(i - j)", "#L = #L - #B * #A;", true},
    {"9999", "#L = min(#L, #T(#A + #B));", true},
    {"-9999", "#L = max(#L, #T(min(#A, #B)));", true},
    {"0", "const #T #N = #A - #B;\n#L += #N * #N;", true},
    {"1", "#L += #A > #B ? #A - #B : #B - #A;", true},
    {"0", "#L += #A < #B;", true},
    {"0", "#L += #A * #T((i + 2 * j + #D) % 3) + #B;", true},
    {"0", "if (#A > 0) #L += #A * #B;", true},
    {"0", "if ((j + #D) % 3 != 0) #L += #A * #B;\nelse #L -= #A;", true},
    {"0", "if (#B < -5) continue;\n#L += #A * #B;", true},
    {"9999", "if (#A + #B < #L) #L = #A + #B;"},
    // These depend on the order of the steps.
    {"0", "#L = #A * #B - #L;"},
    {"1", "#L = wrapped<#T, 101>(3 * #L + #A * #B);"},
    {"0", "if (#A > #B) #L = #A;"},
    {"0", "if (#A + #B == 17) break;\n#L += #A * #B;"},
};

// Each stores the finished accumulator in #C. #P follows i, and #Q follows j.
constexpr const char* epilogues[] = {
    "#C = #L;",
    "#C = #L;",
    "#C += #L;",
    "#C = #L - 3 * #C;",
    "#C = max(#L + #Q, #T(0));",
    "#C = #L + #P * #Q;",
    "if (#L > #P) #C = #L;",
    "if (i == j) continue;\n#C = #L;",
};

class ProductWriter {
 public:
  explicit ProductWriter(Nest& nest) : nest_(nest), is_prange_(dice_.percent(50)) {
    nest.transposed_percent = dice_.pick({0, 30, 50});
    // The proof for a plain loop follows a flat subscript only over whole ranges.
    is_regular_ = dice_.percent(50);
    if (!is_regular_ && !is_prange_) nest.flat_percent = 0;
  }

  void write() {
    const int kind = dice_.between(0, 99);
    if (kind < 12) {
      choose_operands_that_are_written();
    } else if (kind < 30) {
      choose_convolution();
    } else {
      choose_matrices();
    }
    holes_['C'] = {element(result_, "i", "j")};
    holes_['P'] = {nest_.input("p", nest_.type, {extents::rows}, -9, 9).at({"i"})};
    holes_['Q'] = {nest_.input("q", nest_.type, {width_}, -9, 9).at({"j"})};
    holes_['D'] = {depth_loops_.back().first};

    Code loops = !is_in_place_ && dice_.percent(35) ? sums_in_memory() : sums_in_locals();
    if (is_batched_) {
      loops = braced(nest_.header("batch", {"0", "batches"}, {is_prange_}), {loops});
    }
    if (after_.empty() && dice_.percent(15)) loops = nest_.call_of("", {loops}, {});
    nest_.program.body.parts = {{"$*", before_}, loops, {"$*", after_}};
    add_runs();
  }

 private:
  using Statements = std::vector<Code>;

  std::vector<Extent> shape(Extent rows, Extent columns) const {
    if (is_batched_) return {extents::batches, rows, columns};
    return {rows, columns};
  }

  static std::string element(const NestArray& array, const std::string& row,
                             const std::string& column) {
    return array.extents.size() == 3 ? array.at({"batch", row, column}) : array.at({row, column});
  }

  // A step adds at most (2 * 40)^2, and an output has at most 1,500 steps.
  NestArray operand(const char* stem, std::vector<Extent> extents) {
    const Type type = dice_.percent(90) ? nest_.type : dice_.pick({types::int8, types::int16});
    return nest_.input(stem, type, std::move(extents), -40, 40);
  }

  void choose_matrices() {
    using namespace extents;
    is_batched_ = dice_.percent(15);
    IndexRange k_range{"0", "depth"};
    if (!is_regular_) choose_ranges(k_range);
    if (dice_.percent(8) && k_range.end == "depth") {
      length_ = fixed(dice_.pick({3, 16, 37}));
      k_range.end = text_of(length_);
    }
    depth_loops_ = {{"k", k_range}};
    result_ = nest_.output("c", nest_.type, shape(rows, width_ + dice_.pick({0, 0, 0, 3})));
    const NestArray left = operand("a", shape(rows, length_));
    const NestArray right =
        operand("b", dice_.percent(70) ? shape(length_, width_) : std::vector{length_, width_});
    holes_['A'] = {element(left, "i", "k")};
    holes_['B'] = {element(right, "k", "j")};
    if (width_.size == rows.size && dice_.percent(50)) holes_['B'] = {element(left, "j", "k")};
    if (dice_.percent(45)) disguise_operand(left, right);
  }

  void choose_ranges(IndexRange& k_range) {
    if (dice_.percent(25)) i_range_ = {dice_.pick({"1", "5"}), dice_.pick({"rows", "rows - 2"})};
    if (dice_.percent(60)) {
      width_ = extents::rows;
      j_range_ = dice_.pick<IndexRange>({{"0", "i + 1"},
                                         {"0", "i + 1"},
                                         {"0", "i"},
                                         {"i + 1", "rows"},
                                         {"i", "rows"},
                                         {"0", "rows - i"},
                                         {"max(i - 20, 0)", "min(i + 21, rows)"},
                                         {"i / 2", "i + 1"}});
    } else if (dice_.percent(60)) {
      const std::string limit = nest_.input("limit", types::int32, {extents::rows}, 0, 8).at({"i"});
      j_range_ = dice_.pick<IndexRange>(
          {{"3", "columns"}, {"1", "columns - 1"}, {"0", limit + " * columns / 8"}});
    }
    if (dice_.percent(25)) {
      length_ = extents::rows;
      k_range = dice_.pick<IndexRange>(
          {{"0", "i + 1"}, {"i", "rows"}, {"0", "min(j, rows)"}, {"j", "i + 1"}});
    } else if (dice_.percent(25)) {
      k_range = dice_.pick<IndexRange>({{"2", "depth"}, {"1", "depth - 1"}, {"i % 4", "depth"}});
    }
  }

  // Reaches an operand through a local, through an index array, or under a condition.
  void disguise_operand(const NestArray& left, const NestArray& right) {
    using namespace extents;
    const auto declare = [&](const std::string& text) { row_locals_.push_back(droppable(text)); };
    const Operand stored = nest_.operand_of(left);
    switch (dice_.between(0, 5)) {
      case 0:
        if (left.is_transposed || stored.is_column_major) return;
        declare(fmt::format("const auto* const row = {} > 0 ? &{} : nullptr;", text_of(length_),
                            element(left, "i", "0")));
        holes_['A'] = {"row[k]"};
        return;
      case 1:
        if (left.is_transposed) return;
        if (stored.form == Operand::Form::pointer && !is_batched_) {
          declare(fmt::format("const auto* row = {} + i * {};", left.name, text_of(length_)));
        } else if (stored.form == Operand::Form::matrix) {
          declare(fmt::format("const auto row = {}[i];", left.name));
        } else {
          return;
        }
        holes_['A'] = {"row[k]"};
        return;
      case 2: {
        const std::string pick = nest_.input("pick", types::int32, {rows}, 0, 999).at({"i"});
        declare(fmt::format("const int64_t from = {} % rows;", pick));
        holes_['A'] = {element(left, "from", "k")};
        return;
      }
      case 3: {
        const std::string pick = nest_.input("pick", types::int32, {length_}, 0, 999).at({"k"});
        holes_['B'] = {element(right, pick + " % " + text_of(length_), "j")};
        return;
      }
      // Without their conditions, these would read outside the array.
      case 4: holes_['A'] = {fmt::format("(i > 2 ? {} : 1)", element(left, "i - 3", "k"))}; return;
      default:
        holes_['B'] = {
            fmt::format("(k + 5 < {} ? {} : 2)", text_of(length_), element(right, "k + 5", "j"))};
    }
  }

  void choose_convolution() {
    using namespace extents;
    const int taps = dice_.pick({2, 3, 3, 5});
    const IndexRange window{"0", std::to_string(taps)}, channels{"0", "depth"};
    result_ = nest_.output("c", nest_.type, {rows, columns});
    const int kind = dice_.between(0, 3);
    if (kind == 0) {  // Of an image with one filter.
      depth_loops_ = {{"y", window}, {"x", window}};
      length_ = fixed(taps * taps);
      holes_['A'] = {operand("image", {rows + taps, columns + taps}).at({"i + y", "j + x"})};
      holes_['B'] = {operand("filter", {fixed(taps), fixed(taps)}).at({"y", "x"})};
    } else if (kind == 1) {  // Of an image with channels.
      depth_loops_ = {{"k", channels}, {"y", {"0", "2"}}, {"x", {"0", "2"}}};
      steps_per_depth_ = 4;
      holes_['A'] = {operand("image", {depth, rows + 1, columns + 1}).at({"k", "i + y", "j + x"})};
      holes_['B'] = {operand("filter", {depth, fixed(2), fixed(2)}).at({"k", "y", "x"})};
    } else {  // Of a signal with a filter for each row. It is padded in memory, or by a condition.
      depth_loops_ = {{"k", channels}, {"x", window}};
      steps_per_depth_ = taps;
      holes_['A'] = {operand("filter", {rows, depth, fixed(taps)}).at({"i", "k", "x"})};
      holes_['B'] = {kind == 2
                         ? operand("signal", {depth, columns + taps}).at({"k", "j + x"})
                         : fmt::format("(j + x > 0 && j + x <= columns ? {} : 0)",
                                       operand("signal", {depth, columns}).at({"k", "j + x - 1"}))};
    }
  }

  // The result is also an operand, by name or because two arguments overlap.
  void choose_operands_that_are_written() {
    using namespace extents;
    is_in_place_ = true;
    nest_.flat_percent = 0;
    width_ = length_ = rows;
    j_range_ = {"0", "rows"};
    depth_loops_ = {{"k", {"0", "rows"}}};
    result_ = nest_.output("c", nest_.type, {rows, rows}, 40);
    const NestArray other = operand("b", {rows, rows});
    const NestArray same = dice_.percent(50) ? nest_.alias_of(result_) : result_;
    const bool is_left = dice_.percent(60);
    holes_['A'] = {(is_left ? same : other).at({"i", "k"})};
    holes_['B'] = {(is_left ? other : same).at({"k", "j"})};
    is_prange_ &= is_left;  // Only then does a row depend on no other.
  }

  std::string i_header() { return nest_.header("i", i_range_, {is_prange_, is_regular_ ? 0 : 12}); }

  std::string j_header() {
    const bool is_prange = is_prange_ && !is_in_place_ && dice_.percent(60);
    return nest_.header("j", j_range_, {is_prange, is_regular_ ? 0 : 12});
  }

  Code in_depth_loops(Statements body, bool is_prange) {
    for (std::size_t k = depth_loops_.size(); k-- > 0;) {
      const auto& [index, range] = depth_loops_[k];
      body = {braced(nest_.header(index, range, {is_prange, 8}), std::move(body))};
    }
    return body[0];
  }

  Code statement(std::string_view pattern, const std::string& accumulator) {
    return droppable(
        nest_.fill(pattern, with(holes_, {{'L', {accumulator}}, {'N', {nest_.fresh_name("d")}}})));
  }

  // The order i-j-k or j-i-k, with one accumulator or several.
  Code sums_in_locals() {
    Statements cell, steps, stores;
    bool are_reductions = true;
    const int count = is_in_place_ ? 1 : dice_.pick({1, 1, 1, 2, 3});
    for (int made = 0; made < count; ++made) {
      const Fold fold = dice_.pick(folds);
      const std::string sum = nest_.fresh_name("sum");
      are_reductions &= fold.is_reduction;
      cell.push_back(statement(fmt::format("#T #L = {};", fold.start), sum));
      steps.push_back(statement(fold.step, sum));
      if (made > 0) {
        holes_['C'] = {
            element(nest_.output("c", nest_.type, shape(extents::rows, width_)), "i", "j")};
      }
      stores.push_back(
          statement(is_in_place_ ? "#C = wrapped<#T, 41>(#L);" : dice_.pick(epilogues), sum));
    }
    if (dice_.percent(10)) cell.insert(cell.begin(), statement("if (#P + #Q > 9) continue;", ""));
    if (count == 1 && !is_in_place_ && is_prange_ && dice_.percent(25)) {
      // With fma=false, a sum that rounds must keep its order.
      nest_.program.is_exact = !nest_.type.is_floating();
    }
    if (!nest_.program.is_exact) {
      cell.push_back(droppable(nest_.fill("#T rounded = 0;", {})));
      steps.push_back(statement("rounded += #A * #T(0.1) * #B;", ""));
      stores.push_back(statement("#C = rounded;", ""));
      cell = {cell.back()}, steps = {steps.back()}, stores = {stores.back()};
    } else if (dice_.percent(10)) {
      add_total(stores);
    }
    const bool is_prange =
        is_prange_ && are_reductions && nest_.program.is_exact && dice_.percent(20);
    cell.insert(cell.end(), {in_depth_loops(steps, is_prange), {"$*", stores}});

    if (j_range_.begin == "0" && j_range_.end == "columns" && dice_.percent(15)) {
      cell.insert(cell.begin(), {"$*", row_locals_});
      const std::string outer = nest_.header("j", j_range_, {is_prange_});
      return braced(outer, {braced(i_header(), cell)});
    }
    return over_rows({braced(j_header(), cell)});
  }

  // A reduction over all the outputs.
  void add_total(Statements& stores) {
    const NestArray out = nest_.output("total", types::int64, {extents::fixed(1)});
    before_.push_back(droppable("int64_t total = 0;"));
    stores.push_back(statement("total += int64_t(#C);", ""));
    after_.push_back(droppable(out.at({"0"}) + " = total;"));
  }

  // The order i-j-k or i-k-j, with the output's element for an accumulator.
  Code sums_in_memory() {
    const Fold fold = dice_.pick(folds);
    const Code start = statement(dice_.percent(70) ? fmt::format("#C = {};", fold.start) : "", "");
    const Code finish = statement(dice_.percent(30) ? "#C = max(#C, #Q);" : "", "");
    const auto& [index, range] = depth_loops_[0];
    if (has_word(range.begin + ' ' + range.end, "j") || dice_.percent(40)) {
      const Code steps = in_depth_loops({statement(fold.step, "#C")}, /*is_prange=*/false);
      return over_rows({braced(j_header(), {start, steps, finish})});
    }
    const auto over_columns = [&](const Code& code) {
      return code.text.empty() ? code : braced(j_header(), {code});
    };
    Statements steps;
    if (!has_word(holes_['A'][0], "j") && dice_.percent(50)) {
      steps.push_back(statement("const #T held = #A;", ""));
      if (dice_.percent(25)) steps.push_back(droppable("if (held == 0) continue;"));
      holes_['A'] = {"held"};
    }
    const std::string header = fold.is_reduction ? j_header() : nest_.header("j", j_range_, {});
    steps.push_back(braced(header, {statement(fold.step, "#C")}));
    return over_rows(
        {over_columns(start), in_depth_loops(steps, /*is_prange=*/false), over_columns(finish)});
  }

  Code over_rows(Statements body) {
    body.insert(body.begin(), row_locals_.begin(), row_locals_.end());
    return braced(i_header(), std::move(body));
  }

  // Cuts random sizes down until the run has at most `limit` steps.
  void add_large_run(std::int64_t limit) {
    Sizes sizes{dice_.between(33, 300), dice_.between(33, 300), dice_.between(9, 300),
                is_batched_ ? dice_.between(1, 3) : 1};
    const auto steps = [&] {
      return sizes.batches * sizes.rows * width_.in(sizes)*length_.in(sizes)*steps_per_depth_;
    };
    for (int tries = 0; tries < 100 && steps() > limit; ++tries) {
      const auto size = dice_.pick({&Sizes::rows, &Sizes::columns, &Sizes::depth});
      if (sizes.*size > (size == &Sizes::depth ? 12 : 44)) sizes.*size = sizes.*size * 3 / 4;
    }
    nest_.add_run(sizes);
  }

  void add_runs() {
    nest_.add_run({dice_.between(0, 5), dice_.between(0, 5), dice_.between(0, 5), 2});
    nest_.add_run({dice_.between(30, 40), dice_.between(30, 70), dice_.pick({0, 1, 7, 8, 9}), 2});
    nest_.add_run({dice_.pick({1, 32, 64}), dice_.pick({1, 64, 128}), dice_.pick({16, 32}), 1});
    // Operands that overlap may leave the whole nest to one GPU thread.
    add_large_run(is_in_place_ ? 200'000 : 500'000);
    if (!is_in_place_) add_large_run(2'000'000);
  }

  Nest& nest_;
  Dice& dice_ = nest_.dice;
  bool is_prange_;
  bool is_regular_ = true, is_batched_ = false, is_in_place_ = false;
  Extent width_ = extents::columns, length_ = extents::depth;  // Of the axes of j and k.
  int steps_per_depth_ = 1;
  IndexRange i_range_{"0", "rows"}, j_range_{"0", "columns"};
  std::vector<std::pair<std::string, IndexRange>> depth_loops_;
  NestArray result_;
  Holes holes_;
  Statements row_locals_, before_, after_;
};

}  // namespace

void write_product(Nest& nest) { ProductWriter(nest).write(); }

}  // namespace jitrun::test
