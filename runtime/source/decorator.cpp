#include "runtime/source/decorator.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/options/decoration.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

constexpr std::string_view array_forms = "vectorize guvectorize reduce stencil";
constexpr std::string_view cpp_attributes =
    "noreturn carries_dependency deprecated fallthrough nodiscard maybe_unused likely unlikely "
    "no_unique_address assume using";

class DecoratorReader {
 public:
  DecoratorReader(const Scan& scan, const Files& files) : scan_(scan), files_(files) {}

  [[noreturn]] void refuse(const Token& at, std::string message) const {
    throw OptionError(render(scan_.locate(at, std::move(message)), files_));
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
    const Token& form = group[2];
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
      if (items.empty() || items[0].size() != 1 || items[0][0].kind != Token::Kind::string) {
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
  Option option(Tokens item, const Token& near) const {
    const auto equals = std::ranges::find(item, "=", &Token::text);
    if (equals == item.begin() || equals == item.end() || equals + 1 == item.end()) {
      refuse(item.empty() ? near : item[0],
             "an option is name=value, such as target=\"cuda\". The C++ parameter types are the "
             "signature");
    }
    return {spell({item.begin(), equals}), value({equals + 1, item.end()}, *equals, 0)};
  }

  OptionValue value(Tokens tokens, const Token& near, int depth) const {
    if (tokens.empty() || depth > limits::nesting) refuse(near, "a value is missing here");
    if (tokens[0].opens() && skip_group(tokens, 0) == tokens.size() && tokens.size() > 1) {
      OptionValue::List items;
      for (const Tokens item : split_at_commas(tokens.subspan(1, tokens.size() - 2))) {
        items.push_back(value(item, tokens[0], depth + 1));
      }
      return items;
    }
    if (tokens[0].kind == Token::Kind::string) {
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

  const Scan& scan_;
  const Files& files_;
};

bool starts_decorator(Tokens tokens) {
  return tokens.size() > 3 && tokens[0] == "[" && tokens[1] == "[" && tokens[2].is_word() &&
         tokens[3] != "::" && !is_one_of(tokens[2].text, cpp_attributes);
}

}  // namespace

std::vector<Decorator> find_decorators(const Scan& scan, const std::vector<Declaration>& outline,
                                       const Files& files) {
  const DecoratorReader reader(scan, files);
  std::vector<Decorator> decorators;
  for (Tokens rest = scan.tokens; !rest.empty();) {
    if (rest[0] == "@" && rest.size() > 1 && rest[1].is_word()) reader.refuse_python(rest);
    if (!starts_decorator(rest)) {
      rest = rest.subspan(1);
      continue;
    }
    const Tokens group = rest.first(std::max<std::size_t>(skip_group(rest, 0), 3));
    Options options = reader.read(group);
    const auto decorated = std::ranges::find_if(outline, [&](const Declaration& declaration) {
      return declaration.is_free_function() && declaration.tokens.data() <= group.data() &&
             group.data() < declaration.names[0];
    });
    if (decorated == outline.end() || decorated->name() == "main") {
      reader.refuse(group[2], "a decorator must stand before a free function other than main");
    }
    decorators.push_back({group, decorated->qualified_name(), std::move(options)});
    rest = rest.subspan(group.size());
  }
  return decorators;
}

}  // namespace jitrun
