// Everything that one iteration of a loop may read and write, through helpers too.
#pragma once

#include "frontend/loops/counted_loop.h"
#include "frontend/loops/dependence.h"
#include "frontend/loops/update.h"

namespace jitrun::frontend {

/// An object that exists before the loop does, or a member of one. Below a fixed array of structs,
/// a member stands for that member of every element.
struct Root {
  const clang::ValueDecl* variable = nullptr;  ///< Null for `*this`.
  const clang::CXXRecordDecl* self = nullptr;  ///< The class of `*this`.
  std::vector<const clang::FieldDecl*> members;

  /// "stats.total".
  std::string name() const;
  clang::QualType type() const;
  bool same_object(const Root& other) const {
    return variable == other.variable && self == other.self;
  }
  /// Whether one is, or is part of, the other.
  bool overlaps(const Root& other) const;
  friend auto operator<=>(const Root&, const Root&) = default;
};

struct Place {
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
  bool flat = false;       ///< The subscript counts from data(), across all dimensions.
  bool steppable = false;  ///< Pointer arithmetic moves the last subscript.
  bool irregular = false;  ///< Not simply a number in the root, or in the root's array.

  friend bool operator==(const Place&, const Place&) = default;
};

struct Access {
  enum class Mode : std::uint8_t { read, write, update, atomic };

  Place place;
  Mode mode = Mode::read;
  std::optional<Operator> reduction{};  ///< For an update whose result is not used.
  bool exact = true;
  bool truncates = false;
  std::vector<IndexRange> inner_loops{};
  const clang::Expr* expression = nullptr;  ///< In the user's code.

  bool writes() const { return mode != Mode::read; }
};

struct Doubt {
  const clang::Stmt* where;
  std::string what;
};

/// A use of a stencil's window: `a(i, j)`.
struct WindowRead {
  std::vector<Polynomial> offsets;
  std::vector<IndexRange> inner_loops;
  const clang::Expr* expression;
};

struct Effects {
  IndexRange range;
  std::vector<Access> accesses;  ///< To anything but the iteration's own.
  std::optional<Doubt> doubt;    ///< The first thing that no proof of independence could cover.
  bool writes_unseen = false;    ///< Something may write where `accesses` does not show.
  std::optional<Doubt> lost_track{};  ///< The first code that could not be followed.
  std::vector<WindowRead> window_reads{};
  bool header_is_pure = true;
  /// About the operations in one iteration, or 0 if there is no telling.
  int cost = 1;
};

/// `unit_stride` says whether every array's last axis is contiguous.
Effects effects_of(const CountedLoop& loop, Mutations& mutations, bool unit_stride);
/// For any statement, such as a loop that is not counted. The range is then unknown.
Effects effects_of(const clang::Stmt& code, const clang::ASTContext& context, Mutations& mutations);

}  // namespace jitrun::frontend
