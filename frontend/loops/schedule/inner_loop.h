// A loop within a parallel iteration, dealt out to the threads of a team or the lanes of a vector.
//
//   for (int j = 0; j < n; ++j) sum += a(i, j);
//
// becomes, in outline,
//
//   for (int j = 0;;) {
//     auto turn = my_share(axis(j, n));
//     auto partial = partial_of(reduced<Part<Add>>(sum));
//     { auto& sum = partial.value();
//       for (; turn; turn.next(partial))
//         if (auto j = turn.index; true) sum += a(i, j); }
//     merge_partial(partial); break; }
//
// Each target's prelude defines those functions. Where there is no team, the loop runs in order.
#pragma once

#include "frontend/loops/main_text.h"
#include "frontend/loops/schedule/ordered_sums.h"
#include "frontend/loops/schedule/selections.h"
#include "runtime/options/settings.h"

namespace jitrun::frontend {

struct InnerLoop {
  CountedLoop loop;
  std::vector<Reduction> reductions;
  std::vector<Selection> selections;  ///< Only those with companions. The others are reductions.
  std::vector<OrderedSum> sums;
  std::set<OverlapCheck> checks;
};

/// The loop, if it would be a valid parallel loop by itself, but for its ordered sums. Otherwise
/// why not.
std::variant<InnerLoop, std::string> as_inner_loop(const clang::Stmt& code, LoopFacts& facts,
                                                   const Settings& settings);

/// Whether any number of the reduction is no integer.
bool is_floating(const Reduction& reduction);

/// What stands around a spread loop on a GPU.
struct TeamDuties {
  bool synchronizes = false;
  bool checks_for_faults = false;
  std::set<const clang::ValueDecl*> in_arrays;  ///< Reduced references, which one thread stores.
};

/// In the order in which they must be made.
std::vector<Replacement> spread(const InnerLoop& inner, const TeamDuties& duties, MainText& main);

}  // namespace jitrun::frontend
