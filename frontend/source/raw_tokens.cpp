#include "frontend/source/raw_tokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <algorithm>

namespace jitrun::frontend {

std::vector<RawToken> raw_tokens(const std::string& text) {
  clang::LangOptions language;
  std::vector<std::string> implicit_includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, {}, implicit_includes,
                                      clang::LangStandard::lang_cxx20);
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::vector<RawToken> tokens;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    tokens.push_back({{lexer.getBufferLocation() - token.getLength(), token.getLength()},
                      token.getKind(),
                      token.isAtStartOfLine()});
  }
  return tokens;
}

std::vector<Directive> directives(const std::string& text) {
  std::vector<Directive> found;
  if (text.find('#') == std::string::npos) return found;
  const std::vector<RawToken> tokens = raw_tokens(text);
  for (auto line = tokens.begin(); line != tokens.end();) {
    const auto next = std::ranges::find(line + 1, tokens.end(), true, &RawToken::starts_line);
    if (line->kind == clang::tok::hash) {
      const char* end = next[-1].end();
      found.push_back({static_cast<std::size_t>(line->text.data() - text.data()),
                       static_cast<std::size_t>(end - text.data()),
                       next - line > 1 ? line[1].text : "",
                       next - line > 2 ? std::string_view(line[2].text.data(), end) : ""});
    }
    line = next;
  }
  return found;
}

}  // namespace jitrun::frontend
