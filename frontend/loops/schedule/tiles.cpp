#include "frontend/loops/schedule/tiles.h"

#include "frontend/loops/schedule/contraction.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Role = Contraction::Role;

constexpr std::array role_names{"batch", "row", "column", "depth"};

class TileWriter {
 public:
  TileWriter(const ParallelNest& nest, const Contraction& contraction, MainText& main)
      : nest_(nest), contraction_(contraction), main_(main) {}

  std::string write(int id) {
    std::vector<std::string> checks{"false"}, captures;
    for (const OverlapCheck& check : contraction_.checks) checks.push_back(spell(check));
    for (const Capture& capture : nest_.captures)
      captures.push_back(capture.variable != nullptr ? capture.variable->getNameAsString()
                                                     : "*this");
    std::array<std::vector<std::string>, role_names.size()> counts;
    for (const auto& [number, axis] : llvm::enumerate(contraction_.axes)) {
      captures.push_back(name_of_axis(number));
      counts[static_cast<int>(axis.role)].push_back(name_of_axis(number) + ".count");
    }
    std::string space;
    for (const auto& extents : counts) space += fmt::format("{}extents({}), ", ours, join(extents));

    return main_.on_one_line(fmt::format(
        "{{ if (!({1})) {{ {2} jitrun_tiled = {0}run_tiles<{3}, {0}Tiling<{4}, {5}, {6}, {7}, {8}, "
        "{13}>>("
        "{0}tile_space({9}{10}), [{11}](auto jitrun_stage, const auto& jitrun_at, auto& "
        "jitrun_state, "
        "auto& jitrun_rows, auto& jitrun_columns) JITRUN_INLINE_MUTABLE {{ {12} }}); }} }}",
        ours, join(checks, " || "), declare_axes(), id, state_type(), type_of(contraction_.rows),
        type_of(contraction_.columns), contraction_.rows.is_contiguous_in_depth,
        contraction_.columns.is_contiguous_in_depth, space,
        contraction_.slopes ? "jitrun_slanted.band" : fmt::format("{}Everywhere()", ours),
        join(captures), stages(), contraction_.step_cost));
  }

 private:
  static std::string name_of_axis(std::size_t number) {
    return fmt::format("jitrun_tiled{}", number);
  }

  // The types.

  static std::vector<std::string> types_of(ArrayRef<Occurrences> values) {
    std::vector<std::string> types;
    for (const Occurrences& value : values) types.push_back(spell_type(value[0]->getType()));
    return types;
  }
  static std::string type_of(const Contraction::Side& side) {
    return fmt::format("{}Values<{}>", ours, join(types_of(side.operands)));
  }
  std::string state_type() const {
    std::vector<std::string> types = types_of(contraction_.cells);
    for (const VarDecl* variable : contraction_.variables)
      types.push_back(spell_type(variable->getType()));
    return fmt::format("{}Values<{}>", ours, join(types));
  }

  // The user's text.

  // The definitions that some code needs, in their order.
  std::string definitions_for(std::vector<const Stmt*> code) {
    std::string text;
    for (const DeclStmt* definition : llvm::reverse(contraction_.definitions)) {
      const auto is_needed = [&](const Decl* declared) {
        return llvm::any_of(code, [&](auto* part) { return needs(part, cast<VarDecl>(declared)); });
      };
      if (llvm::none_of(definition->decls(), is_needed)) continue;
      code.push_back(definition);
      text.insert(0, copy(definition));
    }
    return text;
  }

  bool needs(const Stmt* code, const VarDecl* variable) const {
    bool found = false;
    walk(code, [&](const Stmt& part) {
      if (replaced_.contains(&part)) return false;
      found |= isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == variable;
      return true;
    });
    return found;
  }

  std::string copy(ArrayRef<const Stmt*> statements) {
    std::string text;
    for (const Stmt* statement : statements) {
      text += main_.edited(main_.extent(*statement), replacements_);
    }
    return text;
  }

  // The axes.

  std::string declare_axes() {
    std::string text;
    for (const auto& [number, axis] : llvm::enumerate(contraction_.axes)) {
      if (contraction_.slopes && axis.role == Role::row) continue;
      if (contraction_.slopes && axis.role == Role::column) {
        text += declare_slanted_axes(number);
        continue;
      }
      const CountedLoop& loop = axis.loop;
      const std::string value =
          number < nest_.loops.size()
              ? fmt::format("jitrun_axis{}", number)
              : fmt::format("[&] {{ {} {} return {}; }}()",
                            definitions_for({loop.first, loop.bound, loop.step}),
                            loop.is_prange() ? "" : main_.initializer(loop),
                            main_.axis(loop, loop.constant_step,
                                       loop.is_prange() ? counting_type(loop)
                                                        : loop.index->getNameAsString()));
      text += fmt::format("const auto {} = {};", name_of_axis(number), value);
    }
    return text;
  }

  std::string declare_slanted_axes(std::size_t number) {
    const auto& axes = contraction_.axes;
    const std::size_t row =
        std::ranges::find(axes, Role::row, &Contraction::Axis::role) - axes.begin();
    const CountedLoop& loop = axes[number].loop;
    const auto [first_slope, last_slope] = contraction_.slopes.value_or(Contraction::Slopes{});
    return fmt::format(
        "const auto jitrun_slanted = [&] {{ {1}; {2} const long jitrun_first = {3}; "
        "return {0}slanted<{4}, {5}, {6}>(jitrun_axis{7}, jitrun_first, long({8}) + {9}); }}();"
        "const auto {10} = jitrun_slanted.rows; const auto {11} = jitrun_slanted.columns;",
        ours, main_.index_from(axes[row].loop, fmt::format("jitrun_axis{}.first", row)),
        definitions_for({loop.first, loop.bound, loop.step}),
        loop.first != nullptr ? main_.text(*loop.first) : "0",
        loop.is_prange() ? counting_type(loop) : spell_type(loop.index->getType()), first_slope,
        last_slope, row, main_.text(*loop.bound), int{loop.inclusive}, name_of_axis(row),
        name_of_axis(number));
  }

  std::string declare_indices() {
    std::string text;
    std::array<int, role_names.size()> places{};
    for (const auto& [number, axis] : llvm::enumerate(contraction_.axes)) {
      const auto role = static_cast<std::size_t>(axis.role);
      const std::string value = fmt::format("{}index_at({}, jitrun_at.{}.digits[{}])", ours,
                                            name_of_axis(number), role_names[role], places[role]++);
      std::set<std::string> names;
      for (const CountedLoop& loop :
           llvm::concat<const CountedLoop>(ArrayRef(axis.loop), axis.twins)) {
        if (names.insert(loop.index->getNameAsString()).second)
          text += fmt::format("[[maybe_unused]] {};", main_.index_from(loop, value));
      }
    }
    return text;
  }

  // The stages.

  static std::string item(std::string_view values, std::size_t number) {
    return fmt::format("{}item<{}>(jitrun_{})", ours, number, values);
  }

  std::string stages() {
    // The last of these replaces text, so their order matters.
    std::string text = declare_indices();
    const auto add = [&](std::string_view stage, const std::string& code) {
      text +=
          fmt::format("if constexpr ({0}is_same<decltype(jitrun_stage), {0}stage::{1}>) {{ {2} }}",
                      ours, stage, code);
    };
    add("Start", start());
    add("Finish", finish());
    add("LoadRow", load(contraction_.rows, "rows"));
    add("LoadColumn", load(contraction_.columns, "columns"));
    add("Step", step());
    return text;
  }

  std::vector<const Stmt*> with_cells(std::vector<const Stmt*> code) const {
    for (const Occurrences& cell : contraction_.cells) code.push_back(cell[0]);
    return code;
  }

  std::string start() {
    std::string text = definitions_for(with_cells(contraction_.before)) + copy(contraction_.before);
    std::size_t number = 0;
    for (const Occurrences& cell : contraction_.cells)
      text += fmt::format("{} = {};", item("state", number++), main_.text(*cell[0]));
    for (const VarDecl* variable : contraction_.variables)
      text += fmt::format("{} = {};", item("state", number++), variable->getName().str());
    return text;
  }

  std::string declare_variables() const {
    std::string text;
    for (const auto& [number, variable] : llvm::enumerate(contraction_.variables)) {
      text += fmt::format("[[maybe_unused]] {}{}& {} = {};",
                          variable->getType().isConstQualified() ? "const " : "",
                          spell_type(variable->getType()), variable->getName().str(),
                          item("state", contraction_.cells.size() + number));
    }
    return text;
  }

  std::string finish() {
    std::string text = definitions_for(with_cells(contraction_.after)) + declare_variables();
    for (const auto& [number, cell] : llvm::enumerate(contraction_.cells))
      text += fmt::format("{} = {};", main_.text(*cell[0]), item("state", number));
    return text + copy(contraction_.after);
  }

  std::string load(const Contraction::Side& side, std::string_view values) {
    std::vector<const Stmt*> code;
    std::string text;
    for (const auto& [number, operand] : llvm::enumerate(side.operands)) {
      code.push_back(operand[0]);
      text += fmt::format("{} = ({});", item(values, number), main_.text(*operand[0]));
    }
    return definitions_for(code) + text;
  }

  std::string step() {
    std::string names;
    const auto rename = [&](ArrayRef<Occurrences> groups, std::string_view values) {
      for (const auto& [number, group] : llvm::enumerate(groups)) {
        const std::string name = fmt::format("jitrun_{}{}", values, number);
        names += fmt::format("{}{}& {} = {};", values == "state" ? "" : "const ",
                             spell_type(group[0]->getType()), name, item(values, number));
        for (const Expr* use : group) {
          const auto [from, to] = main_.range(use->getSourceRange());
          replacements_.push_back({from, to, fmt::format(" {} ", name)});
          replaced_.insert(use);
        }
      }
    };
    rename(contraction_.cells, "state");
    rename(contraction_.rows.operands, "rows");
    rename(contraction_.columns.operands, "columns");
    return names + definitions_for(contraction_.step) + declare_variables() +
           copy(contraction_.step);
  }

  const ParallelNest& nest_;
  const Contraction& contraction_;
  MainText& main_;
  std::vector<Replacement> replacements_;
  std::set<const Stmt*> replaced_;
};

}  // namespace

TilePlan plan_tiles(const ParallelNest& nest, int id, LoopFacts& facts, const Settings& settings,
                    MainText& main) {
  auto outcome = as_contraction(nest, facts);
  if (auto* reason = std::get_if<std::string>(&outcome)) return {.reason = std::move(*reason)};
  if (settings.check_division) return {.reason = "a division may fail"};
  for (const Capture& capture : nest.captures) {
    if (capture.by_reference || capture.copied_as_const || is_pack(capture.variable))
      return {.reason = "it uses a variable that cannot simply be copied"};
  }
  return {.code = TileWriter(nest, std::get<Contraction>(outcome), main).write(id)};
}

}  // namespace jitrun::frontend
