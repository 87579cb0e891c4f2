// How the loop analysis names memory: an object that exists before the loop, and subscripts below
// it.
#pragma once

#include "frontend/clang/ast.h"
#include "frontend/loops/polynomial.h"

namespace jitrun::frontend {

/// Whether the variable is a pack, or one element of an expanded one, which no name means alone.
bool is_pack(const clang::ValueDecl* variable);

/// An object that exists before the loop does, or a member of one. Below a fixed array of structs,
/// a member stands for that member of every element. Equal roots are surely the same object;
/// whether unequal ones may be is for the points-to analysis to say.
struct Root {
  const clang::ValueDecl* variable = nullptr;  ///< Null for `*this`.
  const clang::CXXRecordDecl* self = nullptr;  ///< The class of `*this`.
  /// One declaration may stand for many objects. This lambda, around the loop, has its own copy.
  const clang::CXXRecordDecl* copied_by = nullptr;
  /// Or it is whichever the closure with this label holds. Empty if the loop's function can see it.
  std::string closure{};
  std::vector<const clang::FieldDecl*> members{};

  /// "stats.total".
  std::string name() const;
  /// The same, but "this->total" for a member of `*this`.
  std::string spelling() const { return (variable != nullptr ? "" : "this->") + name(); }
  /// Text that only equal roots share.
  std::string label() const;
  clang::QualType type() const;
  /// Without the members.
  Root whole() const { return {variable, self, copied_by, closure}; }
  /// The members as source spells them: without anonymous unions and structs.
  std::vector<const clang::FieldDecl*> named_members() const;
  bool same_object(const Root& other) const { return whole() == other.whole(); }
  /// Whether one is, or is part of, the other.
  bool overlaps(const Root& other) const;
  friend auto operator<=>(const Root&, const Root&) = default;
};

struct AccessPath {
  enum class Kind : std::uint8_t {
    unknown,
    own,       ///< Private to the iteration.
    variable,  ///< The root itself.
    memory,    ///< What the root, an ndarray or a pointer, refers to.
  };

  Kind kind = Kind::unknown;
  Root root{};
  /// Below the root. A member of an element counts as a constant subscript.
  std::vector<Polynomial> subscripts{};
  /// The loop's own text names the root, so a local of that name would take its place.
  bool by_name = false;
  bool in_closure = false;  ///< The root is a copy that a lambda captured by value.
  bool flat = false;        ///< The subscript counts from data(), across all dimensions.
  bool steppable = false;   ///< Pointer arithmetic moves the last subscript.
  bool irregular = false;   ///< Not simply a number in the root, or in the root's array.
  /// The place is unknown, but is what the root, a reference member, refers to in every iteration.
  bool behind_reference = false;

  struct OpenAxis {
    std::size_t subscript;  ///< The one that its index adds to.
    Polynomial extent;

    friend bool operator==(const OpenAxis&, const OpenAxis&) = default;
  };
  /// It is an ndarray that is not simply a row. Then the root has all its subscripts already, and
  /// an index adds to one of them. With no `open_axes`, an index tells nothing.
  bool is_view = false;
  std::vector<OpenAxis> open_axes{};

  /// Text that only the same place has, if it is one place in every iteration.
  std::optional<std::string> label() const;
  /// Whether generated code, where the loop is, can spell the root.
  bool is_nameable() const;
  friend bool operator==(const AccessPath&, const AccessPath&) = default;
};

}  // namespace jitrun::frontend
