// Random nests that are best split or exchanged, and near misses, for which that would be wrong.
//
//   #A  an input for this row and column     #Y  this column's total     #Q  this row's result
//   #X  one for the column, #W for the row   #Z  another such total      #B  this cell's result
//   #K  a small number that the row has      #H  something that others write
//   #S  this column's scratch                #N  scratch of any column   #L  a new name
//
// Each term is under 30, and whatever is read back from a total is cut down first.
#include <fmt/format.h>

#include "tests/random/nest.h"

namespace jitrun::test {
namespace {

constexpr const char* column_updates[] = {
    "#Y += #A * #K;",
    "#Y += #A * #K;",
    "#Z = #Z - #A * #X;",
    "#Y = wrapped<#T, 101>(3 * #Y + #A + #K);",
    "if (#A > 0) #Z += #K;",
    "#Z = max(#Z, #T(#A + #K));",
    "const #T #L = #A + #K;\n#Y += #L;",
    "#T #L = #A;\nfor (int k = 0; k < 3; ++k) #L += k * #K;\n#Z += #L;",
};
constexpr const char* other_column_steps[] = {
    "dot += #A * #X;",
    "dot += #A * #X;",
    "#Q += #A;",
    "#B = #A + #K;",
    "#B = #A;\n#Y += #B;",
    "const #T #L = #A;\ndot += #L;\n#Z += #L * #W;",
    "if (#A == 2) continue;",
    "total += #A;",
};
constexpr const char* row_steps[] = {
    "#Q = dot;",    "#Q = #W;", "dot = wrapped<#T>(dot + #W);", "if (#W == 1) continue;",
    "total += #K;",
};
constexpr const char* row_hazards[] = {
    "#Q = wrapped<#T>(#H);",   "if (wrapped<#T>(dot) == 1) continue;",
    "if (#W == 3) break;",     "total = wrapped<#T>(total + 1);",
    "#T& #L = dot;\n#L += 1;", "#H = 1;",
};
constexpr const char* column_hazards[] = {
    "#Y += wrapped<#T>(#H);",
    "#Z += wrapped<#T>(++dot);",
    "dot += wrapped<#T>(#Y);",
    "#Z += wrapped<#T>(total);",
    "#H = #A;",
    "#Y += wrapped<#T>(#B);\n#B = 2;",
};

constexpr const char* scratch_uses[] = {
    "#B = #S;",
    "#B = #S + #W;",
    "dot += wrapped<#T>(#S);",
    "#S = -#S;",
    "total += wrapped<#T>(#S);",
};
constexpr const char* scratch_hazards[] = {"#B = #N;", "#Y += wrapped<#T>(#S);", "#N = 0;"};

class SplitWriter {
 public:
  explicit SplitWriter(Nest& nest) : nest_(nest), hazard_percent_(dice_.pick({0, 0, 25})) {
    using namespace extents;
    const NestArray y = nest.output("y", nest.type, {columns + 1});
    const NestArray q = nest.output("q", nest.type, {rows + 1});
    const NestArray b = nest.output("b", nest.type, {rows + 1, columns + 1});
    holes_ = {
        {'A', {nest.input("a", nest.type, {rows, columns}, -3, 3).at({"i", "j"})}},
        {'X', {nest.input("x", nest.type, {columns}, -3, 3).at({"j"})}},
        {'W', {nest.input("w", nest.type, {rows}, -3, 3).at({"i"})}},
        {'Y', {y.at({"j"})}},
        {'Z', {nest.output("z", nest.type, {columns}).at({"j"}), y.at({"j"})}},
        {'Q', {q.at({"i"})}},
        {'B', {b.at({"i", "j"})}},
        {'K', {"#W", "weight", "wrapped<#T>(dot)", "wrapped<#T>(#Q)", "#T(i % 3)"}},
        {'H',
         {y.at({"0"}), y.at({"columns"}), q.at({"i + 1"}), q.at({"0"}), b.at({"i + 1", "0"})}}};
    in_column_ = holes_;
    in_column_['H'].insert(in_column_['H'].end(),
                           {y.at({"j + 1"}), b.at({"i", "j + 1"}), b.at({"i + 1", "j"})});
  }

  void write_updates() {
    std::vector<Code> body;
    const bool is_bare = dice_.percent(30);
    if (is_bare) in_column_['K'] = {"#W", "#T(i % 3)", "wrapped<#T>(#Q)"};
    for (int loops = is_bare ? 1 : dice_.pick({1, 2, 2, 3}); loops > 0; --loops) {
      std::vector<Code> steps;
      for (int left = dice_.pick({1, 1, 2, 3}); left > 0; --left) {
        const bool updates = is_bare || dice_.percent(loops == 1 ? 70 : 20);
        steps.push_back(in_column(is_hazard() && !is_bare ? dice_.pick(column_hazards)
                                  : updates               ? dice_.pick(column_updates)
                                                          : dice_.pick(other_column_steps)));
      }
      body.push_back(over_columns(std::move(steps)));
      if (!is_bare && dice_.percent(30)) body.push_back(row_step());
    }
    finish(std::move(body), is_bare);
    for (const Sizes sizes : {Sizes{dice_.between(1, 5), dice_.between(3000, 9000)},
                              Sizes{dice_.between(280, 600), dice_.between(1, 40)}})
      nest_.add_run(sizes);
  }

  void write_scratch() {
    using namespace extents;
    const bool is_local = dice_.percent(60), is_zeroed = is_local && dice_.percent(40);
    const NestArray scratch = is_local ? NestArray{"row", {fixed(201)}, NestArray::Syntax::brackets}
                                       : nest_.output("row", nest_.type, {columns + 1});
    in_column_['S'] = {scratch.at({"j"})};
    in_column_['N'] = {scratch.at({"0"}), scratch.at({"columns - 1 - j"})};
    const NestArray left = nest_.input("u", nest_.type, {rows, depth}, -3, 3);
    const NestArray right = nest_.input("v", nest_.type, {depth, columns}, -3, 3);
    const Code term =
        in_column(fmt::format("#S += {} * {};", left.at({"i", "k"}), right.at({"k", "j"})));
    const std::string along = nest_.header("k", {"0", "depth"}, {false, 10});
    // A local array's elements must all be given values, so these loops leave none out.
    const auto over_all = [&](std::vector<Code> steps) {
      return Code{nest_.header("j", {"0", "columns"}, {}) + " {\n$*}", std::move(steps)};
    };
    const Code start{nest_.fill(
        is_zeroed || (!is_local && is_hazard()) ? ";" : dice_.pick({"#S = 0;", "#S = #B;"}),
        in_column_)};

    std::vector<Code> body;
    if (is_local)
      body.push_back({nest_.fill(is_zeroed ? "#T row[201] = {};" : "#T row[201];", {})});
    if (dice_.percent(60)) {
      body.push_back(over_all({start, braced(along, {term})}));
    } else {
      body.insert(body.end(), {over_all({start}), braced(along, {over_all({term})})});
    }
    for (int left_over = dice_.pick({1, 1, 2}); left_over > 0; --left_over) {
      body.push_back(over_columns(
          {in_column(is_hazard() ? dice_.pick(scratch_hazards) : dice_.pick(scratch_uses))}));
      if (dice_.percent(25)) body.push_back(row_step());
    }
    finish(std::move(body), false);
    nest_.add_run({dice_.between(130, 400), dice_.between(60, 200), dice_.between(20, 70)});
  }

 private:
  bool is_hazard() { return dice_.percent(hazard_percent_); }
  Code statement(std::string_view pattern, const Holes& holes) {
    return droppable(nest_.fill(pattern, with(holes, {{'L', {nest_.fresh_name("s")}}})));
  }
  Code in_column(std::string_view pattern) { return statement(pattern, in_column_); }
  Code row_step() {
    return statement(is_hazard() ? dice_.pick(row_hazards) : dice_.pick(row_steps), holes_);
  }

  Code over_columns(std::vector<Code> steps) {
    const IndexRange range =
        is_hazard() ? dice_.pick<IndexRange>({{"0", "min(i, columns)"}, {"i % 2", "columns"}})
                    : IndexRange{"0", "columns"};
    return braced(nest_.header("j", range, {false, 10}), std::move(steps));
  }

  void finish(std::vector<Code> body, bool is_bare) {
    if (!is_bare)
      body.insert(body.begin(), {nest_.fill("const #T weight = #W;\n#T dot = 0;", holes_)});
    const Code rows =
        braced(nest_.header("i", {dice_.pick({"0", "0", "1"}), "rows"}, {false, 10}), body);
    const std::string out = nest_.output("sum", nest_.type, {extents::fixed(1)}).at({"0"});
    const std::vector<Code> all{
        {nest_.fill("#T total = 0;", {})}, rows, droppable(out + " = total;")};
    nest_.program.body.parts = dice_.percent(25) ? std::vector{nest_.call_of("", all, {})} : all;
    nest_.add_run({dice_.between(0, 3), dice_.between(0, 3), dice_.between(0, 3)});
    nest_.add_run({dice_.between(1, 200), dice_.between(1, 200), dice_.between(1, 9)});
  }

  Nest& nest_;
  Dice& dice_ = nest_.dice;
  int hazard_percent_;
  Holes holes_, in_column_;
};

}  // namespace

void write_column_updates(Nest& nest) { SplitWriter(nest).write_updates(); }
void write_scratch_rows(Nest& nest) { SplitWriter(nest).write_scratch(); }

}  // namespace jitrun::test
