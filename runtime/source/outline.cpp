#include "runtime/source/outline.h"

#include <algorithm>

#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

// Words whose parentheses hold something other than a function's parameters.
constexpr std::string_view attribute_words =
    "alignas __align__ __builtin_align__ __attribute__ __declspec __launch_bounds__ "
    "__cluster_dims__ __maxnreg__ decltype noexcept requires explicit sizeof _Pragma";
constexpr std::string_view type_words =
    "void bool char short int long signed unsigned float double auto const volatile __restrict__ "
    "__restrict class typename";
// Words after which a name is used, not declared.
constexpr std::string_view leading_words =
    "return else do case goto sizeof new delete using namespace struct class union enum public "
    "const volatile typename protected private virtual requires and or not";
constexpr std::string_view class_keys = "struct class union";

// Reads the one declaration that `tokens` starts with.
class DeclarationParser {
 public:
  DeclarationParser(const Macros& macros, Tokens tokens) : macros_(macros), tokens_(tokens) {}

  Declaration parse() {
    read_prefix();
    const std::size_t start = at_;
    if (!read_macro_statement()) read_rest();
    out_.tokens = tokens_.first(at_);
    if (!out_.names.empty()) out_.specifiers = {&tokens_[start], out_.names[0]};
    classify(tokens_.subspan(start, at_ - start));
    return std::move(out_);
  }

 private:
  bool is(std::string_view text, std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() && tokens_[at_ + ahead] == text;
  }

  Tokens take_group() {
    const std::size_t open = at_;
    at_ = skip_group(tokens_, open);
    return tokens_.subspan(open, at_ - open);
  }

  static Tokens inside(Tokens group) {
    return group.size() < 2 ? Tokens{} : group.subspan(1, group.size() - 2);
  }

  void read_prefix() {
    for (;;) {
      if (is("[") && is("[", 1)) {
        take_group();
      } else if (is("template") && is("<", 1)) {
        ++at_;
        out_.is_template = true;
        out_.template_parameters = inside(take_group());
      } else if (is("extern") && (is("\"C\"", 1) || is("\"C++\"", 1))) {
        at_ += 2;
      } else {
        return;
      }
    }
  }

  // A macro that expands to whole declarations needs no semicolon after it.
  bool read_macro_statement() {
    const Macro* macro = at_ < tokens_.size() ? macros_.find(tokens_[at_].text) : nullptr;
    if (macro == nullptr || macro->body.empty() || !is_one_of(macro->body.back().text, "; }")) {
      return false;
    }
    ++at_;
    if (is("(")) take_group();
    return true;
  }

  void read_rest() {
    while (at_ < tokens_.size() && !is("}")) {
      const Token& token = tokens_[at_];
      if (token == ";") {
        ++at_;
        return;
      }
      if (token == "{" && is_function_ && !in_initializer_ && !initializes_member()) {
        out_.body = take_group();
        return;
      }
      if (token.is_word() && !in_initializer_) {
        read_word();
      } else if (token.opens()) {
        const Tokens group = take_group();
        if (token == "{" && is_class_ && out_.body.empty()) out_.body = group;
      } else {
        if (token == "=" || token == ",") in_initializer_ = token == "=";
        after_colon_ |= token == ":";
        ++at_;
      }
    }
  }

  bool initializes_member() const {
    return after_colon_ && (tokens_[at_ - 1].is_word() || tokens_[at_ - 1] == ">");
  }

  void read_word() {
    const Token& word = tokens_[at_++];
    if (is_function_) return;
    if (word == "operator") {
      if (is("(")) take_group();
      while (at_ < tokens_.size() && !is("(")) ++at_;
      if (is("(")) read_parameters(word);
      return;
    }
    if (is("(") && is_attribute(word)) {
      take_group();
      return;
    }
    if (is("<")) take_group();
    is_class_ |= is_one_of(word.text, class_keys);
    if (is_one_of(word.text, type_words) || is_one_of(word.text, class_keys) ||
        is_one_of(word.text, "final enum")) {
      return;
    }
    if (is("(") && !is("*", 1) && out_.names.empty()) {
      read_parameters(word);
    } else if (is("final") ||
               (at_ < tokens_.size() && is_one_of(tokens_[at_].text, "= ; , [ { :"))) {
      if (!after_colon_ || !out_.body.empty()) out_.names.push_back(&word);
    }
  }

  // A macro with arguments is an attribute too, unless nothing but a body follows it.
  bool is_attribute(const Token& word) const {
    if (is_one_of(word.text, attribute_words)) return true;
    const std::size_t next = skip_group(tokens_, at_);
    return macros_.find(word.text) != nullptr && next < tokens_.size() && tokens_[next].is_word() &&
           !is_one_of(tokens_[next].text, "const noexcept");
  }

  void read_parameters(const Token& name) {
    is_function_ = true;
    out_.names = {&name};
    const std::size_t index = &name - tokens_.data();
    if (index >= 2 && tokens_[index - 1] == "::") out_.qualifier = tokens_[index - 2].text;
    out_.parameters = inside(take_group());
  }

  void classify(Tokens tokens) {
    using Kind = Declaration::Kind;
    if (tokens.empty()) return;
    const Tokens head = out_.names.empty() ? tokens : out_.specifiers;
    out_.is_kernel = macros_.mentions(head, "__global__");
    out_.on_device = macros_.mentions(head, "__device__ __constant__ __managed__ __shared__");

    const bool specializes = out_.is_template && out_.template_parameters.empty();
    const bool is_enum = macros_.mentions(head, "enum");
    if (out_.names.empty() || is_enum || tokens[0] == "static_assert" ||
        (tokens.size() > 1 && tokens[0] == "using" && tokens[1] == "namespace") ||
        (specializes && !is_function_)) {
      out_.kind = Kind::other;
    } else if (is_function_) {
      out_.kind = tokens[0] == "typedef" ? Kind::type : Kind::function;
    } else {
      const bool is_type = (is_class_ && !out_.on_device) ||
                           is_one_of(tokens[0].text, "typedef using namespace concept");
      out_.kind = is_type ? Kind::type : Kind::variable;
    }
  }

  const Macros& macros_;
  Tokens tokens_;
  std::size_t at_ = 0;
  Declaration out_;
  bool is_function_ = false;
  bool is_class_ = false;
  bool in_initializer_ = false;
  bool after_colon_ = false;
};

class Outliner {
 public:
  explicit Outliner(const Scan& scan) : scan_(scan) {}

  std::vector<Declaration> run() && {
    read_scope(scan_.tokens, "", std::nullopt, 0);
    return std::move(declarations_);
  }

 private:
  // The index of the brace, if `tokens` starts with a namespace or an extern "C" block.
  static std::optional<std::size_t> block_opening(Tokens tokens) {
    if (tokens.size() < 3) return std::nullopt;
    if (tokens[0] == "extern" && tokens[2] == "{") return 2;
    if (tokens[tokens[0] == "inline" ? 1 : 0] != "namespace") return std::nullopt;
    const auto end =
        std::ranges::find_if(tokens, [](const Token& t) { return is_one_of(t.text, "{ = ;"); });
    if (end == tokens.end() || *end != "{") return std::nullopt;
    return end - tokens.begin();
  }

  void read_scope(Tokens tokens, const std::string& scope, std::optional<std::size_t> parent,
                  int depth) {
    if (depth > limits::nesting && !tokens.empty()) {
      throw Rejection(
          scan_.locate(tokens[0], fmt::format("scopes nest over {} deep", limits::nesting)));
    }
    while (!tokens.empty()) {
      std::size_t length = 1;
      if (const auto brace = block_opening(tokens)) {
        length = skip_group(tokens, *brace);
        const bool named = tokens[0] == "namespace" && *brace > 1;
        read_scope(tokens.subspan(*brace + 1, length - *brace - 1),
                   named ? scope + spell(tokens.subspan(1, *brace - 1)) + "::" : scope, parent,
                   depth + 1);
      } else if (!is_one_of(tokens[0].text, "} ; : public protected private")) {
        Declaration next = DeclarationParser(scan_.macros, tokens).parse();
        next.scope = scope;
        next.parent = parent;
        length = std::max<std::size_t>(next.tokens.size(), 1);
        const Tokens members = next.kind == Declaration::Kind::type ? next.body : Tokens{};
        if (!next.tokens.empty()) declarations_.push_back(std::move(next));
        if (!members.empty()) {
          read_scope(members.subspan(1), scope, declarations_.size() - 1, depth + 1);
        }
      }
      tokens = tokens.subspan(length);
    }
  }

  const Scan& scan_;
  std::vector<Declaration> declarations_;
};

}  // namespace

std::string Declaration::qualified_name() const {
  return fmt::format("{}{}{}{}", scope, qualifier, qualifier.empty() ? "" : "::", name());
}

std::vector<Declaration> outline(const Scan& scan) { return Outliner(scan).run(); }

std::set<std::string_view> outside_names(Tokens code, const Macros& macros) {
  std::set<std::string_view> called, mentioned, declared;
  macros.through(code, [&](Tokens part) {
    for (std::size_t at = 0; at < part.size(); ++at) {
      if (!part[at].is_word()) continue;
      const std::string_view after = at + 1 < part.size() ? part[at + 1].text : "";
      const bool is_field =
          at > 0 && is_one_of(part[at - 1].text, ". ->") && !is_one_of(after, "( <");
      if (is_field) continue;
      std::size_t type_end = at;
      while (type_end > 0 && is_one_of(part[type_end - 1].text, "* & __restrict__")) --type_end;
      const std::string_view before = type_end > 0 ? part[type_end - 1].text : "";
      // After another word, a word is being declared. After a star, only a known type makes sure.
      const bool declares =
          (is_one_of(before, type_words) && !is_one_of(before, "class typename const volatile")) ||
          (type_end == at && at > 0 && part[at - 1].is_word() && !is_one_of(before, leading_words));
      (after == "("                                    ? called
       : declares && is_one_of(after, "= ; , ) [ { :") ? declared
                                                       : mentioned)
          .insert(part[at].text);
    }
  });
  std::ranges::set_difference(mentioned, declared, std::inserter(called, called.end()));
  return called;
}

const Token* parameter_name(Tokens parameter) {
  const Token* name = nullptr;
  bool has_type = false;
  for (std::size_t at = 0; at < parameter.size() && parameter[at] != "=";) {
    const Token& token = parameter[at];
    if (token == "::") has_type = false;
    if (token.is_word() && !is_one_of(token.text, "const volatile struct __grid_constant__")) {
      if (!is_one_of(token.text, type_words)) name = has_type ? &token : nullptr;
      has_type = true;
    }
    const bool wraps_name = token == "(" && at + 1 < parameter.size() && parameter[at + 1] == "*";
    at = !wraps_name && (token.opens() || token == "<") ? skip_group(parameter, at) : at + 1;
  }
  return name;
}

}  // namespace jitrun
