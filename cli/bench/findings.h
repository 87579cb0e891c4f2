// What the measurements add up to.
#pragma once

#include "cli/bench/measurement.h"
#include "cli/bench/plan.h"

namespace jitrun::cli {

/// The cases of one size.
struct Group {
  enum class Copies : std::uint8_t { counted, ignored };

  std::span<const Case> cases;
  std::span<const Measurement> measurements;

  /// The first case that ran, which speed-ups and results are compared with.
  std::optional<std::size_t> baseline() const;
  double speedup(const Measurement& measurement) const;
  /// Among the cases that are right, on any of `targets` if there are some.
  std::optional<std::size_t> fastest(const Words& targets = {},
                                     Copies copies = Copies::counted) const;
};

struct Comparison {
  Comparison(const Plan& plan, std::span<const Measurement> measurements);

  bool all_agree() const;
  /// Sentences: whether the results agree, what is fastest, and what copies cost the GPU.
  Words findings() const;

  const Plan& plan;
  std::span<const Measurement> measurements;
  std::vector<Group> groups;
  std::string entry;  ///< Empty if nothing ran.
};

/// With about three significant digits, and no exponent.
std::string rounded(double value);

}  // namespace jitrun::cli
