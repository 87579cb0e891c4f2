// The ways in which one nest may be restructured. Each gives nothing if it is illegal or useless.
#pragma once

#include "frontend/loops/restructure/slice.h"
#include "runtime/options/settings.h"

namespace jitrun::frontend {

struct Transformed {
  std::vector<Replacement> edits;
  std::string_view header;  ///< Of the prelude, if the new code needs one.
  std::string note;

  friend bool operator==(const Transformed&, const Transformed&) = default;
};

/// For a serial loop whose every iteration updates all of an array.
std::optional<Transformed> interchange(const CountedLoop& rows, LoopFacts& facts,
                                       const Settings& settings, MainText& main);

/// For a nest whose every iteration builds a product in a scratch array.
std::optional<Transformed> expand_scratch(const CountedLoop& outermost, LoopFacts& facts,
                                          const Settings& settings, MainText& main);

}  // namespace jitrun::frontend
