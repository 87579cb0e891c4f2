#include "frontend/source/survey.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

#include "frontend/clang/ast.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// Whether a lambda could stand for the block: nothing in it jumps out.
bool is_self_contained(const Stmt* code, bool in_loop = false) {
  if (code == nullptr || isa<LambdaExpr>(code)) return true;
  if (isa<ReturnStmt, GotoStmt>(code) || (!in_loop && isa<BreakStmt, ContinueStmt>(code)))
    return false;
  in_loop |= isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(code);
  return llvm::all_of(code->children(),
                      [&](const Stmt* part) { return is_self_contained(part, in_loop); });
}

class Surveyor final : public DynamicRecursiveASTVisitor {
 public:
  explicit Surveyor(Transcript& transcript) : transcript_(transcript) {}

  Survey result;

  bool VisitNamedDecl(NamedDecl* declaration) override {
    const auto token = transcript_.index_of(declaration->getLocation());
    if (!token) return true;
    result.declared.emplace_back(*token, declaration);
    // `using a::f` names what it borrows.
    if (!isa<BaseUsingDecl, UnresolvedUsingValueDecl, UsingDirectiveDecl>(declaration))
      result.explained.insert(*token);
    if (const auto* method = dyn_cast<CXXMethodDecl>(declaration))
      (method->isVirtual() ? landmarks().virtual_methods : landmarks().methods).insert(*token);
    return true;
  }

  bool VisitTagDecl(TagDecl* type) override {
    if (const auto brace = transcript_.index_of(type->getBraceRange().getBegin()))
      landmarks().type_bodies.insert(*brace);
    return true;
  }

  // A statement with an error is missing from the body, but what it declares is still listed.
  bool VisitFunctionDecl(FunctionDecl* function) override {
    for (Decl* local : function->noload_decls()) {
      if (auto* variable = dyn_cast<VarDecl>(local); variable && variable->isInvalidDecl())
        VisitNamedDecl(variable);
    }
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr* name) override {
    refer(name->getLocation(), *name->getFoundDecl(), false);
    return refer(name->getLocation(), *name->getDecl(), true);
  }
  bool VisitMemberExpr(MemberExpr* member) override {
    return refer(member->getMemberLoc(), *member->getMemberDecl(), true);
  }
  bool VisitCXXConstructExpr(CXXConstructExpr* made) override {
    return refer(made->getLocation(), *made->getConstructor(), false);
  }

  // NVRTC lacks the GNU extensions that nvcc has. `({ a; b; })` is `([&] { a; return b; }())`.
  bool VisitStmtExpr(StmtExpr* block) override {
    if (!is_self_contained(block->getSubStmt())) return true;
    respell(block->getLParenLoc(), "([&]");
    respell(block->getRParenLoc(), "())");
    if (const Expr* value = result_of(*block)) {
      // The token before the value is the block's own, even if the value is a macro's argument.
      const auto first = transcript_.index_of(value->getBeginLoc());
      if (!first) return true;
      const Token& before = transcript_.tokens[*first - 1];
      if (const char* spelling = tok::getPunctuatorSpelling(before.getKind()))
        respell(before.getLocation(), std::string(spelling) + " return ");
    }
    return true;
  }

  // `(T){a, b}` is `T{a, b}`.
  bool VisitCompoundLiteralExpr(CompoundLiteralExpr* literal) override {
    const auto list = transcript_.index_of(literal->getInitializer()->getBeginLoc());
    if (!list || literal->getLParenLoc().isInvalid()) return true;
    respell(literal->getLParenLoc(), " ::jitrun::detail::NonDeduced<");
    respell(transcript_.tokens[*list - 1].getLocation(), ">");
    return true;
  }

  bool VisitTypeOfExprTypeLoc(TypeOfExprTypeLoc type) override {
    respell(type.getTypeofLoc(), "JITRUN_TYPE_OF");
    return true;
  }
  bool VisitTypeOfTypeLoc(TypeOfTypeLoc type) override {
    respell(type.getTypeofLoc(), "JITRUN_TYPE");
    return true;
  }

 private:
  Landmarks& landmarks() { return result.landmarks; }

  bool refer(SourceLocation at, const NamedDecl& meant, bool is_its_name) {
    if (const auto token = transcript_.index_of(at)) {
      result.referenced.emplace_back(*token, &meant);
      if (is_its_name) result.explained.insert(*token);
    }
    return true;
  }

  // Within a macro's definition, if that is where the token is written.
  void respell(SourceLocation token, std::string text) {
    if (const auto span = transcript_.written(transcript_.sources().getSpellingLoc(token)))
      transcript_.outline.for_nvrtc.insert({*span, std::move(text)});
  }

  Transcript& transcript_;
};

}  // namespace

Survey survey(ASTContext& context, Transcript& transcript) {
  Surveyor surveyor(transcript);
  for (Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
    if (!is_internal(context.getSourceManager(), declaration->getLocation()))
      surveyor.TraverseDecl(declaration);
  }
  return std::move(surveyor.result);
}

}  // namespace jitrun::frontend
