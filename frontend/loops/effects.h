// Everything that one iteration of a loop may read and write, through helpers too.
#pragma once

#include <set>

#include "frontend/loops/access_path.h"
#include "frontend/loops/counted_loop.h"
#include "frontend/loops/dependence.h"
#include "frontend/loops/update.h"

namespace jitrun::frontend {

struct MemoryAccess {
  enum class Mode : std::uint8_t { read, write, update, atomic };

  AccessPath place;
  Mode mode = Mode::read;
  Fold fold{};  ///< For an update whose result is not used.
  /// It is in the loop's bound or step, which a parallel loop evaluates once and not each time.
  bool in_header = false;
  bool in_one_iteration = false;  ///< It is under a test such as `i == 0`.
  std::vector<IndexRange> inner_loops{};
  const clang::Expr* expression = nullptr;  ///< In the user's code.
  const clang::Expr* old_value = nullptr;   ///< The `x` on the right of a fold's `x = x + e`.

  bool writes() const { return mode != Mode::read; }
};

/// Something to tell the user about a piece of code.
struct Remark {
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
  std::vector<MemoryAccess> accesses{};  ///< To anything but the iteration's own.
  std::optional<Remark> obstacle{};  ///< The first thing that no proof of independence could cover.
  std::optional<Remark> untraced{};  ///< The first code whose effects are unknown.
  /// The first use of something that another thread would see differently.
  std::optional<Remark> needs_callers_thread{};
  bool writes_unseen = false;  ///< Something may write where `accesses` does not show.
  /// It may compare, keep or convert an address, and so could tell a variable from its copy.
  bool observes_addresses = false;
  const clang::Stmt* pointer_from_bytes =
      nullptr;                                 ///< Some place that makes one, as from an integer.
  const clang::Stmt* cleanup = nullptr;        ///< Some declaration with a cleanup attribute.
  std::set<const clang::ValueDecl*> locals{};  ///< The iteration's own variables.
  std::vector<WindowRead> window_reads{};
  /// Tests such as `step <= 0`. If one holds, an inner loop may leave the range that it was given.
  std::set<std::string> wrong_steps{};
  bool header_is_pure = true;
  std::vector<AccessPath> header_reads{};  ///< The start's too.
  /// About the operations in one iteration, or 0 if there is no telling.
  int cost = 1;

  /// Whether it may touch anything where `accesses` does not show.
  bool is_incomplete() const;
};

/// `unit_stride` says whether every array's last axis is contiguous.
Effects effects_of(const CountedLoop& loop, Mutations& mutations, bool unit_stride);
/// For any statement of `function`, such as a loop that is not counted. The range is then unknown.
Effects effects_of(const clang::Stmt& code, const clang::FunctionDecl& function,
                   Mutations& mutations);

}  // namespace jitrun::frontend
