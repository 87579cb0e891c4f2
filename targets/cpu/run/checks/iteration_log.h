// Which block or iteration was running at any moment, in little memory.
#pragma once

#include <array>
#include <span>
#include <string>

#include "targets/cpu/run/checks/ordering.h"

namespace jitrun::cpu {

/// "3" or "(3, 7)".
std::string indices_text(std::span<const long> indices);

/// The indices of an iteration of nested loops, outermost first.
struct Iteration {
  static constexpr int most_loops = 8;

  std::array<long, most_loops> index{};
  int rank = 0;

  std::string text() const { return indices_text(std::span(index).first(rank)); }
};

class IterationLog {
 public:
  void clear() { runs_.clear(); }
  void add(Timestamp start, std::span<const long> index);
  Iteration at(Timestamp moment) const;

 private:
  // Entries whose starts and last indices both go in even steps.
  struct Run {
    Timestamp start, interval;
    Iteration first;
    std::uint64_t step, count;
  };

  std::vector<Run> runs_;
};

}  // namespace jitrun::cpu
