#include "runtime/source/lexer.h"

#include <algorithm>
#include <utility>

#include "runtime/support/characters.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

// Each of these returns the length of the thing that `rest` starts with.

std::size_t through(std::string_view rest, std::string_view end, std::size_t from) {
  const std::size_t found = rest.find(end, from);
  return found == std::string_view::npos ? rest.size() : found + end.size();
}

std::size_t line_comment(std::string_view rest) {
  std::size_t end = rest.find('\n');
  while (end != std::string_view::npos && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
  return std::min(end, rest.size());
}

// An unclosed quote ends with its line, as an apostrophe in `#error don't` must.
std::size_t quoted(std::string_view rest) {
  std::size_t at = 1;
  while (at < rest.size() && rest[at] != rest[0] && rest[at] != '\n')
    at += rest[at] == '\\' ? 2 : 1;
  return std::min(rest.size(), at < rest.size() && rest[at] == '\n' ? at : at + 1);
}

std::size_t raw_string(std::string_view rest) {
  const std::size_t open = std::min(rest.find('('), rest.size());
  return through(rest, fmt::format("){}\"", rest.substr(1, open - 1)), open);
}

std::size_t number(std::string_view rest) {
  std::size_t at = 1;
  for (; at < rest.size(); ++at) {
    const char c = rest[at];
    const bool exponent_sign =
        (c == '+' || c == '-') && std::string_view("eEpP").find(rest[at - 1]) != std::string::npos;
    const bool separator = c == '\'' && at + 1 < rest.size() && is_word_char(rest[at + 1]);
    if (!is_word_char(c) && c != '.' && !exponent_sign && !separator) break;
  }
  return at;
}

// `>>` stays two tokens, because it may close two template argument lists.
std::size_t symbol(std::string_view rest) {
  for (const std::string_view spelling :
       {"<<<", "...", "::", "->", "##", "&&", "||", "==", "!=", "<=", "<<", "++", "--"}) {
    if (rest[0] == spelling[0] && rest.starts_with(spelling)) return spelling.size();
  }
  return rest.starts_with(">=") ? 2 : 1;
}

Token next_token(std::string_view rest) {
  const auto take = [&](std::size_t length, Token::Kind kind) {
    return Token{.text = rest.substr(0, length), .kind = kind};
  };
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return take(number(rest), Token::Kind::number);
  }
  if (rest[0] == '"' || rest[0] == '\'') return take(quoted(rest), Token::Kind::string);
  if (!is_word_char(rest[0])) return take(symbol(rest), Token::Kind::symbol);
  const std::size_t length = std::ranges::find_if_not(rest, is_word_char) - rest.begin();
  if (rest.substr(length).starts_with('"') && is_one_of(rest.substr(0, length), "R LR uR UR u8R")) {
    return take(length + raw_string(rest.substr(length)), Token::Kind::string);
  }
  return take(length, Token::Kind::word);
}

}  // namespace

std::vector<Token> tokenize(std::string_view text, int file) {
  std::vector<Token> tokens;
  bool starts_line = true;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text[0] == '\n') {
      starts_line = true;
    } else if (text.starts_with("\\\n")) {
      length = 2;
    } else if (text.starts_with("//")) {
      length = line_comment(text);
    } else if (text.starts_with("/*")) {
      length = through(text, "*/", 2);
    } else if (static_cast<unsigned char>(text[0]) > ' ') {
      Token token = next_token(text);
      token.starts_line = std::exchange(starts_line, false);
      token.file = file;
      length = token.text.size();
      tokens.push_back(token);
    }
    text.remove_prefix(length);
  }
  return tokens;
}

std::size_t skip_group(Tokens tokens, std::size_t open) {
  const bool angled = tokens[open] == "<";
  int brackets = 0;
  int angles = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    brackets += static_cast<int>(token.opens()) - static_cast<int>(token.closes());
    if (angled && brackets == 0) {
      if (token == ";") return open + 1;  // It was a comparison after all.
      angles += static_cast<int>(token == "<") - static_cast<int>(token == ">");
    }
    if (brackets < 0) return open + 1;
    if (brackets == 0 && angles == 0) return at + 1;
  }
  return angled ? open + 1 : tokens.size();
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < tokens.size();) {
    if (tokens[at] == ",") {
      parts.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
    at = tokens[at].opens() || tokens[at] == "<" ? skip_group(tokens, at) : at + 1;
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

std::string spell(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    const bool after_word = !text.empty() && (is_word_char(text.back()) || text.back() == '*');
    if (text.ends_with(',') || (after_word && is_word_char(token.text[0]))) text += ' ';
    text += token.text;
  }
  return text;
}

}  // namespace jitrun
