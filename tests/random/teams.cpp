// Random outer loops whose iterations have inner loops, for a team of threads to share.
#include <fmt/format.h>
#include <set>

#include "tests/random/nest.h"
#include "tests/random/team_patterns.h"

namespace jitrun::test {
namespace {

class TeamWriter {
 public:
  explicit TeamWriter(Nest& nest) : nest_(nest), is_prange_(dice_.percent(65)) {
    using namespace extents;
    const Type type = nest.type;
    values_ = nest.input("a", type, {rows, columns}, -6, 6);
    const int spread = dice_.pick({3, 200, 30'000, 30'000});  // Narrow keys tie often.
    keys_ = nest.input("key", type, {rows, columns}, -spread, spread);
    row_keys_ = nest.input("key", type, {rows}, -spread, spread);
    vector_ = nest.input("x", type, {columns}, -6, 6);
    lengths_ = nest.input("length", types::int32, {rows + 1}, 0, 8);
    table_ = nest.input("table", type, {columns, depth}, -6, 6);
    // The proof for a plain loop does not follow every flat subscript that is written here.
    if (!is_prange_) nest.flat_percent = 0;
    for (NestArray& work : work_) work = nest.output("w", type, {rows, columns + 1});
    own_ = nest.output("y", type, {rows});
    bins_ = nest.output("bins", dice_.pick({types::int32, type}), {fixed(8)});
    for (int left = dice_.pick({0, 1, 2, 2, 3, 4, 12}); left > 0; --left) {
      features_.insert(
          static_cast<Feature>(dice_.between(0, static_cast<int>(Feature::count) - 1)));
    }
    if (!is_prange_) features_.erase(Feature::atomics);
  }

  void write() {
    if (features_.contains(Feature::shared_helper)) define_row_sum();
    std::vector<Code> loops;
    for (int left = dice_.pick({1, 1, 1, 1, 1, 2}); left > 0; --left) loops.push_back(outer_loop());
    nest_.program.body.parts = {{"$*", before_}, {"$*", loops}, {"$*", after_}};
    add_runs();
  }

 private:
  using Accumulator = team_patterns::Accumulator;
  using Statements = std::vector<Code>;

  // Most programs have few of these, since any one may keep the compiler from using a team.
  enum class Feature : std::uint8_t {
    stores,
    atomics,
    branches,
    serial_loops,
    skips,
    totals,
    recurrences,
    local_arrays,
    helpers,
    shared_helper,
    third_level,
    uneven_ranges,
    count,
  };

  // What code between the inner loops may use. The hole #v has the values that no inner loop
  // changes.
  struct Context {
    Holes holes;
    std::vector<LocalVariable> locals;
    int nesting = 0;
    bool is_repeated = false;
    bool is_in_helper = false;

    void add_value(const Type& type, const std::string& name) {
      holes['v'].insert(holes['v'].end(), 2, name);
      locals.push_back({type.name, name});
    }
  };

  bool uses(Feature feature, int percent) {
    return features_.contains(feature) && dice_.percent(percent);
  }

  // Gives #L, #O and #K new meanings.
  Holes renewed(const Holes& holes) {
    return with(holes, {{'L', {nest_.fresh_name("s")}},
                        {'O', {nest_.output("out", nest_.type, {extents::rows}).at({"i"})}},
                        {'K', {nest_.fill("#k", holes)}}});
  }

  Code statement(std::string_view pattern, const Holes& holes) {
    return droppable(nest_.fill(pattern, renewed(holes)));
  }

  Code report(std::string_view value, const Holes& holes) {
    const NestArray out = nest_.output("result", types::float64, {extents::rows});
    return droppable(fmt::format("{} = {};", out.at({"i"}), nest_.fill(value, holes)));
  }

  // A function of a row and a count, which is called from every kind of place.
  void define_row_sum() {
    const std::string header = nest_.header("q", {"0", "count"}, {dice_.percent(50), 20});
    const auto [name, arguments] = nest_.define_helper(
        {{nest_.fill("#T sum = 0;", {})},
         braced(header, {{fmt::format("sum += {};", values_.at({"row", "q"}))}}),
         {"return sum;"}},
        {{"int64_t", "row"}, {"int64_t", "count"}});
    row_sum_ = fmt::format("{}({}", name, arguments.substr(0, arguments.rfind("row, count")));
    if (dice_.percent(60)) {
      const NestArray out = nest_.output("result", nest_.type, {extents::fixed(1)});
      (dice_.percent(50) ? before_ : after_)
          .push_back(droppable(
              fmt::format("if (rows > 0) {} = {}rows - 1, columns);", out.at({"0"}), row_sum_)));
    }
  }

  Context outer_context() {
    const auto elements = [&](const NestArray& work) {
      return std::vector{work.at({"i", "0"}), work.at({"i", "columns / 2"}),
                         work.at({"i", "(i * 37) % (columns + 1)"})};
    };
    return {{{'v', {"#T(i % 5)", "#T(2)", "wrapped<#T>(" + row_keys_.at({"i"}) + ')'}},
             {'s', {"#v", "#v", "#Y", "#X"}},
             {'e', {"#s", "#s * #s", "(#s - #s)", "(#c ? #s : #T(1))"}},
             {'c', {"(#s > 0)", "(#s != 1)", "(int(#k) % 3 == 0)", "((i + #j) % 3 != 1)"}},
             {'k', {row_keys_.at({"i"})}},
             {'j', {"0"}},
             {'X', elements(work_[0])},
             {'Y', {own_.at({"i"})}},
             {'H', {bins_.at({"int(#k) & 7"}), bins_.at({"3"})}}},
            {{"int64_t", "i"}}};
  }

  Code outer_loop() {
    Context context = outer_context();
    context.is_in_helper = uses(Feature::helpers, 20);
    Statements body = block(context, dice_.pick({1, 1, 2, 2, 3, 4}));
    if (context.is_in_helper) body = {nest_.call_of("", std::move(body), context.locals)};
    if (is_prange_ && dice_.percent(10)) {
      body.insert(body.begin(), {"const int64_t i = third * (rows / 3) + rest;"});
      return braced("for (auto third : prange(3)) for (auto rest : prange(rows / 3))", body);
    }
    return braced(nest_.header("i", {dice_.percent(10) ? "1" : "0", "rows"}, {is_prange_, 10}),
                  std::move(body));
  }

  Statements block(Context context, int inner_loops) {
    Statements list;
    for (; inner_loops > 0; --inner_loops) {
      add_scalar_code(list, context);
      Context inside = context;
      const bool may_nest = inside.nesting++ < 2;
      if (may_nest && uses(Feature::branches, 40)) {
        list.push_back(braced(nest_.fill("if (#c)", context.holes), block(inside, 1)));
        if (dice_.percent(50)) {
          list.back() = {"$0 $1", {list.back(), braced("else", block(inside, 1))}};
        }
      } else if (may_nest && !context.is_repeated && uses(Feature::serial_loops, 40)) {
        list.push_back(serial_loop(inside));
      } else if (uses(Feature::local_arrays, 40)) {
        add_local_array(list, context);
      } else if (dice_.percent(70)) {
        add_accumulating_loop(list, context);
      } else {
        add_storing_loop(list, context);
      }
    }
    add_scalar_code(list, context);
    return list;
  }

  Code serial_loop(Context context) {
    const std::string counter = nest_.fresh_name("pass");
    const std::string text = nest_.fill(dice_.pick(team_patterns::serial_loops),
                                        with(context.holes, {{'L', {counter}}}));
    context.is_repeated = true;
    context.holes['v'].push_back("#T(" + counter + ')');
    context.locals.push_back({"int", counter});
    return {text, block(context, dice_.between(1, 2)), Code::Role::statement};
  }

  void add_scalar_code(Statements& list, Context& context) {
    const Holes& holes = context.holes;
    const auto declare = [&](const std::string& pattern) {
      const Holes own = renewed(holes);
      list.push_back(droppable(nest_.fill(pattern, own)));
      context.add_value(nest_.type, own.at('L')[0]);
    };
    if (uses(Feature::stores, 40)) declare(dice_.pick(team_patterns::scalars));
    while (uses(Feature::stores, 45)) {
      list.push_back(statement(dice_.pick(team_patterns::scalar_stores), holes));
    }
    if (uses(Feature::atomics, 40)) list.push_back(statement("atomicAdd(&#H, 1);", holes));
    if (uses(Feature::atomics, 20)) declare("const #T #L = wrapped<#T>(atomicAdd(&#O, #s));");
    if (uses(Feature::shared_helper, 40)) {
      declare("#O = " + row_sum_ + "i, columns);\nconst #T #L = wrapped<#T>(#O);");
    }
    if (!context.is_in_helper && uses(Feature::totals, 35)) list.push_back(update_of_total(holes));
    if (uses(Feature::skips, 25)) {
      list.push_back(
          statement(context.is_in_helper ? "if (#c) return;" : "if (#c) continue;", holes));
    }
  }

  Code update_of_total(const Holes& outer) {
    const Holes holes = renewed(outer);
    const Accumulator total = dice_.pick(team_patterns::totals);
    const NestArray out = nest_.output("total", types::float64, {extents::fixed(1)});
    before_.push_back(droppable(nest_.fill(total.declaration, holes)));
    after_.push_back(droppable(nest_.fill(out.at({"0"}) + " = " + total.result + ';', holes)));
    return droppable(nest_.fill(total.update, holes));
  }

  // The inner loop may write one of the two arrays, and read any element of its row of the other.
  Holes inner_holes(const Context& context, bool is_independent) {
    const int choice = dice_.percent(70) ? 0 : 1;
    const NestArray &written = work_[choice], &read = work_[is_independent ? 1 - choice : choice];
    return with(
        context.holes,
        {{'s',
          {values_.at({"i", "j"}), values_.at({"i", "j"}), vector_.at({"j"}), "#v", "#v", "#W",
           "#R"}},
         {'R',
          {read.at({"i", "j"}), read.at({"i", "columns - 1 - j"}), read.at({"i", "j + 1"}),
           read.at({"i", "0"}), "#Y"}},
         {'k', {keys_.at({"i", "j"}), keys_.at({"i", "j"}), '(' + keys_.at({"i", "j"}) + " + #v)"}},
         {'j', {"j"}},
         {'W', {written.at({"i", "j"})}},
         {'V', {written.at({"i", "j + 1"})}}});
  }

  IndexRange inner_range() {
    if (!uses(Feature::uneven_ranges, 70)) return {"0", "columns"};
    const std::string length = lengths_.at({"i"}), next = lengths_.at({"i + 1"});
    return dice_.pick<IndexRange>({{"1", "columns"},
                                   {"i % 5", "columns - 1"},
                                   {"i", "columns"},
                                   {"0", "min(i + 1, columns)"},
                                   {"0", "min(columns, 5)"},
                                   {"0", length + " * columns / 8"},
                                   {length + " * columns / 8", next + " * columns / 8"}});
  }

  // Puts other statements around `body`, and a header before it.
  Code inner_loop(Statements body, const Context& context, const Holes& holes, bool is_prange) {
    const auto insert = [&](Code code) {
      body.insert(body.begin() + dice_.between(0, static_cast<int>(body.size())), std::move(code));
    };
    if (uses(Feature::skips, 40)) insert(statement("if (#c) continue;", holes));
    if (uses(Feature::atomics, 30)) {
      insert(statement(dice_.pick({"atomicAdd(&#H, 1);", "atomicAdd(&#O, #s);"}), holes));
    }
    if (!context.is_in_helper && uses(Feature::totals, 40)) insert(update_of_total(holes));
    if (uses(Feature::shared_helper, 30)) {
      insert(statement("#W = wrapped<#T>(" + row_sum_ + "i, min(columns, j % 4)) + #s);", holes));
    }
    if (uses(Feature::third_level, 50)) {
      const std::string header = nest_.header("k", {"0", "depth"}, {dice_.percent(40), 20, true});
      insert(statement(fmt::format("#T #L = 0;\n{} #L += {} * #s;\n#W = wrapped<#T>(#L);", header,
                                   table_.at({"j", "k"})),
                       holes));
    }
    const IndexRange range = inner_range();
    return braced(nest_.header("j", range, {is_prange, 25, true}), std::move(body));
  }

  void add_storing_loop(Statements& list, Context context) {
    const bool is_moved = uses(Feature::helpers, 50),
               is_independent = !uses(Feature::recurrences, 30);
    context.is_in_helper |= is_moved;
    const Holes holes = inner_holes(context, is_independent);
    Statements body{statement(dice_.pick(team_patterns::element_stores), holes)};
    const Code loop = inner_loop(std::move(body), context, holes, is_independent && takes_prange());
    list.push_back(is_moved ? nest_.call_of("", {loop}, context.locals) : loop);
  }

  void add_accumulating_loop(Statements& list, Context& outer) {
    using namespace team_patterns;
    Context context = outer;
    const bool is_moved = uses(Feature::helpers, 50), is_prange = takes_prange();
    context.is_in_helper |= is_moved;
    const Holes holes = inner_holes(context, /*is_independent=*/true);
    Statements whole, body, reports;
    std::string result;
    for (int left = dice_.pick({1, 1, 1, 2, 3}); left > 0; --left) {
      const Accumulator chosen = !is_prange && uses(Feature::recurrences, 50)
                                     ? dice_.pick(recurrences)
                                 : !is_prange && dice_.percent(40) ? dice_.pick(idioms)
                                                                   : dice_.pick(reductions);
      const Holes own = renewed(holes);
      whole.push_back(droppable(nest_.fill(chosen.declaration, with(own, {{'s', {"#v"}}}))));
      body.push_back(droppable(nest_.fill(chosen.update, own)));
      if (!result.empty()) reports.push_back(report(result, {}));
      if (chosen.second_result != nullptr) reports.push_back(report(chosen.second_result, own));
      result = nest_.fill(chosen.result, own);
    }
    if (dice_.percent(20)) body.push_back(statement(dice_.pick(element_stores), holes));
    whole.push_back(inner_loop(std::move(body), context, holes, is_prange));
    whole.push_back({"$*", std::move(reports)});
    if (is_moved) {
      whole.push_back({fmt::format("return {};", result)});
      result = nest_.fresh_name("returned");
      whole = {nest_.call_of(fmt::format("const auto {} = ", result), whole, context.locals)};
    }
    const std::string name = nest_.fresh_name("v");
    list.insert(
        list.end(),
        {{"$*", std::move(whole)},
         report(result, {}),
         droppable(nest_.fill(fmt::format("const #T {} = wrapped<#T>({});", name, result), {}))});
    outer.add_value(nest_.type, name);
  }

  // One loop fills it, and later code reads what other iterations of that loop wrote.
  void add_local_array(Statements& list, Context& context) {
    const std::string name = nest_.fresh_name("local");
    const std::string length = dice_.pick({"4", "40", "70"});
    const Holes holes =
        with(inner_holes(context, /*is_independent=*/true), {{'L', {name}}, {'N', {length}}});
    const std::string header =
        nest_.header("j", {"0", "min(columns, " + length + ')'}, {false, 20});
    list.push_back(droppable(nest_.fill("#T #L[#N] = {};", holes)));
    list.push_back(droppable(nest_.fill(header + " #L[j] = #s;", holes)));
    context.holes['v'].push_back(nest_.fill("#L[(i + 1) % #N]", holes));
    context.locals.push_back({nest_.fill("const #T*", {}), name});
    const Code store = droppable(nest_.fill("#W = wrapped<#T>(#L[(j + 1) % #N] + #s);", holes));
    list.push_back(inner_loop({store}, context, holes, takes_prange()));
  }

  bool takes_prange() { return dice_.percent(is_prange_ ? 40 : 10); }

  // No run has over 300,000 elements.
  void add_runs() {
    nest_.add_run({dice_.between(0, 3), dice_.between(0, 3), dice_.between(0, 3)});
    nest_.add_run({dice_.between(1, 70), dice_.pick({0, 1, 2, 7, 31, 32, 33}), 9});
    nest_.add_run({dice_.between(1, 9), dice_.between(34, 140), dice_.between(30, 70)});
    nest_.add_run({dice_.between(20, 130), dice_.between(100, 600), 2});
    nest_.add_run({dice_.between(1, 12), dice_.between(1000, 5000), 1});
    const int many = dice_.pick({1000, 5000, 30'000}) + dice_.between(0, 999);
    nest_.add_run({many, dice_.between(1, 100'000 / many), 1});
    const int few = dice_.pick({1, 1, 2, 3, 5, 17, 40});
    nest_.add_run({few, dice_.between(60'000, dice_.pick({120'000, 300'000})) / few, 1});
  }

  Nest& nest_;
  Dice& dice_ = nest_.dice;
  bool is_prange_;
  std::set<Feature> features_;
  NestArray values_, keys_, row_keys_, vector_, lengths_, table_, work_[2], own_, bins_;
  std::string row_sum_;  // A call, up to its last two arguments.
  Statements before_, after_;
};

}  // namespace

void write_team(Nest& nest) { TeamWriter(nest).write(); }

}  // namespace jitrun::test
