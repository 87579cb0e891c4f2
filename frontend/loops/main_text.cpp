#include "frontend/loops/main_text.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Lex/Lexer.h>

#include "frontend/source/edits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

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

bool fits_int(const Expr* number, const ASTContext& context) {
  if (number == nullptr) return true;
  const QualType type = number->IgnoreParenImpCasts()->getType();
  const auto constant = number->getIntegerConstantExpr(context);
  return constant ? constant->isSignedIntN(32)
                  : type->isIntegerType() &&
                        context.getIntWidth(type) <= (type->isSignedIntegerType() ? 32U : 31U);
}

struct DecltypeFinder final : ConstDynamicRecursiveASTVisitor {
  SmallVector<std::pair<SourceRange, const ValueDecl*>> found;

  bool VisitDecltypeTypeLoc(DecltypeTypeLoc type) override {
    if (const auto* name = dyn_cast<DeclRefExpr>(type.getUnderlyingExpr()))
      found.emplace_back(type.getSourceRange(), name->getDecl());
    return true;
  }
};

}  // namespace

std::size_t MainText::offset(SourceLocation place) {
  const SourceManager& sources = context_.getSourceManager();
  const bool is_plain = place.isValid() && place.isFileID() && sources.isWrittenInMainFile(place);
  has_failed_ |= !is_plain;
  return is_plain ? sources.getFileOffset(place) : 0;
}

MainText::Range MainText::range(SourceRange tokens) {
  return {offset(tokens.getBegin()),
          offset(Lexer::getLocForEndOfToken(tokens.getEnd(), 0, context_.getSourceManager(),
                                            context_.getLangOpts()))};
}

std::string_view MainText::text(SourceRange tokens) {
  const CharSourceRange range = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(tokens), context_.getSourceManager(), context_.getLangOpts());
  const std::size_t begin = offset(range.getBegin());
  return main_.substr(begin, offset(range.getEnd()) - begin);
}

std::string_view MainText::text(Range range) const {
  return has_failed_ ? "" : main_.substr(range.first, range.second - range.first);
}

std::size_t MainText::end_of(const Stmt& statement) {
  const SourceManager& sources = context_.getSourceManager();
  SourceLocation last = statement.getEndLoc();
  if (isa<CompoundStmt, NullStmt, DeclStmt>(last_statement(&statement)))
    return offset(Lexer::getLocForEndOfToken(last, 0, sources, context_.getLangOpts()));
  // An instantiated fold expression ends before its text does, so look on for the semicolon.
  for (;;) {
    const auto next = Lexer::findNextToken(last, sources, context_.getLangOpts());
    if (!next || (last.isMacroID() && next->isNot(tok::semi)) ||
        next->isOneOf(tok::eof, tok::r_brace))
      return offset({});
    if (next->is(tok::semi)) return offset(next->getLocation()) + 1;
    last = next->getLocation();
  }
}

MainText::Range MainText::header(const CountedLoop& loop) {
  const auto* plain = dyn_cast<ForStmt>(loop.loop);
  const std::size_t begin = offset(loop.loop->getBeginLoc());
  const std::size_t end =
      offset(plain ? plain->getRParenLoc() : cast<CXXForRangeStmt>(loop.loop)->getRParenLoc()) + 1;
  has_failed_ |= end < begin || main_.substr(begin, end - begin).find('#') != std::string::npos;
  return {begin, end};
}

std::string MainText::initializer(const CountedLoop& loop) {
  const auto* plain = dyn_cast<ForStmt>(loop.loop);
  const Stmt* start =
      plain != nullptr ? plain->getInit() : cast<CXXForRangeStmt>(loop.loop)->getInit();
  const std::string written(start != nullptr ? text(*start) : "");
  return written.ends_with(';') ? written : written + ';';
}

std::string MainText::edited(Range range, ArrayRef<Replacement> replacements) const {
  if (has_failed_) return {};
  const auto [begin, end] = range;
  Edits edits(main_.substr(begin, end - begin));
  for (const Replacement& part : replacements) {
    if (begin <= part.begin && part.end <= end)
      edits.replace(part.begin - begin, part.end - begin, part.text);
  }
  return edits.apply();
}

std::string MainText::on_one_line(const std::string& code) {
  Lexer lexer(SourceLocation(), context_.getLangOpts(), code.data(), code.data(),
              code.data() + code.size());
  has_failed_ |= main_.find("__LINE__") != std::string_view::npos;
  std::string line;
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    const std::string_view word(lexer.getBufferLocation() - token.getLength(), token.getLength());
    has_failed_ |= token.is(tok::hash) || word.find('\n') != std::string_view::npos;
    if (token.hasLeadingSpace() || token.isAtStartOfLine()) line += ' ';
    line += word;
  }
  return line;
}

std::string MainText::resume(std::size_t offset) const {
  const SourceManager& sources = context_.getSourceManager();
  const PresumedLoc place =
      sources.getPresumedLoc(sources.getComposedLoc(sources.getMainFileID(), offset));
  return fmt::format("\n#line {}\n{:{}}", place.getLine(), "", place.getColumn() - 1);
}

std::string MainText::copy(ArrayRef<const Stmt*> statements) {
  std::string text;
  for (const Stmt* statement : statements) text += copy(extent(*statement));
  return text;
}

std::string MainText::axis(const CountedLoop& loop, std::int64_t step, std::string_view start) {
  if (loop.is_prange())
    return fmt::format("{}axis<{}, {}>({})", ours, start, step, text(*loop.range));
  std::string amount(loop.step != nullptr ? text(*loop.step) : "1");
  if (step == 0) {  // A loop that does not run does not evaluate its step.
    amount = fmt::format("({}) ? +({}) : 0", text(*cast<ForStmt>(loop.loop)->getCond()), amount);
  }
  return fmt::format("{}axis<{}, {}, {}, {}>({}, +({}), +({}), __FILE__, {})", ours, step,
                     loop.direction, loop.inclusive, loop.subtracts_step, start, text(*loop.bound),
                     amount, locate(context_.getSourceManager(), loop.loop->getBeginLoc()).line);
}

std::string MainText::index_from(const CountedLoop& loop, std::string_view value) {
  if (!loop.is_prange()) return fmt::format("auto {} = {}", loop.index->getName().str(), value);
  return fmt::format("{} = +{}", text({loop.index->getBeginLoc(), loop.index->getLocation()}),
                     value);
}

std::string counting_type(const CountedLoop& loop) {
  const ASTContext& context = loop.index->getASTContext();
  const QualType type = loop.index->getType().getNonReferenceType();
  const bool fits =
      loop.bound != nullptr && fits_int(loop.first, context) && fits_int(loop.bound, context);
  return fits && type->isSpecificBuiltinType(BuiltinType::Int) ? "int" : "long";
}

std::string spell_type(QualType number) {
  const QualType type = number.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  return type->isBooleanType() ? "bool" : type.getAsString();
}

std::string spell(const OverlapCheck& check) {
  return fmt::format("{}interfere({}, {}, {})", ours, check.a, check.b, check.same_is_safe);
}

std::string spell_part(Operator op, std::string variable, ArrayRef<const FieldDecl*> members) {
  std::string part = fmt::format("{0}Part<{0}{1}", ours, class_name(op));
  for (const FieldDecl* member : members) {
    variable =
        fmt::format("{}element_t<decltype({})>::{}", ours, variable, member->getName().str());
    part += ", &" + variable;
  }
  return part + ">";
}

SmallVector<std::pair<SourceRange, const ValueDecl*>> find_decltypes(const Stmt& code) {
  DecltypeFinder finder;
  finder.TraverseStmt(&code);
  return finder.found;
}

}  // namespace jitrun::frontend
