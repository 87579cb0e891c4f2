// A nest of two loops
//
//   for (int i = 0; i < n; ++i)
//     for (auto j : prange(m)) BODY
//
// becomes
//
//   for (int i = 0; const auto axis0 = axis<...>(i, n, 1);) {
//     for (; const auto axis1 = axis<...>(prange(m));) {
//       parallel_for<...>(nest(axis0, axis1), in_order, [captures](i, j, bound variables) mutable {
//         do BODY while (false);
//       }, bindings); break; } break; }
//
// Each header stays a `for`, so that a pragma before it still has its loop, and an inner header is
// evaluated only if the outer loop runs. Within `do`, a `continue` ends the iteration.
//
// `__func__`, and `decltype` of a bound variable, would mean something else within the lambda. So
// each is given a name before it, and BODY uses that.
#include "frontend/loops/rewrite.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Lex/Lexer.h>

#include "frontend/source/edits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr std::string_view ours = "jitrun::detail::";

const Stmt* last_statement(const Stmt* code) {
  if (const auto* branch = dyn_cast<IfStmt>(code)) {
    return last_statement(branch->getElse() != nullptr ? branch->getElse() : branch->getThen());
  }
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(code)) return last_statement(loop->getBody());
  if (!isa<ForStmt, WhileStmt, SwitchStmt, LabelStmt, AttributedStmt>(code)) return code;
  const Stmt* last = nullptr;
  for (const Stmt* child : code->children()) last = child;
  return last_statement(last);
}

// The variable, or the member of `*this`, that a reduction copies, and the members below that.
std::pair<const ValueDecl*, std::vector<const FieldDecl*>> split_root(const Root& root) {
  const std::vector<const FieldDecl*> members = root.named_members();
  if (root.variable != nullptr) return {root.variable, members};
  return {members[0], {members.begin() + 1, members.end()}};
}

// Each `decltype(name)` in some code, which a walk over its statements would miss.
struct DecltypeFinder final : ConstDynamicRecursiveASTVisitor {
  SmallVector<std::pair<SourceRange, const ValueDecl*>> found;

  bool VisitDecltypeTypeLoc(DecltypeTypeLoc type) override {
    if (const auto* name = dyn_cast<DeclRefExpr>(type.getUnderlyingExpr()))
      found.emplace_back(type.getSourceRange(), name->getDecl());
    return true;
  }
};

// A member's private copy cannot take the member's name, which a local may have.
std::string private_name(const ValueDecl& variable) {
  return (isa<FieldDecl>(variable) ? "jitrun_member_" : "") + variable.getNameAsString();
}

class Rewriter {
 public:
  Rewriter(const ASTContext& context, std::string_view main)
      : context_(context), sources_(context.getSourceManager()), main_(main), edits_(main) {}

  void rewrite(const std::vector<ParallelNest>& instances, int id) {
    const std::vector<CountedLoop>& loops = instances[0].loops;
    const Lambda lambda = lambda_for(instances);
    const std::string hoisted = hoist_context(instances, lambda);
    for (std::size_t level = 0; level < loops.size(); ++level) {
      const Stmt& loop = *loops[level].loop;
      const auto* plain = dyn_cast<ForStmt>(&loop);
      const std::size_t begin = offset(loop.getBeginLoc());
      const std::size_t end =
          offset(plain ? plain->getRParenLoc() : cast<CXXForRangeStmt>(loop).getRParenLoc()) + 1;
      failed_ |=
          end < begin || main_.substr(begin, end - begin).find('#') != std::string_view::npos;
      if (failed_) return;
      const bool innermost = level + 1 == loops.size();
      edits_.replace(
          begin, end,
          header(instances, level) + (innermost ? hoisted + open_call(instances, lambda, id) : ""));
    }
    for (const ParallelNest& nest : instances) rename_reduced_members(nest);
    edits_.insert(end_of(loops.back()), fmt::format(" while (false); }}{});", lambda.bindings));
    for (const CountedLoop& loop : llvm::reverse(loops)) edits_.insert(end_of(loop), " break; }");
  }

  void wrap(ArrayRef<BoolRead> reads) {
    std::set<std::pair<std::size_t, std::size_t>> done;  // Instantiations share their text.
    for (const auto& [place, is_updated] : reads) {
      const auto [from, to] = offsets(place->getSourceRange());
      if (failed_ || !done.emplace(from, to).second) continue;
      edits_.insert(from, fmt::format("{}{}(", ours, is_updated ? "made_canonical" : "canonical"));
      edits_.insert(to, ")");
    }
  }

  void complete(const Completion& completion) {
    edits_.insert(offset(completion.call->getRParenLoc()), ", " + join(completion.arguments));
  }

  std::optional<std::string> finish() {
    return failed_ ? std::nullopt : std::optional(edits_.apply());
  }

 private:
  struct Lambda {
    std::vector<std::string> captures;
    std::string parameters;
    std::string bindings;
    std::set<std::string> bound;  // The variables that the lambda declares anew.
  };

  std::size_t offset(SourceLocation place) {
    const bool is_plain =
        place.isValid() && place.isFileID() && sources_.isWrittenInMainFile(place);
    failed_ |= !is_plain;
    return is_plain ? sources_.getFileOffset(place) : 0;
  }

  std::string_view text(SourceRange tokens) {
    const CharSourceRange range = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(tokens),
                                                           sources_, context_.getLangOpts());
    const std::size_t begin = offset(range.getBegin());
    return main_.substr(begin, offset(range.getEnd()) - begin);
  }

  // Just past the body, and past the semicolon that Clang leaves out of a statement's range.
  std::size_t end_of(const CountedLoop& loop) {
    SourceLocation last = loop.body->getEndLoc();
    if (isa<CompoundStmt, NullStmt, DeclStmt>(last_statement(loop.body))) {
      return offset(Lexer::getLocForEndOfToken(last, 0, sources_, context_.getLangOpts()));
    }
    // An instantiated fold expression ends before its text does, so look on for the semicolon.
    for (;;) {
      const auto next = Lexer::findNextToken(last, sources_, context_.getLangOpts());
      if (!next || (last.isMacroID() && next->isNot(tok::semi)) ||
          next->isOneOf(tok::eof, tok::r_brace))
        return offset({});
      if (next->is(tok::semi)) return offset(next->getLocation()) + 1;
      last = next->getLocation();
    }
  }

  std::pair<std::size_t, std::size_t> offsets(SourceRange tokens) {
    const std::size_t from = offset(tokens.getBegin());
    return {from, offset(Lexer::getLocForEndOfToken(tokens.getEnd(), 0, sources_,
                                                    context_.getLangOpts()))};
  }

  void replace(SourceRange tokens, std::string replacement) {
    const auto [from, to] = offsets(tokens);
    if (!failed_) edits_.replace(from, to, std::move(replacement));
  }

  // Returns the declarations that must precede the lambda.
  std::string hoist_context(const std::vector<ParallelNest>& instances, const Lambda& lambda) {
    std::set<std::string> declarations;
    for (const ParallelNest& nest : instances) {
      const Stmt* body = nest.loops.back().body;
      DecltypeFinder types;
      types.TraverseStmt(body);
      for (const auto& [tokens, variable] : types.found) {
        const std::string name = variable->getNameAsString();
        if (!lambda.bound.contains(name) || isa<FieldDecl>(variable) ||
            !sources_.isBeforeInTranslationUnit(variable->getLocation(), body->getBeginLoc())) {
          continue;
        }
        declarations.insert(fmt::format(" using jitrun_type_of_{0} = decltype({0});", name));
        replace(tokens, "jitrun_type_of_" + name);
      }
      walk(body, [&](const Stmt& code) {
        const auto* question = dyn_cast<SourceLocExpr>(&code);
        if (const auto* predefined = dyn_cast<PredefinedExpr>(&code)) {
          const std::string_view word = predefined->getIdentKindName();
          declarations.insert(fmt::format(" constexpr auto& jitrun{0} = {0};", word));
          replace(code.getSourceRange(), fmt::format("jitrun{}", word));
        } else if (question != nullptr &&
                   question->getIdentKind() == SourceLocIdentKind::Function) {
          declarations.insert(" constexpr const char* jitrun_function = __builtin_FUNCTION();");
          replace(code.getSourceRange(), "jitrun_function");
        }
        return !isa<LambdaExpr>(code);
      });
    }
    return join(declarations, "");
  }

  void rename_reduced_members(const ParallelNest& nest) {
    walk(nest.loops.back().body, [&](const Stmt& code) {
      const auto* use = dyn_cast<MemberExpr>(&code);
      const auto is_used = [&](const Reduction& reduction) {
        return split_root(reduction.root).first == use->getMemberDecl();
      };
      if (use != nullptr && is_member_of_this(*use) &&
          llvm::any_of(nest.verdict.reductions, is_used)) {
        replace(use->getSourceRange(), private_name(*use->getMemberDecl()));
      }
      return !isa<LambdaExpr>(code);
    });
  }

  // The value that every instantiation gives, or else `fallback`.
  template <class T, class Get>
  static T agreed(const std::vector<ParallelNest>& instances, const T& fallback, Get get) {
    const T first = get(instances[0]);
    return llvm::all_of(instances, [&](auto& nest) { return get(nest) == first; }) ? first
                                                                                   : fallback;
  }

  bool fits_int(const Expr* number) const {
    if (number == nullptr) return true;
    const QualType type = number->IgnoreParenImpCasts()->getType();
    const auto constant = number->getIntegerConstantExpr(context_);
    return constant ? constant->isSignedIntN(32)
                    : type->isIntegerType() &&
                          context_.getIntWidth(type) <= (type->isSignedIntegerType() ? 32U : 31U);
  }

  // An `int` may count a prange's iterations only if it cannot overflow on the way.
  std::string index_type(const std::vector<ParallelNest>& instances, std::size_t level) const {
    return agreed<std::string>(instances, "long", [&](const ParallelNest& nest) {
      const CountedLoop& loop = nest.loops[level];
      const QualType type = loop.index->getType().getNonReferenceType();
      const bool fits = loop.bound != nullptr && fits_int(loop.first) && fits_int(loop.bound);
      return fits && type->isSpecificBuiltinType(BuiltinType::Int) ? "int" : "long";
    });
  }

  std::string header(const std::vector<ParallelNest>& instances, std::size_t level) {
    const CountedLoop& loop = instances[0].loops[level];
    const auto step = agreed<std::int64_t>(
        instances, 0, [&](auto& nest) { return nest.loops[level].constant_step; });
    const auto* plain = dyn_cast<ForStmt>(loop.loop);
    const Stmt* start =
        plain != nullptr ? plain->getInit() : cast<CXXForRangeStmt>(loop.loop)->getInit();
    std::string init(start != nullptr ? text(start->getSourceRange()) : "");
    if (!init.ends_with(';')) init += ';';
    const std::string axis = loop.is_prange()
                                 ? fmt::format("<{}, {}>({})", index_type(instances, level), step,
                                               text(loop.range->getSourceRange()))
                                 : plain_axis(loop, step);
    return fmt::format("for ({} const auto jitrun_axis{} = {}axis{};) {{", init, level, ours, axis);
  }

  std::string plain_axis(const CountedLoop& loop, std::int64_t constant_step) {
    std::string step(loop.step != nullptr ? text(loop.step->getSourceRange()) : "1");
    if (constant_step == 0) {  // A loop that does not run does not evaluate its step.
      step = fmt::format("({}) ? +({}) : 0",
                         text(cast<ForStmt>(loop.loop)->getCond()->getSourceRange()), step);
    }
    return fmt::format("<{}, {}, {}, {}>({}, +({}), +({}), __FILE__, __LINE__)", constant_step,
                       loop.direction, loop.inclusive, loop.subtracts_step,
                       loop.index->getName().str(), text(loop.bound->getSourceRange()), step);
  }

  std::string open_call(const std::vector<ParallelNest>& instances, const Lambda& lambda, int id) {
    std::string space = "jitrun_axis0";
    std::vector<std::string> indices;
    std::string declarations;
    std::set<std::string> checks;  // The loop runs in order if any holds.
    for (const auto& [level, loop] : llvm::enumerate(instances[0].loops)) {
      if (level > 0) space = fmt::format("{}nest({}, jitrun_axis{})", ours, space, level);
      indices.push_back(fmt::format("decltype(jitrun_axis{0}.first) jitrun_index{0}", level));
      // Each index gets a scope of its own: an inner one may hide an outer.
      declarations += fmt::format("if ({} = {}jitrun_index{}; true) ",
                                  loop.is_prange()
                                      ? text({loop.index->getBeginLoc(), loop.index->getLocation()})
                                      : "auto " + loop.index->getName().str(),
                                  loop.is_prange() ? "+" : "", level);
      if (!loop.is_prange()) checks.insert(fmt::format("jitrun_axis{}.wraps", level));
    }
    int cost = instances[0].cost;
    for (const ParallelNest& nest : instances) {
      cost = cost == 0 || nest.cost == 0 ? 0 : std::max(cost, nest.cost);
      if (nest.verdict.in_order) checks.insert("true");
      checks.insert(nest.verdict.wrong_steps.begin(), nest.verdict.wrong_steps.end());
      for (const OverlapCheck& check : nest.verdict.checks) {
        checks.insert(
            fmt::format("{}interfere({}, {}, {})", ours, check.a, check.b, check.same_is_safe));
      }
    }
    const bool streams = agreed(instances, false, [](auto& nest) { return nest.verdict.streams; });
    return fmt::format(" {}parallel_for<{}, {}, {}>({}, {}, [{}]({}{}) mutable {{ {}do ", ours, id,
                       cost, streams, space, checks.empty() ? "false" : join(checks, " || "),
                       join(lambda.captures), join(indices), lambda.parameters, declarations);
  }

  static Lambda lambda_for(const std::vector<ParallelNest>& instances) {
    Lambda lambda;
    struct Copy {
      std::string original;
      std::vector<std::string> parts;
    };
    std::map<std::string, Copy> reduced;
    for (const Reduction& reduction : instances[0].verdict.reductions) {
      const auto [variable, members] = split_root(reduction.root);
      Copy& copy = reduced[private_name(*variable)];
      copy.original = (isa<FieldDecl>(variable) ? "this->" : "") + variable->getNameAsString();
      std::string path = copy.original;
      std::string part = fmt::format("{0}Part<{0}{1}", ours, class_name(reduction.op));
      for (const FieldDecl* member : members) {
        path = fmt::format("{}element_t<decltype({})>::{}", ours, path, member->getName().str());
        part += ", &" + path;
      }
      copy.parts.push_back(part + ">");
    }
    for (const auto& [name, copy] : reduced) {
      lambda.bound.insert(name);
      lambda.parameters += fmt::format(", decltype({})& {}", copy.original, name);
      lambda.bindings += fmt::format(", {}reduced<{}>({})", ours, join(copy.parts), copy.original);
    }

    std::set<std::string> done;
    for (const ParallelNest& nest : instances) {
      for (const Capture& capture : nest.captures) {
        const std::string name = name_of(capture.variable);
        if (reduced.contains(name) || !done.insert(name).second) continue;
        const auto is_always = [&](std::set<const ValueDecl*> Verdict::* kind) {
          return llvm::all_of(instances, [&](const ParallelNest& other) {
            return llvm::any_of(other.verdict.*kind, [&](auto* v) { return name_of(v) == name; });
          });
        };
        if (is_always(&Verdict::distinct) && !is_pack(capture.variable)) {
          lambda.bound.insert(name);
          lambda.parameters += fmt::format(", {}referent_t<decltype({})> {}", ours, name, name);
          lambda.bindings += fmt::format(", {}{}({})", ours,
                                         is_always(&Verdict::by_row) ? "by_row" : "distinct", name);
        } else {
          if (capture.copied_as_const) lambda.bound.insert(name);
          lambda.captures.push_back(spell_capture(instances, capture));
        }
      }
    }
    return lambda;
  }

  static std::string name_of(const ValueDecl* variable) {
    return variable != nullptr ? variable->getNameAsString() : "this";
  }

  static std::string spell_capture(const std::vector<ParallelNest>& instances,
                                   const Capture& capture) {
    const std::string name = name_of(capture.variable);
    const bool by_reference = llvm::any_of(instances, [&](const ParallelNest& nest) {
      return llvm::any_of(nest.captures,
                          [&](auto& c) { return c.by_reference && name_of(c.variable) == name; });
    });
    if (capture.variable == nullptr) return by_reference ? "this" : "*this";
    if (capture.copied_as_const && !by_reference)
      return fmt::format("{0} = static_cast<const {1}referent_t<decltype({0})>&>({0})", name, ours);
    return fmt::format("{}{}{}", by_reference ? "&" : "", name,
                       is_pack(capture.variable) ? "..." : "");
  }

  const ASTContext& context_;
  const SourceManager& sources_;
  std::string_view main_;
  Edits edits_;
  bool failed_ = false;
};

}  // namespace

std::optional<std::string> rewrite_loops(const LoopPlan& plan, ArrayRef<BoolRead> bool_reads,
                                         std::string_view main) {
  if (plan.parallel.empty()) return std::string(main);
  Rewriter rewriter(plan.parallel[0][0].loops[0].index->getASTContext(), main);
  rewriter.wrap(bool_reads);
  for (const auto& [id, instances] : llvm::enumerate(plan.parallel)) {
    rewriter.rewrite(instances, static_cast<int>(id));
  }
  if (plan.completion) rewriter.complete(*plan.completion);
  return rewriter.finish();
}

}  // namespace jitrun::frontend
