// Random serial loops that run many small parallel loops in a row.
//
//   #U  a cell of the old state       #n  a cell near it            #h  a value from the host
//   #V  that cell of the new state    #F  a fixed cell of the old   #R  this step's report
//   #X  an input for that cell        #G  a fixed cell of the new   #L  a new name
//
// Every cell, and the host's variable `carried`, stays between -100 and 100.
#include <fmt/format.h>
#include <algorithm>

#include "tests/random/nest.h"

namespace jitrun::test {
namespace {

constexpr const char* cell_updates[] = {
    "#V = wrapped<#T, 101>(#n + #n + #U + 1);",
    "#V = wrapped<#T, 101>(#n - 2 * #n + #h);",
    "#V = wrapped<#T, 101>(#V + #n * #X + #h);",
    "#U = wrapped<#T, 101>(3 * #U + #V + #h);",
    "if ((i + step) % 2 == 0) #V = wrapped<#T, 101>(#n + #X);",
    "#T #L = #h;\nfor (int k = 0; k < 3; ++k) #L += #n * k;\n#V = wrapped<#T, 101>(#L);",
};

// What the host does between the loops.
constexpr const char* host_statements[] = {
    "carried = wrapped<#T, 101>(carried * 3 + step);",
    "carried = wrapped<#T, 101>(carried + #G);",
    "#R = #G;",
    "#F = #T(step % 50);",
    "#G = wrapped<#T, 101>(#G + #F);",
    "if (step % 64 == 63) carried = #F;",
    "if (step % 7 == 3) continue;",
    "if (step > 90 && #G > 80) break;",
    "if (step == 150) break;",
};

class TimeStepWriter {
 public:
  explicit TimeStepWriter(Nest& nest)
      : nest_(nest), is_prange_(dice_.percent(50)), is_grid_(dice_.percent(25)) {
    using namespace extents;
    if (is_grid_ && !is_prange_) nest.flat_percent = 0;
    const std::vector shape = is_grid_ ? std::vector{rows + 2, columns + 2} : std::vector{rows + 2};
    old_ = nest.output("u", nest.type, shape, 100);
    // The two are swapped, so they must have one type and one layout.
    Operand twin = nest.operand_of(old_);
    new_ = old_;
    twin.name = new_.name = nest.fresh_name("v");
    nest.program.operands.push_back(twin);
    holes_ = {{'U', {cell(old_, "i", "j")}},
              {'V', {cell(new_, "i", "j")}},
              {'X', {cell(nest.input("x", nest.type, shape, -9, 9), "i", "j")}},
              {'n',
               {cell(old_, "i - 1", "j"), cell(old_, "i + 1", "j"), cell(old_, "i", "j - 1"),
                cell(old_, "rows + 1 - i", "j + 1")}},
              {'F', {cell(old_, "0", "1"), cell(old_, "rows / 2", "1")}},
              {'G', {cell(new_, "1", "1"), cell(new_, "step % (rows + 2)", "1")}},
              {'R', {nest.output("history", types::float64, {depth}).at({"step"})}},
              {'h', {"#T(step)", "#T(step % 3)", "carried", "#T(2)"}}};
  }

  void write() {
    std::vector<Code> body;
    const int host_percent = dice_.pick({0, 0, 30, 60});
    const int reducing_percent = dice_.pick({0, 0, 50});
    for (int left = dice_.pick({1, 1, 2, 3}); left > 0; --left) {
      body.push_back(dice_.percent(reducing_percent) ? reducing_loop() : updating_loop());
      if (dice_.percent(host_percent)) body.push_back(statement(dice_.pick(host_statements)));
      if (dice_.percent(left == 1 ? 85 : 30)) body.push_back(exchange());
    }
    const NestArray out = nest_.output("total", nest_.type, {extents::fixed(1)});
    nest_.program.body.parts = {statement("#T carried = 1;"),
                                braced(nest_.header("step", {"0", "depth"}, {false, 15}), body),
                                statement(out.at({"0"}) + " = carried + #F;")};
    add_run(dice_.between(0, 3), dice_.between(0, 3));
    add_run(dice_.between(1, 70), dice_.between(200, 600));
    add_run(dice_.between(200, 1500), dice_.between(100, 260));
    add_run(dice_.pick({4096, 9001, 40'000}), dice_.between(3, 12));
  }

 private:
  std::string cell(const NestArray& array, const char* row, const char* column) const {
    return is_grid_ ? array.at({row, column}) : array.at({row});
  }

  Code statement(std::string_view pattern) {
    return droppable(nest_.fill(pattern, with(holes_, {{'L', {nest_.fresh_name("s")}}})));
  }

  Code over_cells(std::vector<Code> body) {
    if (is_grid_) body = {braced(nest_.header("j", {"1", "columns + 1"}, {is_prange_}), body)};
    const IndexRange range = dice_.percent(75)
                                 ? IndexRange{"1", "rows + 1"}
                                 : dice_.pick<IndexRange>({{"1 + step % 3", "rows + 1"},
                                                           {"1", "rows + 1 - step"},
                                                           {"1", "min(step * 5, rows + 1)"}});
    return braced(nest_.header("i", range, {is_prange_, 10}), std::move(body));
  }

  Code updating_loop() {
    Code loop = over_cells({statement(dice_.pick(cell_updates))});
    if (dice_.percent(20)) {
      const auto [name, arguments] =
          nest_.define_helper({loop}, {{"int", "step"}, {nest_.type.name, "carried"}});
      loop = droppable(fmt::format("{}({});", name, arguments));
    }
    if (dice_.percent(80)) return loop;
    return braced(dice_.pick({"if (step % 3 != 1)", "if (carried > 0)", "if (step >= 100)",
                              "for (int again = 0; again < 2; ++again)"}),
                  {loop});
  }

  // Its result goes to the later loops, to an array, or decides when to stop.
  Code reducing_loop() {
    const Code fold = statement(dice_.pick({"folded += #V;", "folded = max(folded, #U - #V);"}));
    const Code loop = over_cells({statement(dice_.pick(cell_updates)), fold});
    const Code use = statement(dice_.pick({"carried = wrapped<#T, 101>(folded);", "#R = folded;",
                                           "if (step > 90 && int(folded) % 16 == 5) break;"}));
    return braced("", {statement("#T folded = 0;"), loop, use});
  }

  Code exchange() {
    if (dice_.percent(20)) return over_cells({statement("#U = #V;")});
    const Holes names{{'A', {old_.name}}, {'B', {new_.name}}};
    return droppable(nest_.fill(dice_.pick({"std::swap(#A, #B);", "std::swap(#A, #B);",
                                            "if (step % 5 != 0) std::swap(#A, #B);",
                                            "{\nconst auto held = #A;\n#A = #B;\n#B = held;\n}"}),
                                names));
  }

  void add_run(int cells, int steps) {
    const int columns = is_grid_ ? dice_.between(1, std::clamp(cells, 1, 40)) : 1;
    nest_.add_run({cells / columns, columns, steps});
  }

  Nest& nest_;
  Dice& dice_ = nest_.dice;
  bool is_prange_, is_grid_;
  NestArray old_, new_;
  Holes holes_;
};

}  // namespace

void write_time_steps(Nest& nest) { TimeStepWriter(nest).write(); }

}  // namespace jitrun::test
