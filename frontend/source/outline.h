// A source as declarations that use one another, which is all that leaving out host code needs.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/contract/diagnostic.h"

namespace jitrun::frontend {

/// Bytes in one of Outline::files.
struct Span {
  int file = 0;
  std::size_t begin = 0, end = 0;

  friend auto operator<=>(const Span&, const Span&) = default;
};

struct Replacement {
  Span span;
  std::string text;

  friend auto operator<=>(const Replacement&, const Replacement&) = default;
};

/// What stands in a namespace, or a method within its class: each is kept or left out whole.
struct Declaration {
  enum class Kind : std::uint8_t { function, variable, type, other };

  Kind kind = Kind::other;
  std::vector<Span> spans;
  std::optional<int> parent;       ///< A method's class.
  std::vector<std::string> names;  ///< Those by which other code can use it.
  std::string function;            ///< A free function's qualified name.
  Diagnostic place;

  std::vector<int> uses;
  std::vector<int> head_types;  ///< The types that it names before its body.

  bool is_kernel = false;  ///< `__global__`.
  bool on_device = false;  ///< `__device__`, `__constant__` or the like.
  /// It takes effect without being named, as an operator or a `using namespace` does.
  bool is_implicit = false;
  bool is_specialization = false;
  bool is_template = false;  ///< A function that is one, or is in one.
  /// The library whose namespace it adds to, such as "cub", if Clang did not read that library.
  std::string library;
  bool has_bad_head = false;  ///< It has an error before its body.

  // Each of these also holds for whatever uses the declaration.
  bool is_host = false;    ///< Only the host program can use it.
  bool is_broken = false;  ///< It has an error.
  bool needs_gpu = false;  ///< It has inline PTX, textures or the like.

  // For a function with a body that no macro makes.
  std::optional<Span> body;
  std::optional<Span> inlining_point;    ///< Where an attribute for inlining goes, if it has none.
  std::set<std::string> assigned_names;  ///< The names that the body may write to.
};

struct Include {
  Span directive;
  std::string name;
  bool is_angled = false;
  std::optional<int> file;  ///< If it is one of the user's.
  bool is_missing = false;
  Diagnostic place;
};

/// A global variable that is neither const nor on the device.
struct HostVariable {
  Span name;
  int declaration = 0;
  std::set<int> users;
};

struct Outline {
  std::vector<std::string> files;  ///< The user's, as Files names them. The main one is first.
  std::vector<Declaration> declarations;
  std::vector<Include> includes;
  std::vector<Include> probes;  ///< The `__has_include`s that found a file of the user's.
  std::vector<HostVariable> host_variables;
  std::vector<Span> decorators;
  /// What NVRTC needs spelled otherwise, and what Clang does, of the code that nvcc accepts.
  std::set<Replacement> for_nvrtc, for_clang;
  /// The words in the branches of `#if`s that Clang did not take.
  std::set<std::string, std::less<>> skipped_words;
  /// If it has no host program, even unused code is compiled, so that its errors are reported.
  bool has_host_program = false;
};

}  // namespace jitrun::frontend
