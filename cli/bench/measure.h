// Times the cases of a plan, and judges their results.
#pragma once

#include "cli/bench/measurement.h"
#include "cli/bench/plan.h"

namespace jitrun::cli {

class Meter {
 public:
  /// There is one measurement for each case. Earlier ones may be another Meter's work.
  Meter(const Plan& plan, std::span<Measurement> measurements);
  ~Meter();

  /// Cases must be taken in order. Errors end up in the measurement.
  void measure(std::size_t index);

 private:
  class Reference;

  void try_to_measure(std::size_t index);
  const Reference* reference_for(std::size_t index);

  const Plan& plan_;
  std::span<Measurement> measurements_;
  std::unique_ptr<Reference> reference_;
};

}  // namespace jitrun::cli
