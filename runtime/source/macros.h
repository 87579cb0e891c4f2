// The macros that the scanner has seen, and what they make of an #if.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "runtime/source/lexer.h"

namespace jitrun {

struct Macro {
  std::vector<Token> body;  ///< Of every definition that may hold, one after another.
  std::vector<std::string_view> parameters;
  bool certain = true;  ///< False if a condition that only the compiler can decide affects it.
};

class Macros {
 public:
  /// `definition` is what follows #define.
  void define(Tokens definition, bool certain);
  void undefine(std::string_view name, bool certain);
  const Macro* find(std::string_view name) const;

  /// Nothing where only the compiler can tell.
  std::optional<bool> is_defined(std::string_view name) const;
  std::optional<bool> holds(Tokens condition) const;

  /// Calls `visit` with `tokens`, and with the body of each macro that they lead to.
  template <class Visit>
  void through(Tokens tokens, Visit visit) const {
    std::set<const Macro*> seen;
    for (std::vector<Tokens> pending{tokens}; !pending.empty();) {
      const Tokens next = pending.back();
      pending.pop_back();
      visit(next);
      for (const Token& token : next) {
        const Macro* macro = token.is_word() ? find(token.text) : nullptr;
        if (macro != nullptr && seen.insert(macro).second) pending.emplace_back(macro->body);
      }
    }
  }
  /// Whether `tokens`, or a macro in them, holds one of the space-separated `words`.
  bool mentions(Tokens tokens, std::string_view words) const;

 private:
  std::map<std::string_view, Macro> macros_;
  std::set<std::string_view> undefined_;  // Kept in macros_, since earlier code may use them.
};

}  // namespace jitrun
