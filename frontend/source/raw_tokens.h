// Clang's lexer on its own: tokens as they are written, with no macro expanded.
#pragma once

#include <clang/Basic/TokenKinds.h>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun::frontend {

struct RawToken {
  std::string_view text;  ///< Points into the lexed text.
  clang::tok::TokenKind kind;
  bool starts_line;

  bool is_word() const { return kind == clang::tok::raw_identifier; }
  const char* end() const { return text.data() + text.size(); }
  friend bool operator==(const RawToken& token, std::string_view text) {
    return token.text == text;
  }
};

std::vector<RawToken> raw_tokens(const std::string& text);

struct Directive {
  std::size_t begin, end;
  std::string_view name;      ///< "include"
  std::string_view argument;  ///< "<cmath>"
};

/// All of them, in the branches not taken too.
std::vector<Directive> directives(const std::string& text);

}  // namespace jitrun::frontend
