// Splits C++ text into tokens, as far as the scanner needs to tell them apart.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun {

struct Token {
  enum class Kind : std::uint8_t { word, number, string, symbol };

  std::string_view text;  ///< Points into the file's text, which gives the token's place.
  Kind kind = Kind::symbol;
  bool starts_line = false;
  int file = 0;

  bool is_word() const { return kind == Kind::word; }
  bool opens() const { return text == "(" || text == "[" || text == "{"; }
  bool closes() const { return text == ")" || text == "]" || text == "}"; }
  friend bool operator==(const Token& token, std::string_view text) { return token.text == text; }
};

using Tokens = std::span<const Token>;

/// Accepts anything: what is not C++ is for the compiler to report.
std::vector<Token> tokenize(std::string_view text, int file = 0);

/// The index just past the bracket that closes the one at `open`, which may be `<`.
std::size_t skip_group(Tokens tokens, std::size_t open);
/// Splits at the commas outside all brackets, `<>` included.
std::vector<Tokens> split_at_commas(Tokens tokens);
/// The tokens as one line of text.
std::string spell(Tokens tokens);

}  // namespace jitrun
