#include "frontend/source/declarations.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/OperatorPrecedence.h>

#include "frontend/clang/ast.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// The language calls these for a range-for and a structured binding.
constexpr std::string_view called_unnamed = "begin end get";

bool is_specialization(const NamedDecl& declaration) {
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    return function->isFunctionTemplateSpecialization();
  return isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(declaration);
}

bool is_for_lack_of_a_gpu(unsigned error) {
  return llvm::is_contained<unsigned>(
      {diag::err_unavailable_message, diag::err_asm_invalid_output_constraint,
       diag::err_asm_invalid_input_constraint, diag::err_asm_invalid_output_size,
       diag::err_asm_invalid_input_size, diag::err_asm_unknown_register_name},
      error);
}

class Describer {
 public:
  explicit Describer(const ParsedSource& source)
      : source_(source),
        transcript_(source.transcript),
        tokens_(transcript_.tokens),
        all_(transcript_.outline.declarations) {}

  void run() {
    for (const Extent& extent : source_.extents) add(extent);
    for (const auto& [token, declaration] : source_.known.declared) {
      if (const auto owner = source_.owner(token)) add_name(*owner, *declaration);
    }
    add_specifiers();
    for (const Transcript::Error& error : transcript_.errors) add_error(error);
    for (auto [declaration, extent] : llvm::zip(all_, source_.extents)) {
      if (declaration.kind == Declaration::Kind::other) describe_unparsed(declaration, extent);
      declaration.library = library_extended_by(extent);
      if (declaration.on_device || declaration.is_kernel) declaration.is_host = false;
    }
  }

 private:
  void add(const Extent& extent) {
    const int index = static_cast<int>(all_.size());
    Declaration& declaration = all_.emplace_back();
    declaration.parent = extent.parent;
    declaration.place = locate(transcript_.sources(), tokens_[extent.first].getLocation());
    for (std::size_t at = extent.first; at < extent.last; ++at) {
      const Span span = transcript_.origin(at);
      std::vector<Span>& spans = declaration.spans;
      if (spans.empty() || spans.back().file != span.file || span.end < spans.back().begin)
        spans.push_back(span);
      spans.back().end = std::max(spans.back().end, span.end);
      // A launch within a method makes the method the host's, and not its class.
      if (is_launch(at) && source_.owner(at) == index) declaration.is_host = true;
    }
  }

  // Outside its CUDA mode, Clang splits `<<<` in two.
  bool is_launch(std::size_t at) const {
    return at >= 2 && tokens_[at].is(tok::less) && tokens_[at - 1].is(tok::lessless) &&
           tokens_[at - 2].isNot(tok::kw_operator);
  }

  bool starts_explicit_specialization(const Extent& extent) const {
    return extent.last - extent.first > 2 && tokens_[extent.first].is(tok::kw_template) &&
           tokens_[extent.first + 1].is(tok::less) && tokens_[extent.first + 2].is(tok::greater);
  }

  // A library's namespace has the name of its headers' folder.
  bool is_library(StringRef name) const {
    return llvm::any_of(transcript_.outline.includes, [&](const Include& header) {
      return !header.file && header.name.starts_with(name.str() + "/");
    });
  }

  std::string library_extended_by(const Extent& extent) const {
    const auto is_word = [&](std::size_t at) { return tokens_[at].is(tok::identifier); };
    const auto word = llvm::find_if(extent.outermost, is_word);
    StringRef space = extent.outer_namespace;
    if (space.empty() && starts_explicit_specialization(extent) && word != extent.outermost.end())
      space = tokens_[*word].getIdentifierInfo()->getName();
    return !space.empty() && is_library(space) ? space.str() : "";
  }

  void add_name(int owner, const NamedDecl& named) {
    Declaration& declaration = all_[owner];
    const auto* function = dyn_cast<FunctionDecl>(&named);
    const DeclContext* written_in = named.getLexicalDeclContext()->getRedeclContext();
    const bool is_outermost = declaration.parent ? function != nullptr && written_in->isRecord()
                                                 : written_in->isFileContext();
    if (!is_outermost || named.isTemplateParameter() || isa<ParmVarDecl>(named) ||
        isa<UsingDirectiveDecl, RedeclarableTemplateDecl>(named)) {
      return;
    }
    // A member that is defined outside its class is reached through its declaration within, but a
    // specialisation has none.
    const bool is_outside_class = !declaration.parent && named.getDeclContext()->isRecord();
    const bool specializes = starts_explicit_specialization(source_.extents[owner]);
    if (named.getIdentifier() != nullptr && (!is_outside_class || specializes))
      declaration.names.push_back(named.getNameAsString());
    declaration.is_specialization |= specializes || is_specialization(named);
    if (declaration.kind == Declaration::Kind::function) return;
    declaration.place = locate(transcript_.sources(), named.getLocation());
    if (function != nullptr) return add_function(declaration, *function);
    if (declaration.kind != Declaration::Kind::type)
      declaration.kind =
          isa<VarDecl>(named) ? Declaration::Kind::variable : Declaration::Kind::type;
    if (isa<BaseUsingDecl>(named) && named.getIdentifier() == nullptr)
      declaration.kind = Declaration::Kind::other;
  }

  void add_function(Declaration& declaration, const FunctionDecl& function) {
    declaration.kind = Declaration::Kind::function;
    declaration.is_template = function.isTemplated();
    declaration.is_implicit =
        function.getIdentifier() == nullptr || is_one_of(function.getName(), called_unnamed);
    if (function.getIdentifier() != nullptr && !isa<CXXMethodDecl>(function) && !declaration.parent)
      declaration.function = qualified_name(function, function.getName());
    if (!function.doesThisDeclarationHaveABody()) return;

    const Extent& extent = source_.extents[&declaration - all_.data()];
    if (extent.body == extent.last) return;
    const auto open = transcript_.written(tokens_[extent.body].getLocation());
    const auto close = transcript_.written(tokens_[extent.last - 1].getLocation());
    if (!open || !close || open->file != close->file) return;
    declaration.body = {open->file, open->end, close->begin};
    if (tokens_[extent.last - 1].is(tok::semi)) declaration.body->end = before_semicolon(extent);
    find_assigned_names(declaration, extent);

    const FunctionTemplateDecl* pattern = function.getDescribedFunctionTemplate();
    const bool follows_constraint =
        pattern != nullptr && pattern->getTemplateParameters()->getRequiresClause() != nullptr;
    const auto start = transcript_.index_of(function.getInnerLocStart());
    if (start && !follows_constraint && !function.hasAttr<AlwaysInlineAttr>() &&
        !function.hasAttr<NoInlineAttr>()) {
      declaration.inlining_point =
          transcript_.written(transcript_.sources().getExpansionLoc(function.getInnerLocStart()));
    }
  }

  // Where the body ends, in a definition with a needless semicolon: `void f() {};`.
  std::size_t before_semicolon(const Extent& extent) const {
    return transcript_.origin(extent.last - 2).end - 1;
  }

  void find_assigned_names(Declaration& function, const Extent& extent) const {
    for (std::size_t at = extent.body + 1; at + 1 < extent.last; ++at) {
      if (tokens_[at].isNot(tok::identifier)) continue;
      const Token& next = tokens_[at + 1];
      if (getBinOpPrecedence(next.getKind(), true, true) == prec::Assignment ||
          next.isOneOf(tok::plusplus, tok::minusminus) ||
          tokens_[at - 1].isOneOf(tok::plusplus, tok::minusminus, tok::amp)) {
        function.assigned_names.emplace(tokens_[at].getIdentifierInfo()->getName());
      }
    }
  }

  void add_specifiers() {
    for (const auto& [before, name, at] : transcript_.specifiers) {
      const auto owner = source_.owner(before);
      if (!owner) continue;
      // NVRTC refuses `[] __device__ () {}`, though every lambda that it sees is on the device.
      if (before > 0 && tokens_[before - 1].is(tok::r_square) &&
          tokens_[before].isOneOf(tok::l_paren, tok::l_brace, tok::less)) {
        if (const auto use = transcript_.written(transcript_.sources().getFileLoc(at)))
          transcript_.outline.for_nvrtc.insert({*use, ""});
        continue;
      }
      if (before > source_.extents[*owner].body) continue;
      Declaration& declaration = all_[*owner];
      if (name == "__host__") {
        declaration.is_host |= source_.language == Language::global_kernels;
      } else {
        (name == "__global__" ? declaration.is_kernel : declaration.on_device) = true;
      }
    }
  }

  void add_error(const Transcript::Error& error) {
    // A failed static_assert is no reason to leave it out. Nor is a bad directive nearby.
    if (error.id == diag::err_static_assert_failed ||
        error.id == diag::err_static_assert_requirement_failed ||
        (error.id >= diag::DIAG_START_LEX && error.id < diag::DIAG_START_PARSE)) {
      return;
    }
    // An error between two tokens is found when the parser has looked at the second.
    const std::size_t token =
        transcript_.index_of(error.at).value_or(std::max<std::size_t>(error.tokens_read, 2) - 2);
    const auto owner = source_.owner(token);
    if (!owner) return;
    Declaration& declaration = all_[*owner];
    declaration.is_broken = true;
    if (is_for_lack_of_a_gpu(error.id)) {
      declaration.needs_gpu = true;
      return;
    }
    const Extent& extent = source_.extents[*owner];
    const auto starts_initializer = [&](std::size_t at) {
      return declaration.kind == Declaration::Kind::variable && at < token &&
             tokens_[at].is(tok::equal);
    };
    const bool is_in_head =
        token < extent.body && llvm::none_of(extent.outermost, starts_initializer);
    declaration.has_bad_head |= is_in_head;
    // A lone word there, such as `ssize_t`, may be a number's alias or a macro, so a call may fit.
    const bool may_be_callable = is_in_head && error.id == diag::err_unknown_typename &&
                                 declaration.kind == Declaration::Kind::function &&
                                 !declaration.is_implicit && token + 1 < tokens_.size() &&
                                 !tokens_[token + 1].isOneOf(tok::star, tok::amp);
    declaration.is_host |= !may_be_callable && may_have_host_code();
  }

  // In a file that cannot have any, an error is the user's mistake and not a sign of host code.
  bool may_have_host_code() const {
    return source_.language == Language::global_kernels ||
           llvm::any_of(transcript_.outline.includes, std::mem_fn(&Include::is_missing)) ||
           llvm::is_contained(llvm::map_range(all_, std::mem_fn(&Declaration::is_kernel)), true);
  }

  // The AST has no name for it: it declares none, or Clang gave up on it. In that case its name is
  // taken to be the first word that is followed by `=`, `(`, `;`, `[` or `{`.
  void describe_unparsed(Declaration& declaration, const Extent& extent) const {
    const Token& first = tokens_[extent.first];
    const bool is_instantiation = first.isOneOf(tok::kw_template, tok::kw_extern) &&
                                  extent.first + 1 < extent.last &&
                                  tokens_[extent.first + 1].isNot(tok::less);
    const bool is_directive = first.is(tok::kw_using) && extent.first + 1 < extent.last &&
                              tokens_[extent.first + 1].is(tok::kw_namespace);
    if (!declaration.is_broken || is_directive) {
      declaration.is_implicit = !is_instantiation;
      return;
    }
    for (const std::size_t at : extent.outermost) {
      if (at + 1 >= std::min(extent.body + 1, extent.last)) break;
      const Token& next = tokens_[at + 1];
      declaration.is_implicit |= tokens_[at].is(tok::kw_operator);
      if (tokens_[at].isNot(tok::identifier) ||
          !next.isOneOf(tok::equal, tok::l_paren, tok::semi, tok::l_square, tok::l_brace)) {
        continue;
      }
      declaration.names.emplace_back(tokens_[at].getIdentifierInfo()->getName());
      if (next.isNot(tok::l_paren) || declaration.is_implicit || is_instantiation) break;
      declaration.kind = Declaration::Kind::function;
      if (!declaration.parent) declaration.function = declaration.names.back();
      break;
    }
  }

  const ParsedSource& source_;
  Transcript& transcript_;
  const std::vector<Token>& tokens_;
  std::vector<Declaration>& all_;
};

}  // namespace

ParsedSource::ParsedSource(ASTContext& context, Transcript& transcript, Language language)
    : context(context),
      transcript(transcript),
      language(language),
      known(survey(context, transcript)),
      extents(find_extents(transcript.tokens, known.landmarks)),
      owners_(transcript.tokens.size(), -1) {
  for (const auto& [index, extent] : llvm::enumerate(extents))
    std::fill_n(&owners_[extent.first], extent.last - extent.first, static_cast<int>(index));
}

std::optional<int> ParsedSource::owner(std::optional<std::size_t> token) const {
  if (!token || *token >= owners_.size() || owners_[*token] < 0) return std::nullopt;
  return owners_[*token];
}

void describe_declarations(const ParsedSource& source) { Describer(source).run(); }

std::string qualified_name(const Decl& declaration, StringRef name) {
  std::string text = name.str();
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent()) {
    const auto* space = dyn_cast<NamespaceDecl>(scope);
    if (space != nullptr && !space->isAnonymousNamespace())
      text.insert(0, space->getNameAsString() + "::");
  }
  return text;
}

}  // namespace jitrun::frontend
