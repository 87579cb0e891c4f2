#include "runtime/source/macros.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/support/text.h"

namespace jitrun {
namespace {

using Number = std::optional<long>;  // Nothing stands for "unknown".

// Names that a compiler or one of its headers may define behind the scanner's back.
bool may_be_predefined(std::string_view name) {
  const auto prefixes = split("_ CU CCCL NV THRUST M_ INT UINT FLT_ DBL_ LONG SIZE_", ' ');
  return is_one_of(name, "NAN INFINITY NULL assert offsetof CHAR_BIT") ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

class Condition {
 public:
  Condition(const Macros& macros, Tokens tokens, int& fuel)
      : macros_(macros), rest_(tokens), fuel_(fuel) {}

  Number evaluate() {
    const Number value = binary(0);
    return rest_.empty() ? value : std::nullopt;
  }

 private:
  static constexpr std::string_view levels[] = {"||", "&&", "== !=", "< > <= >=", "+ -", "*"};

  static Number combine(std::string_view op, Number a, Number b) {
    if (op == "||" && (a.value_or(0) != 0 || b.value_or(0) != 0)) return 1;
    if (op == "&&" && (a == 0 || b == 0)) return 0;
    if (!a || !b) return std::nullopt;
    if (op == "||" || op == "&&") return op == "&&";
    if (op == "==" || op == "!=") return (*a == *b) == (op == "==");
    if (op == "<" || op == ">=") return (*a < *b) == (op == "<");
    if (op == ">" || op == "<=") return (*a > *b) == (op == ">");
    long result = 0;
    const bool overflow = op == "+"   ? __builtin_add_overflow(*a, *b, &result)
                          : op == "-" ? __builtin_sub_overflow(*a, *b, &result)
                                      : __builtin_mul_overflow(*a, *b, &result);
    return overflow ? std::nullopt : Number(result);
  }

  Number binary(std::size_t level) {
    if (level == std::size(levels)) return operand();
    Number value = binary(level + 1);
    while (!rest_.empty() && is_one_of(rest_[0].text, levels[level])) {
      const std::string_view op = take().text;
      value = combine(op, value, binary(level + 1));
    }
    return value;
  }

  Number operand() {
    if (--fuel_ < 0) return std::nullopt;
    const Token token = take();
    if (token == "!") return combine("==", operand(), 0);
    if (token == "-") return combine("-", 0, operand());
    if (token == "(") {
      const Number value = binary(0);
      return take() == ")" ? value : std::nullopt;
    }
    if (token == "defined") {
      Token name = take();
      if (name == "(") {
        name = take();
        take();
      }
      return macros_.is_defined(name.text);
    }
    if (token.kind == Token::Kind::number) {
      return std::strtol(std::string(token.text).c_str(), nullptr, 0);
    }
    return token.is_word() ? word(token.text) : std::nullopt;
  }

  Number word(std::string_view name) {
    if (!rest_.empty() && rest_[0] == "(") {
      rest_ = rest_.subspan(skip_group(rest_, 0));
      return std::nullopt;
    }
    const std::optional<bool> defined = macros_.is_defined(name);
    if (!defined) return std::nullopt;
    if (!*defined) return name == "true";
    const Macro* macro = macros_.find(name);
    return macro != nullptr ? Condition(macros_, macro->body, fuel_).evaluate() : std::nullopt;
  }

  Token take() {
    if (rest_.empty()) return {};
    const Token token = rest_[0];
    rest_ = rest_.subspan(1);
    return token;
  }

  const Macros& macros_;
  Tokens rest_;
  int& fuel_;  // Bounds recursion through macros and parentheses.
};

}  // namespace

void Macros::define(Tokens definition, bool certain) {
  if (definition.empty()) return;
  const std::string_view name = definition[0].text;
  Macro& macro = macros_[name];
  const bool takes_arguments = definition.size() > 1 && definition[1] == "(" &&
                               definition[1].text.data() == name.data() + name.size();
  const std::size_t head = takes_arguments ? skip_group(definition, 1) : 1;
  macro.parameters.clear();
  for (const Token& token : definition.subspan(1, head - 1)) {
    if (token.is_word() || token == "...")
      macro.parameters.push_back(token == "..." ? "__VA_ARGS__" : token.text);
  }
  const Tokens body = definition.subspan(head);
  macro.certain = certain && macro.body.empty();
  macro.body.insert(macro.body.end(), body.begin(), body.end());
  undefined_.erase(name);
}

void Macros::undefine(std::string_view name, bool certain) {
  if (certain) {
    undefined_.insert(name);
  } else if (const auto found = macros_.find(name); found != macros_.end()) {
    found->second.certain = false;
  }
}

const Macro* Macros::find(std::string_view name) const {
  const auto found = macros_.find(name);
  return found != macros_.end() ? &found->second : nullptr;
}

std::optional<bool> Macros::is_defined(std::string_view name) const {
  if (name == "__cplusplus") return true;
  if (undefined_.contains(name) || is_one_of(name, "_WIN32 _WIN64 _MSC_VER __APPLE__ _OPENMP")) {
    return false;
  }
  const Macro* macro = find(name);
  if (macro != nullptr ? !macro->certain : may_be_predefined(name)) return std::nullopt;
  return macro != nullptr;
}

std::optional<bool> Macros::holds(Tokens condition) const {
  int fuel = 200;
  const Number value = Condition(*this, condition, fuel).evaluate();
  return value ? std::optional(*value != 0) : std::nullopt;
}

bool Macros::mentions(Tokens tokens, std::string_view words) const {
  bool found = false;
  through(tokens, [&](Tokens part) {
    found |= std::ranges::any_of(part, [&](const Token& t) { return is_one_of(t.text, words); });
  });
  return found;
}

}  // namespace jitrun
