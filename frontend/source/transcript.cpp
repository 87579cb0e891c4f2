#include "frontend/source/transcript.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/clang/messages.h"
#include "frontend/source/raw_tokens.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {

using namespace clang;

class Transcript::Callbacks final : public PPCallbacks {
 public:
  explicit Callbacks(Transcript& transcript) : self_(transcript) {}

  void InclusionDirective(SourceLocation hash, const Token&, StringRef name, bool is_angled,
                          CharSourceRange name_range, OptionalFileEntryRef file, StringRef,
                          StringRef, const clang::Module*, bool,
                          SrcMgr::CharacteristicKind) override {
    auto directive = self_.written(hash);
    if (!directive) return;
    const CharSourceRange operand = self_.sources().getExpansionRange(name_range);
    directive->end = operand.isTokenRange() || name_range.getBegin().isMacroID()
                         ? self_.written(operand.getEnd()).value_or(*directive).end
                         : self_.sources().getFileOffset(operand.getEnd());
    self_.outline.includes.push_back({*directive, name.str(), is_angled,
                                      file ? self_.user_file(file->getName()) : std::nullopt, !file,
                                      locate(self_.sources(), hash)});
  }

  void HasInclude(SourceLocation, StringRef name, bool, OptionalFileEntryRef file,
                  SrcMgr::CharacteristicKind) override {
    if (const auto found = file ? self_.user_file(file->getName()) : std::nullopt)
      self_.outline.probes.push_back({.name = name.str(), .file = found});
  }

  void MacroExpands(const Token& macro, const MacroDefinition&, SourceRange,
                    const MacroArgs*) override {
    const SourceLocation use = self_.sources().getExpansionLoc(macro.getLocation());
    if (self_.preprocessor_->isParsingIfOrElifDirective() ||
        !self_.user_file(self_.sources().getFileID(use))) {
      return;
    }
    self_.first_macro_before_.try_emplace(self_.tokens.size(), use);
    const StringRef name = macro.getIdentifierInfo()->getName();
    if (is_one_of(name, "__global__ __host__ __device__ __constant__ __shared__ __managed__"))
      self_.specifiers.push_back({self_.tokens.size(), name, macro.getLocation()});
  }

  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    const std::string text(Lexer::getSourceText(
        CharSourceRange::getCharRange(range), self_.sources(), self_.preprocessor_->getLangOpts()));
    if (!self_.written(range.getBegin())) return;
    for (const RawToken& token : raw_tokens(text)) {
      if (token.is_word()) self_.outline.skipped_words.emplace(token.text);
    }
  }

  // A macro that holds a `_Pragma` is no part of the next declaration.
  void PragmaDirective(SourceLocation, PragmaIntroducerKind introducer) override {
    if (introducer != PIK_HashPragma) self_.first_macro_before_.erase(self_.tokens.size());
  }

 private:
  Transcript& self_;
};

void Transcript::attach(Preprocessor& preprocessor) {
  preprocessor_ = &preprocessor;
  sources_ = &preprocessor.getSourceManager();
  preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this));
}

void Transcript::saw_token(const Token& token) {
  const SourceLocation at = token.getLocation();
  if (token.is(tok::annot_pragma_loop_hint)) loop_pragmas_.push_back(at);
  if (token.isAnnotation() || token.is(tok::eof) ||
      !user_file(sources_->getFileID(sources_->getExpansionLoc(at)))) {
    return;
  }
  // NVRTC passes over a `#pragma unroll` that precedes no loop, but Clang refuses it.
  if (token.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do)) loop_pragmas_.clear();
  for (const SourceLocation pragma : std::exchange(loop_pragmas_, {})) {
    const auto hash = written(pragma);
    if (!hash) continue;
    for (const Directive& line : directives(text_of(hash->file))) {
      if (line.begin == hash->begin)
        outline.for_clang.insert({{hash->file, line.begin, line.end}, ""});
    }
  }
  if (token.is(tok::kw_register)) {  // C++20 has dropped it.
    if (const auto word = written(sources_->getSpellingLoc(at)))
      outline.for_nvrtc.insert({*word, ""});
  }
  indices_[at] = tokens.size();
  tokens.push_back(token);
}

void Transcript::saw_error(const clang::Diagnostic& error) {
  if (!error.hasSourceManager() || is_internal(*sources_, error.getLocation())) return;
  SmallString<200> text;
  error.FormatDiagnostic(text);
  errors.push_back({error.getID(), error.getLocation(), tokens.size(),
                    locate(*sources_, error.getLocation(), std::string(text))});
}

std::optional<std::size_t> Transcript::index_of(SourceLocation at) const {
  const auto found = at.isValid() ? indices_.find(at) : indices_.end();
  return found != indices_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Span> Transcript::written(SourceLocation at) {
  if (at.isInvalid() || at.isMacroID()) return std::nullopt;
  const auto [id, offset] = sources_->getDecomposedLoc(at);
  const auto file = user_file(id);
  if (!file) return std::nullopt;
  return Span{*file, offset,
              offset + Lexer::MeasureTokenLength(at, *sources_, preprocessor_->getLangOpts())};
}

Span Transcript::origin(std::size_t index) {
  const Token& token = tokens[index];
  const CharSourceRange range = sources_->getExpansionRange(token.getLocation());
  const auto [id, offset] = sources_->getDecomposedLoc(range.getBegin());
  Span span{user_file(id).value_or(0), offset, offset + token.getLength()};
  if (token.getLocation().isMacroID()) span.end = written(range.getEnd()).value_or(span).end;
  if (const SourceLocation macro = first_macro_before_.lookup(index);
      macro.isValid() && sources_->getFileID(macro) == id) {
    span.begin = std::min<std::size_t>(span.begin, sources_->getFileOffset(macro));
  }
  return span;
}

std::optional<int> Transcript::user_file(StringRef path) {
  if (path.starts_with(internal_folder)) return std::nullopt;
  const std::string name = Files::identity(path);
  const auto position = llvm::find(outline.files, name) - outline.files.begin();
  if (std::cmp_equal(position, outline.files.size())) outline.files.push_back(name);
  return position;
}

std::optional<int> Transcript::user_file(FileID id) {
  const auto [known, is_new] = file_numbers_.try_emplace(id);
  if (is_new) {
    if (const auto file = sources_->getFileEntryRefForID(id))
      known->second = user_file(file->getName());
  }
  return known->second;
}

}  // namespace jitrun::frontend
