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
  Fold fold{};  ///< For an update, or an atomic one, whose result is not used.
  /// It is in the loop's bound or step, which a parallel loop evaluates once and not each time.
  bool in_header = false;
  bool in_one_iteration = false;  ///< It is under a test such as `i == 0`.
  std::vector<IndexRange> inner_loops{};
  const clang::Expr* expression = nullptr;  ///< In the user's code.
  const clang::Expr* old_value = nullptr;   ///< The `x` on the right of a fold's `x = x + e`.
  const clang::Stmt* statement = nullptr;   ///< The innermost, in the traced function's own text.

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

/// A counted loop within an iteration, each time that the trace meets it.
struct TracedLoop {
  const clang::Stmt* loop;
  std::vector<IndexRange> ranges;  ///< Of the loops around it within the iteration, and its own.

  const IndexRange& range() const { return ranges.back(); }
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
  std::vector<TracedLoop> inner_loops{};
  /// How the code around the loop could spell some of the polynomials' symbols.
  std::map<std::string, std::string> spellings{};
  bool may_fail = false;
  std::size_t loops_around_math = 0;  ///< The most inner loops around a call of `exp` or the like.
  const clang::Stmt* allocation = nullptr;  ///< Where it makes a jitrun::array.
  /// Some obstacle is not an atomic operation, so running the code twice may show, as printf would.
  bool has_side_effects = false;

  /// Whether it may touch anything where `accesses` does not show.
  bool is_incomplete() const;
  /// Each time that the trace met this loop, which lies within the iteration.
  std::vector<const TracedLoop*> traces_of(const clang::Stmt& loop) const;
  /// Of such a loop, when it was first met.
  const IndexRange& range_of(const CountedLoop& loop) const {
    return traces_of(*loop.loop).at(0)->range();
  }
};

/// `unit_stride` says whether every array's last axis is contiguous.
Effects effects_of(const CountedLoop& loop, Mutations& mutations, bool unit_stride);
/// For any statement of `function`, such as a loop that is not counted. The range is then unknown.
Effects effects_of(const clang::Stmt& code, const clang::FunctionDecl& function,
                   Mutations& mutations);

}  // namespace jitrun::frontend
