#include "frontend/loops/schedule/outline.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Role = Contraction::Role;

class Outliner {
 public:
  Outliner(const ParallelNest& nest, LoopFacts& facts) : nest_(nest), facts_(facts) {}

  std::optional<Contraction> run() && {
    if (!read(nest_.body(), false) || depth_.empty() || (columns_ && has_statement_per_row_))
      return std::nullopt;
    for (const CountedLoop& loop : nest_.loops) result_.axes.push_back({loop});
    if (columns_) result_.axes.push_back(*columns_);
    for (const CountedLoop& loop : depth_) result_.axes.push_back({loop, Role::depth});
    return std::move(result_);
  }

 private:
  std::optional<CountedLoop> as_counted(const Stmt& code) {
    if (!is_loop(code)) return std::nullopt;
    const auto recognized = recognize(code, facts_.mutations);
    const auto* loop = std::get_if<CountedLoop>(&recognized);
    const auto* ranged = dyn_cast<CXXForRangeStmt>(&code);
    const bool suits = loop != nullptr && has_plain_steps(*loop) && loop->bound != nullptr &&
                       (ranged == nullptr || ranged->getInit() == nullptr);
    return suits ? std::optional(*loop) : std::nullopt;
  }

  // Each of its iterations makes an element of its own.
  bool runs_over_columns(const CountedLoop& loop) {
    const Verdict verdict = judge(loop, facts_.effects(loop), facts_.points_to);
    return verdict.obstacles.empty() && verdict.reductions.empty() && !verdict.in_order &&
           verdict.wrong_steps.empty();
  }

  bool add_columns(const CountedLoop& loop) {
    if (!columns_) {
      columns_ = {loop};
      return true;
    }
    const CountedLoop& first = columns_->loop;
    const auto same = [&](const Expr* a, const Expr* b) {
      return a == b || (a != nullptr && b != nullptr && is_same_code(*a, *b, facts_.context));
    };
    columns_->twins.push_back(loop);
    return same(loop.first, first.first) && same(loop.bound, first.bound) &&
           loop.constant_step == first.constant_step && loop.inclusive == first.inclusive &&
           ASTContext::hasSameType(loop.index->getType(), first.index->getType());
  }

  bool read(const Stmt& body, bool in_columns) {
    for (const Stmt* statement : statements_of(body)) {
      if (!is_loop(*statement)) {
        has_statement_per_row_ |= !in_columns && !isa<DeclStmt>(statement);
        (depth_.empty() ? result_.before : result_.after).push_back(statement);
        if (!in_columns && isa<DeclStmt>(statement)) per_row_.push_back(cast<DeclStmt>(statement));
        continue;
      }
      const std::optional<CountedLoop> loop = as_counted(*statement);
      if (!loop) return false;
      if (!in_columns && runs_over_columns(*loop)) {
        if (!add_columns(*loop) || !read(*loop->body, true)) return false;
      } else {
        if (!depth_.empty() || !read_depth(*loop, in_columns)) return false;
      }
    }
    if (!in_columns && columns_) llvm::append_range(result_.definitions, per_row_);
    return true;
  }

  bool read_depth(const CountedLoop& loop, bool in_columns) {
    depth_.push_back(loop);
    const SmallVector<const Stmt*> statements = statements_of(*loop.body);
    if (llvm::none_of(statements, [](const Stmt* code) { return is_loop(*code); })) {
      has_statement_per_row_ |= !in_columns;
      llvm::append_range(result_.step, statements);
      return true;
    }
    for (const Stmt* statement : ArrayRef(statements).drop_back()) {
      if (!isa<DeclStmt>(statement)) return false;
      result_.step.push_back(statement);
      result_.definitions.push_back(cast<DeclStmt>(statement));
    }
    const std::optional<CountedLoop> inner = as_counted(*statements.back());
    if (!inner) return false;
    if (in_columns || !runs_over_columns(*inner)) return read_depth(*inner, in_columns);
    llvm::append_range(result_.step, statements_of(*inner->body));
    return add_columns(*inner);
  }

  const ParallelNest& nest_;
  LoopFacts& facts_;
  Contraction result_;
  std::optional<Contraction::Axis> columns_;  // If the nest's own loops do not include it.
  std::vector<CountedLoop> depth_;
  std::vector<const DeclStmt*> per_row_;
  bool has_statement_per_row_ = false;
};

}  // namespace

std::optional<Contraction> outline_contraction(const ParallelNest& nest, LoopFacts& facts) {
  return Outliner(nest, facts).run();
}

}  // namespace jitrun::frontend
