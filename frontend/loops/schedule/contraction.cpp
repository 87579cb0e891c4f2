#include "frontend/loops/schedule/contraction.h"

#include "frontend/loops/main_text.h"
#include "frontend/loops/schedule/outline.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Role = Contraction::Role;
using Axes = std::uint32_t;  // A bit for each of Contraction::axes.

// A tile repeats STEP for each of a thread's elements, and keeps their states in registers.
constexpr int most_nodes = 1500;
constexpr std::size_t most_running_values = 4;
constexpr std::int64_t most_operand_bytes = 16;

// What an expression depends on.
struct Inputs {
  Axes axes = 0;
  bool reads_memory = false;
  bool changes = false;  // It names a variable of the nest's that is no constant, or it assigns.
  std::set<const ValueDecl*> written{};  // The arrays that it reaches, and that the nest writes.

  bool is_pure() const { return !changes && written.empty(); }
  void operator|=(const Inputs& other) {
    axes |= other.axes;
    reads_memory |= other.reads_memory;
    changes |= other.changes;
    written.insert(other.written.begin(), other.written.end());
  }
};

struct Refusal {
  std::string reason;
};

bool asks_for_extent(const Stmt& code) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(&code);
  return call != nullptr && is_ndarray(call->getImplicitObjectArgument()->getType()) &&
         is_our_function(call->getMethodDecl(), "shape size");
}

bool leads_to_memory(QualType type) {
  return !type->isFunctionType() &&
         (holds_pointer(type) || !is_number(type.getNonReferenceType())) && !type->isEnumeralType();
}

class Recognizer {
 public:
  Recognizer(const ParallelNest& nest, LoopFacts& facts, Contraction outline)
      : nest_(nest), facts_(facts), traffic_(nest, facts), result_(std::move(outline)) {
    for (const auto& [number, axis] : llvm::enumerate(result_.axes)) {
      known_[axis.loop.index] = {.axes = 1U << number};
      for (const CountedLoop& twin : axis.twins) known_[twin.index] = {.axes = 1U << number};
      if (axis.role != Role::depth) parallel_ |= 1U << number;
    }
  }

  Contraction run() && {
    check_effects();
    check_text();
    find_definitions();
    find_variables();
    find_cells();
    find_operands();
    assign_roles();
    check_headers();
    weigh_step();
    return std::move(result_);
  }

 private:
  static void require(bool holds, std::string_view reason) {
    if (!holds) throw Refusal{std::string(reason)};
  }
  std::string quoted(const Stmt& code) const {
    return fmt::format("'{}'", source_text(facts_.context, code));
  }
  const Effects& effects(const Stmt& code) { return facts_.effects(code, nest_.function()); }

  // Tiles read operands early, and run the steps of many iterations in turns.
  void check_effects() {
    const Effects& whole = traffic_.effects();
    std::size_t loops = 0;
    for (const Contraction::Axis& axis : result_.axes) loops += 1 + axis.twins.size();
    require(whole.inner_loops.size() + 1 == loops, "it has other loops as well");
    require(!whole.is_incomplete() && !whole.has_side_effects && !whole.observes_addresses &&
                !nest_.verdict.in_order,
            "what it touches is not all known");
    require(!whole.may_fail, "it may fail");
    require(nest_.verdict.reductions.empty(), "it has a reduction of its own");

    const bool has_own_columns = parallel_ >> nest_.loops.size() != 0;
    for (const MemoryAccess& write : whole.accesses) {
      require(!write.expression->getType()->isBooleanType() ||
                  write.place.kind == AccessPath::Kind::variable,
              "it uses an array of bool");
      if (!write.writes()) continue;
      const Root& root = write.place.root;
      require(write.place.kind == AccessPath::Kind::memory && is_named(write.place),
              "it writes to something that has no name outside it");
      written_[root.variable].insert(root.members.empty() ? nullptr : root.members.back());
      for (const MemoryAccess& other : whole.accesses) {
        if (other.place.root != root) {
          check_apart(write.place, other.place);
        } else if (has_own_columns && other.place.kind == AccessPath::Kind::memory) {
          require(stay_in_their_columns(write, other), "its columns depend on each other");
        }
      }
    }
  }

  static bool is_named(const AccessPath& place) {
    const auto* variable = dyn_cast_or_null<VarDecl>(place.root.variable);
    return place.is_nameable() && !is_pack(variable) && place.root.members.size() <= 1 &&
           (place.root.variable == nullptr || (variable != nullptr && variable->hasLocalStorage()));
  }

  void check_apart(const AccessPath& written, const AccessPath& other) {
    if (!facts_.may_alias(written, other)) return;
    require(other.kind == AccessPath::Kind::memory && is_named(other),
            "what it reads may be what it writes");
    const auto [a, b] = std::minmax({written.root.spelling(), other.root.spelling()});
    result_.checks.insert({a, b, false});
  }

  // As if the loops over columns were one, and were outermost.
  bool stay_in_their_columns(const MemoryAccess& write, const MemoryAccess& other) const {
    const Contraction::Axis& axis = result_.axes[nest_.loops.size()];
    const IndexRange& columns = traffic_.range_of(axis.loop);
    const auto in_one_loop = [&](MemoryAccess access) {
      for (const CountedLoop& twin : axis.twins) {
        for (Polynomial& subscript : access.place.subscripts)
          subscript =
              subscript.with(traffic_.range_of(twin).symbol, Polynomial::of(columns.symbol));
      }
      std::erase_if(access.inner_loops, [&](const IndexRange& range) {
        return llvm::none_of(result_.axes, [&](const Contraction::Axis& depth) {
          return depth.role == Role::depth && traffic_.range_of(depth.loop) == range;
        });
      });
      return access;
    };
    const bool is_vouched_for =
        axis.twins.empty() && axis.loop.is_prange() &&
        result_.axes.back().loop.loop->getBeginLoc() > axis.loop.loop->getBeginLoc();
    return is_vouched_for || never_meet(columns, in_one_loop(write), in_one_loop(other));
  }

  // The statements are repeated elsewhere, all in one scope, and must mean the same there.
  void check_text() {
    std::map<std::string, const Decl*> meanings;
    const auto note_name = [&](const NamedDecl* named) {
      const Decl* meaning = named;
      for (const Contraction::Axis& axis : result_.axes) {
        if (llvm::any_of(axis.twins, [&](auto& twin) { return twin.index == named; }))
          meaning = axis.loop.index;
      }
      require(meanings.try_emplace(named->getNameAsString(), meaning).first->second == meaning,
              fmt::format("'{}' names two things in it", named->getNameAsString()));
    };
    int nodes = 0;
    const auto check = [&](const Stmt& part) {
      require(++nodes <= most_nodes, "it is too long");
      require(!isa<LambdaExpr, PredefinedExpr, SourceLocExpr, StmtExpr, ContinueStmt, BreakStmt,
                   ReturnStmt, LabelStmt, SwitchStmt>(part) &&
                  !is_loop(part),
              "it has a jump, a lambda or another loop");
      if (const auto* name = dyn_cast<DeclRefExpr>(&part); name && isa<VarDecl>(name->getDecl()))
        note_name(name->getDecl());
      if (const auto* statement = dyn_cast<DeclStmt>(&part)) {
        for (const Decl* declared : statement->decls()) {
          const auto* variable = dyn_cast<VarDecl>(declared);
          require(variable && variable->hasLocalStorage() && !isa<DecompositionDecl>(variable),
                  "it declares something other than a local variable");
          note_name(variable);
          known_[variable] = {.changes = true};
        }
      }
      return true;
    };
    for (const Contraction::Axis& axis : result_.axes) {
      for (const CountedLoop& loop :
           llvm::concat<const CountedLoop>(ArrayRef(axis.loop), axis.twins)) {
        note_name(loop.index);
        require(facts_.mutations.within(*loop.body, *loop.index) == Mutation::none,
                "it changes an index");
      }
      if (&axis - result_.axes.data() < std::ssize(nest_.loops)) continue;
      walk(axis.loop.first, check);
      walk(axis.loop.bound, check);
    }
    for (const auto* part : {&result_.before, &result_.step, &result_.after}) {
      for (const Stmt* statement : *part) walk(statement, check);
    }
    require(find_decltypes(nest_.body()).empty(), "it uses decltype");
  }

  Inputs inputs_of(const Stmt* code) const {
    Inputs inputs;
    walk(code, [&](const Stmt& part) {
      if (asks_for_extent(part)) {
        for (const Stmt* child : part.children()) {
          const Inputs more = inputs_of(child);
          inputs |= {.axes = more.axes, .changes = more.changes};
        }
        return false;
      }
      inputs.changes |= isa<Expr>(part) && as_assignment(cast<Expr>(part), facts_.context);
      const auto* member = dyn_cast<MemberExpr>(&part);
      const bool is_field = member != nullptr && isa<FieldDecl>(member->getMemberDecl());
      const Expr* owner =
          is_field ? member->getBase()->IgnoreParenImpCasts() : dyn_cast<Expr>(&part);
      if (!isa_and_nonnull<DeclRefExpr, CXXThisExpr>(owner)) return true;
      const ValueDecl* variable =
          isa<DeclRefExpr>(owner) ? cast<DeclRefExpr>(owner)->getDecl() : nullptr;
      if (const auto local = known_.find(variable); local != known_.end()) {
        inputs |= local->second;
      } else if (leads_to_memory(cast<Expr>(part).getType()) ||
                 (is_field && variable != nullptr && member->isArrow())) {
        inputs.reads_memory = true;
        const auto written = written_.find(variable);
        if (written != written_.end() && (!is_field || written->second.contains(nullptr) ||
                                          written->second.contains(member->getMemberDecl()))) {
          inputs.written.insert(variable);
        }
      }
      return false;
    });
    return inputs;
  }

  // If it has the same value wherever and whenever it is evaluated, for the same indices.
  std::optional<Inputs> as_constant(const VarDecl& variable) {
    if (!variable.hasInit()) return std::nullopt;
    const Inputs inputs = inputs_of(variable.getInit());
    const QualType type = variable.getType();
    const bool is_view = type->isReferenceType() || type->isPointerType() || is_ndarray(type);
    const auto& accesses = effects(*variable.getInit()).accesses;
    const bool loads = llvm::any_of(accesses, [](const MemoryAccess& access) {
      return access.place.kind != AccessPath::Kind::variable;
    });
    if (inputs.changes || (!is_view && !is_machine_number(type)) ||
        (!type->isReferenceType() && facts_.mutations.of(variable) != Mutation::none) ||
        (!inputs.written.empty() && (loads || !is_view))) {
      return std::nullopt;
    }
    // What is loaded for one element alone is better kept than loaded again.
    const bool is_for_one = inputs.reads_memory && (inputs.axes & parallel_) == parallel_;
    return is_view || !is_for_one ? std::optional(inputs) : std::nullopt;
  }

  void find_definitions() {
    const std::vector<const DeclStmt*> needed = std::exchange(result_.definitions, {});
    const auto define = [&](const Stmt* statement) {
      const auto* declaration = dyn_cast<DeclStmt>(statement);
      if (declaration == nullptr) return false;
      for (const Decl* declared : declaration->decls()) {
        const auto inputs = as_constant(*cast<VarDecl>(declared));
        if (inputs) {
          known_[cast<VarDecl>(declared)] = *inputs;
          continue;
        }
        require(
            !llvm::is_contained(needed, declaration),
            fmt::format("'{}' is shared by the columns", cast<VarDecl>(declared)->getName().str()));
        for (const Decl* other : declaration->decls())
          known_[cast<VarDecl>(other)] = {.changes = true};
        return false;
      }
      result_.definitions.push_back(declaration);
      return true;
    };
    for (auto* part : {&result_.before, &result_.step, &result_.after})
      std::erase_if(*part, define);
  }

  void find_variables() {
    for (const Stmt* statement : llvm::make_filter_range(result_.before, llvm::IsaPred<DeclStmt>)) {
      for (const Decl* declared : cast<DeclStmt>(statement)->decls()) {
        const auto* variable = cast<VarDecl>(declared);
        const auto names_it = [&](const Stmt* code) { return mentions(code, variable); };
        if (llvm::none_of(result_.step, names_it) && llvm::none_of(result_.after, names_it))
          continue;
        require(is_machine_number(variable->getType()),
                fmt::format("'{}' is not a plain number", variable->getName().str()));
        result_.variables.push_back(variable);
      }
    }
  }

  Occurrences* find_equal(std::vector<Occurrences>& groups, const Expr& expression) const {
    const auto found = llvm::find_if(groups, [&](const Occurrences& group) {
      return is_same_code(*group[0], expression, facts_.context);
    });
    return found != groups.end() ? &*found : nullptr;
  }

  void find_cells() {
    std::set<const ValueDecl*> arrays;
    for (const Stmt* statement : result_.step) {
      walk(statement, [&](const Stmt& part) {
        const auto assignment =
            isa<Expr>(part) ? as_assignment(cast<Expr>(part), facts_.context) : std::nullopt;
        if (!assignment) return true;
        const Expr& target = *assignment->target->IgnoreParens();
        const Inputs inputs = inputs_of(&target);
        if (inputs.written.empty() || find_equal(result_.cells, target) != nullptr) return true;
        require(!inputs.changes && inputs.axes == parallel_ && inputs.written.size() == 1 &&
                    is_machine_number(target.getType()) && !target.refersToBitField() &&
                    effects(target).accesses.size() == only_variables(target) &&
                    arrays.insert(*inputs.written.begin()).second,
                fmt::format("{} is not one element for each row and column", quoted(target)));
        result_.cells.push_back({&target});
        return true;
      });
    }
  }

  std::size_t only_variables(const Expr& code) {
    return llvm::count_if(effects(code).accesses, [](const MemoryAccess& access) {
      return access.place.kind == AccessPath::Kind::variable && !access.writes();
    });
  }

  void find_operands() {
    for (const Stmt* statement : result_.step) {
      walk(statement, [&](const Stmt& part) {
        if (isa<Expr>(part) && find_equal(result_.cells, cast<Expr>(part)) != nullptr) return false;
        if (isa<DeclRefExpr>(part)) in_step_ |= inputs_of(&part).axes & parallel_;
        return true;
      });
    }
    for (const Stmt* statement : result_.step) search(statement, /*is_certain=*/true);
    for (const Occurrences& group : llvm::concat<const Occurrences>(operands_, result_.cells)) {
      require(llvm::any_of(group, [&](auto* use) { return certain_.contains(use); }),
              fmt::format("{} is read only under a condition", quoted(*group[0])));
    }
  }

  // `is_certain` says that every step evaluates `code`.
  void search(const Stmt* code, bool is_certain, bool is_only_read = false) {
    if (code == nullptr || asks_for_extent(*code)) return;
    if (const auto* expression = dyn_cast<Expr>(code)) {
      const Inputs inputs = inputs_of(code);
      Occurrences* group = find_equal(result_.cells, *expression);
      if (group == nullptr && (expression->isPRValue() || is_only_read) && inputs.reads_memory &&
          inputs.is_pure() && (inputs.axes & parallel_) != in_step_ &&
          is_machine_number(expression->getType()) && !expression->getType()->isBooleanType()) {
        group = find_equal(operands_, *expression);
        if (group == nullptr) group = &operands_.emplace_back();
      }
      if (group != nullptr) {
        if (!llvm::is_contained(*group, expression)) group->push_back(expression);
        const ValueDecl* constant = named_variable(expression);
        if (is_certain || (constant != nullptr && !constant->getType()->isReferenceType()))
          certain_.insert(expression);
        return;
      }
      require(
          !isa<DeclRefExpr, CXXThisExpr>(code) || !inputs.reads_memory,
          fmt::format("what it reads of {} is not shared by rows or by columns", quoted(*code)));
      if (isa<MemberExpr>(code) && !inputs.reads_memory) return;
    }
    search_parts(*code, is_certain);
  }

  // Steps also run for the elements that fill up a tile, so they must be harmless for any values.
  void search_parts(const Stmt& code, bool is_certain) {
    const auto* call = dyn_cast<CallExpr>(&code);
    const FunctionDecl* callee = call != nullptr ? Call(*call).callee : nullptr;
    const bool calls_ours = callee != nullptr && is_ours(*callee);
    require(
        !isa<ArraySubscriptExpr>(code) && (call == nullptr || calls_ours || is_harmless(callee)),
        fmt::format("{} may reach memory", quoted(code)));
    const auto* binary = dyn_cast<BinaryOperator>(&code);
    const auto* branch = dyn_cast<IfStmt>(&code);
    const bool chooses =
        isa<AbstractConditionalOperator>(code) || (binary && binary->isLogicalOp());
    for (const Stmt* part : code.children()) {
      const bool is_optional = branch != nullptr
                                   ? part == branch->getThen() || part == branch->getElse()
                                   : chooses && part != *code.child_begin();
      const auto* argument = dyn_cast_or_null<Expr>(part);
      search(part, is_certain && !is_optional,
             calls_ours && argument != nullptr && argument->getType().isConstQualified());
    }
  }

  bool is_harmless(const FunctionDecl* helper) {
    if (helper == nullptr || !helper->hasBody()) return false;
    const Effects& inside = facts_.effects(*helper->getBody(), *helper);
    bool indexes = false;
    walk(helper->getBody(),
         [&](const Stmt& part) { return !(indexes |= isa<ArraySubscriptExpr>(part)); });
    return inside.cost != 0 && !indexes && llvm::all_of(inside.accesses, [](auto& access) {
             return access.place.kind == AccessPath::Kind::variable &&
                    access.place.subscripts.empty();
           });
  }

  void weigh_step() {
    for (const Stmt* statement : result_.step) result_.step_cost += effects(*statement).cost;
    for (const Occurrences& group : llvm::concat<const Occurrences>(operands_, result_.cells)) {
      for (const Expr* use : group) result_.step_cost -= effects(*use).cost - 1;
    }
  }

  // The columns are the innermost axis that tells operands apart, with any that only go with it.
  void assign_roles() {
    const auto axes_of = [&](const Occurrences& operand) { return inputs_of(operand[0]).axes; };
    Axes any = 0, all = parallel_;
    for (const Occurrences& operand : operands_) {
      if ((axes_of(operand) & parallel_) == 0) continue;
      any |= axes_of(operand) & parallel_;
      all &= axes_of(operand);
    }
    const Axes innermost = std::bit_floor(any & ~all);
    Axes of_rows = 0, of_columns = 0;
    for (const Occurrences& operand : operands_) {
      const bool is_column = (axes_of(operand) & innermost) != 0;
      (is_column ? of_columns : of_rows) |= axes_of(operand);
      (is_column ? result_.columns : result_.rows).operands.push_back(operand);
    }
    require((of_rows & ~of_columns & parallel_) != 0 && innermost != 0,
            "its operands are not shared by both rows and columns");
    for (auto [number, axis] : llvm::enumerate(result_.axes)) {
      const bool in_rows = (of_rows >> number & 1) != 0;
      if (axis.role != Role::depth && in_rows != ((of_columns >> number & 1) != 0))
        axis.role = in_rows ? Role::row : Role::column;
    }
    find_direction(result_.rows, Role::row);
    find_direction(result_.columns, Role::column);
    const IndexRange& depth = traffic_.range_of(result_.axes.back().loop);
    require(result_.columns.is_contiguous_in_depth ||
                (depth.highest - depth.lowest).constant().value_or(16) >= 16 ||
                std::ranges::count(result_.axes, Role::depth, &Contraction::Axis::role) > 1,
            "its depth is short");
    require(bytes_of(result_.rows.operands) + bytes_of(result_.columns.operands) <=
                    most_operand_bytes &&
                result_.variables.size() + result_.cells.size() <= most_running_values,
            "it has too many operands or running values");
  }

  std::int64_t bytes_of(ArrayRef<Occurrences> values) const {
    std::int64_t widest = 0;
    for (const Occurrences& value : values)
      widest =
          std::max(widest, facts_.context.getTypeSizeInChars(value[0]->getType()).getQuantity());
    return widest * std::ssize(values);
  }

  void find_direction(Contraction::Side& side, Role role) const {
    const auto is_own = [&](const Contraction::Axis& axis) { return axis.role == role; };
    const Contraction::Axis& own = *llvm::find_if(llvm::reverse(result_.axes), is_own);
    const IndexRange& depth = traffic_.range_of(result_.axes.back().loop);
    const auto crosses_rows = [&](const CountedLoop& loop) {
      return llvm::any_of(traffic_.effects().accesses, [&](const MemoryAccess& access) {
        return stride_along(access, depth.symbol) == Stride::near &&
               stride_along(access, traffic_.range_of(loop).symbol) == Stride::far;
      });
    };
    side.is_contiguous_in_depth = crosses_rows(own.loop) || llvm::any_of(own.twins, crosses_rows);
  }

  // The bounds of the loops that are not the nest's own are evaluated once, before it.
  void check_headers() {
    for (const Contraction::Axis& axis : llvm::drop_begin(result_.axes, nest_.loops.size())) {
      Inputs inputs = inputs_of(axis.loop.first);
      inputs |= inputs_of(axis.loop.bound);
      const IndexRange& range = traffic_.range_of(axis.loop);
      const bool is_fixed =
          inputs.axes == 0 && range.lowest.is_invariant() && range.highest.is_invariant();
      require(
          !inputs.changes && !inputs.reads_memory && (is_fixed || find_slopes(axis, inputs.axes)),
          fmt::format("the bounds of '{}' change", axis.loop.index->getName().str()));
    }
  }

  bool find_slopes(const Contraction::Axis& columns, Axes moves_with) {
    const auto count = [&](Role role) {
      return std::ranges::count(result_.axes, role, &Contraction::Axis::role);
    };
    if (columns.role != Role::column || !std::has_single_bit(moves_with) || count(Role::row) != 1 ||
        count(Role::column) != 1) {
      return false;
    }
    const Contraction::Axis& rows = result_.axes[std::countr_zero(moves_with)];
    const std::string& row = traffic_.range_of(rows.loop).symbol;
    const auto slope_of = [&](const Polynomial& bound) -> std::optional<std::int64_t> {
      const auto slope = bound.coefficient(row).constant();
      const bool subtracts =
          llvm::any_of(bound.terms(), [](auto& term) { return term.second < 0; });
      const bool suits = slope && std::abs(*slope) <= 1 && bound.with(row, 0).is_invariant() &&
                         !(subtracts && may_wrap(columns.loop));
      return suits ? slope : std::nullopt;
    };
    const IndexRange& range = traffic_.range_of(columns.loop);
    const auto first = slope_of(range.lowest);
    const auto last = slope_of(range.highest + int{!columns.loop.inclusive});
    if (rows.role != Role::row || rows.loop.constant_step != 1 || columns.loop.constant_step != 1 ||
        !first || !last) {
      return false;
    }
    result_.slopes = {*first, *last};
    return true;
  }

  const ParallelNest& nest_;
  LoopFacts& facts_;
  const Traffic traffic_;
  Contraction result_;
  Axes parallel_ = 0;
  Axes in_step_ = 0;  // The parallel axes that STEP names, but for in cells.
  std::map<const ValueDecl*, Inputs> known_;  // The nest's own variables.
  // The variables that lead to written arrays, each with the members that do, or with null.
  std::map<const ValueDecl*, std::set<const ValueDecl*>> written_;
  std::vector<Occurrences> operands_;
  std::set<const Expr*> certain_;
};

}  // namespace

std::variant<Contraction, std::string> as_contraction(const ParallelNest& nest, LoopFacts& facts) {
  std::optional<Contraction> outline = outline_contraction(nest, facts);
  const auto is_parallel = [](const Contraction::Axis& axis) { return axis.role != Role::depth; };
  if (!outline || llvm::count_if(outline->axes, is_parallel) < 2 || outline->axes.size() > 16)
    return "";
  try {
    return Recognizer(nest, facts, *std::move(outline)).run();
  } catch (Refusal& refusal) {
    return std::move(refusal.reason);
  }
}

}  // namespace jitrun::frontend
