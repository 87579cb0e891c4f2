// A decorator's arguments are Python's rather than C++, so they are read as written, with no macro
// expanded. Clang skips them, as it does those of any attribute that it does not know.
#include "frontend/source/decorator.h"

#include <clang/Basic/Attributes.h>
#include <jitrun/error.hpp>

#include <algorithm>

#include "frontend/clang/messages.h"
#include "frontend/source/raw_tokens.h"
#include "runtime/options/decoration.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using Tokens = std::span<const RawToken>;

constexpr std::string_view array_forms = "vectorize guvectorize reduce stencil";

bool opens(const RawToken& token) { return is_one_of(token.text, "( [ {"); }
bool closes(const RawToken& token) { return is_one_of(token.text, ") ] }"); }
bool is_quoted(const RawToken& token) {
  return token.kind == clang::tok::string_literal || token.kind == clang::tok::char_constant;
}

// The position just past the bracket that closes the one at `open`.
std::size_t skip_group(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    depth += static_cast<int>(opens(tokens[at])) - static_cast<int>(closes(tokens[at]));
    if (depth == 0) return at + 1;
  }
  return tokens.size();
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> items;
  std::size_t start = 0;
  int angles = 0;
  for (std::size_t at = 0; at < tokens.size();
       at = opens(tokens[at]) ? skip_group(tokens, at) : at + 1) {
    if (tokens[at] == "<" && at > 0 && tokens[at - 1].is_word()) ++angles;
    if (is_one_of(tokens[at].text, "> >>"))
      angles = std::max(angles - static_cast<int>(tokens[at].text.size()), 0);
    if (tokens[at] != "," || angles > 0) continue;
    items.push_back(tokens.subspan(start, at - start));
    start = at + 1;
  }
  if (start < tokens.size()) items.push_back(tokens.subspan(start));
  return items;
}

// On one line, with a space wherever they had any between them.
std::string spell(Tokens tokens) {
  std::string text;
  for (const RawToken& token : tokens) {
    if (!text.empty() && (&token)[-1].end() != token.text.data()) text += ' ';
    text += token.text;
  }
  return text;
}

// Reads those of one file.
class DecoratorReader {
 public:
  DecoratorReader(const Transcript& transcript, clang::SourceLocation start, const Files& files,
                  const std::string& text)
      : sources_(transcript.sources()),
        start_(start),
        files_(files),
        text_(text),
        tokens_(raw_tokens(text)) {}

  Tokens from(std::size_t offset) const {
    return {std::ranges::lower_bound(tokens_, text_.data() + offset, {},
                                     [](const RawToken& token) { return token.text.data(); }),
            tokens_.end()};
  }

  Diagnostic place_of(const RawToken& token, std::string message = {}) const {
    const auto offset = static_cast<int>(token.text.data() - text_.data());
    return locate(sources_, start_.getLocWithOffset(offset), std::move(message));
  }

  [[noreturn]] void refuse(const RawToken& at, std::string message) const {
    throw OptionError(render(place_of(at, std::move(message)), files_));
  }

  // `line` starts at the '@'.
  [[noreturn]] void refuse_python(Tokens line) const {
    std::size_t end = 1;
    while (end < line.size() && !line[end].starts_line && line[end] != "(") ++end;
    std::string arguments;
    if (end < line.size() && line[end] == "(") {
      arguments = spell(line.subspan(end, skip_group(line, end) - end));
      std::ranges::replace(arguments, '\'', '"');
    }
    const std::string_view last = line[end - 1].text;  // Of `numba.vectorize`.
    refuse(line[0], fmt::format("this is Python's decorator syntax. In C++ write [[{0}(...)]], "
                                "here [[{0}{1}]]",
                                is_one_of(last, array_forms) ? last : "jit", arguments));
  }

  // `group` is a whole [[...]].
  Options read(Tokens group) const {
    const RawToken& form = group[2];
    const auto decoration = find_decoration(form.text);
    if (!decoration) {
      const auto meant = closest(form.text, split(array_forms, ' '));
      refuse(form, fmt::format("unknown decorator '{}'. Did you mean [[{}({})]]?", form.text,
                               meant.value_or("jit"), form == "cuda" ? "target=\"cuda\"" : "..."));
    }
    const std::size_t end = group.size() > 3 && group[3] == "(" ? skip_group(group, 3) : 3;
    if (end + 2 != group.size() || group[end] != "]") {
      refuse(form, fmt::format("a decorator is [[{0}]] or [[{0}(name=value, ...)]]", form.text));
    }
    std::vector<Tokens> items;
    if (end != 3) items = split_at_commas(group.subspan(4, end - 5));
    std::string layout;
    if (decoration == Decoration::guvectorize) {
      if (items.empty() || items[0].size() != 1 || !is_quoted(items[0][0])) {
        refuse(form,
               "guvectorize takes its layout first, as in [[guvectorize(\"(m,n),(n)->(m)\")]]");
      }
      layout = unescape(items[0][0].text);
      items.erase(items.begin());
    }
    Options options{decoration_option(*decoration, layout)};
    for (const Tokens item : items) {
      options.push_back(option(item, form));
      if (std::ranges::count(options, options.back().name, &Option::name) > 1) {
        refuse(item[0], fmt::format("option '{}' is given twice", options.back().name));
      }
    }
    return options;
  }

 private:
  Option option(Tokens item, const RawToken& near) const {
    const auto equals = std::ranges::find(item, "=", &RawToken::text);
    if (equals == item.begin() || equals == item.end() || equals + 1 == item.end()) {
      refuse(item.empty() ? near : item[0],
             "an option is name=value, such as target=\"cuda\". The C++ parameter types are the "
             "signature");
    }
    return {spell({item.begin(), equals}), value({equals + 1, item.end()}, *equals, 0)};
  }

  OptionValue value(Tokens tokens, const RawToken& near, int depth) const {
    if (tokens.empty() || depth > limits::nesting) refuse(near, "a value is missing here");
    if (opens(tokens[0]) && skip_group(tokens, 0) == tokens.size() && tokens.size() > 1) {
      OptionValue::List items;
      for (const Tokens item : split_at_commas(tokens.subspan(1, tokens.size() - 2))) {
        items.push_back(value(item, tokens[0], depth + 1));
      }
      return items;
    }
    if (is_quoted(tokens[0])) {
      if (tokens.size() > 1) refuse(tokens[1], "a comma is missing before this");
      return unescape(tokens[0].text);
    }
    const std::string text = spell(tokens);
    if (is_one_of(text, "true True false False")) return is_one_of(text, "true True");
    if (tokens.size() == 1 && text.size() < 10 &&
        text.find_first_not_of("0123456789") == std::string::npos) {
      return std::stoi(text);
    }
    return text;
  }

  static std::string unescape(std::string_view literal) {
    std::string text;
    for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
      text += literal[literal[at] == '\\' ? ++at : at];
    }
    return text;
  }

  const clang::SourceManager& sources_;
  clang::SourceLocation start_;
  const Files& files_;
  const std::string& text_;
  std::vector<RawToken> tokens_;
};

bool starts_decorator(std::span<const clang::Token> tokens, const clang::ASTContext& context) {
  if (tokens.size() < 4 || tokens[0].isNot(clang::tok::l_square) ||
      tokens[1].isNot(clang::tok::l_square) || tokens[2].isNot(clang::tok::identifier) ||
      tokens[3].is(clang::tok::coloncolon)) {
    return false;
  }
  const clang::IdentifierInfo* name = tokens[2].getIdentifierInfo();
  // A macro often hides another compiler's attribute.
  if (tokens[2].getLocation().isMacroID()) return find_decoration(name->getName()).has_value();
  return !name->isStr("carries_dependency") &&  // Clang has forgotten this one of C++20's.
         clang::hasAttribute(clang::AttributeCommonInfo::Syntax::AS_CXX11, nullptr, name,
                             context.getTargetInfo(), context.getLangOpts()) == 0;
}

}  // namespace

std::vector<Decorator> find_decorators(Transcript& transcript, const clang::ASTContext& context,
                                       const Files& files) {
  std::map<int, DecoratorReader> readers;
  std::vector<Decorator> decorators;
  const std::span<const clang::Token> tokens = transcript.tokens;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool is_stray = tokens[at].is(clang::tok::unknown);
    if (!is_stray && !starts_decorator(tokens.subspan(at), context)) continue;
    // It may be written in a macro's definition.
    const clang::SourceLocation place =
        transcript.sources().getSpellingLoc(tokens[at].getLocation());
    auto span = transcript.written(place);
    if (!span) continue;
    const clang::SourceLocation start = place.getLocWithOffset(-static_cast<int>(span->begin));
    const std::string& text = transcript.text_of(span->file);
    const DecoratorReader& reader =
        readers.try_emplace(span->file, transcript, start, files, text).first->second;
    const Tokens rest = reader.from(span->begin);
    if (rest.size() > 1 && rest[0] == "@" && rest[1].is_word()) reader.refuse_python(rest);
    if (is_stray || rest.size() < 3) continue;
    const Tokens group = rest.first(std::max<std::size_t>(skip_group(rest, 0), 3));
    span->end = group.back().end() - text.data();
    decorators.push_back({*span, at, reader.place_of(group[2]), reader.read(group)});
  }
  return decorators;
}

}  // namespace jitrun::frontend
