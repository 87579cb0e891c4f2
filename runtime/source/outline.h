// Divides a scanned source into its declarations.
#pragma once

#include "runtime/source/scan.h"

namespace jitrun {

struct Declaration {
  enum class Kind : std::uint8_t { function, variable, type, other };

  Kind kind = Kind::other;
  Tokens tokens;
  /// The names that it introduces. A function's or a class's own comes first.
  std::vector<const Token*> names;
  std::string scope;  ///< The enclosing namespaces: "a::b::".
  /// The index of the class that it stands in, among the outline's declarations.
  std::optional<std::size_t> parent;
  /// For `void Outer::name()`, the word `Outer`.
  std::string_view qualifier;

  bool is_template = false;
  Tokens template_parameters;
  Tokens specifiers;  ///< From the end of the template header and attributes to the first name.
  Tokens parameters;
  Tokens body;  ///< With its braces. Empty for a prototype.

  bool is_kernel = false;  ///< `__global__`.
  bool on_device = false;  ///< `__device__`, `__constant__` or the like.

  std::string_view name() const { return names.empty() ? "" : names[0]->text; }
  std::string qualified_name() const;
  bool is_free_function() const { return kind == Kind::function && !parent; }
};

/// In source order, each class before its members. Throws Rejection if they nest too deeply.
std::vector<Declaration> outline(const Scan& scan);

/// The words in `code`, and in the macros that it uses, less the names of variables that it
/// declares.
std::set<std::string_view> outside_names(Tokens code, const Macros& macros);

/// The name that a function's or a template's parameter declares, or null.
const Token* parameter_name(Tokens parameter);

}  // namespace jitrun
