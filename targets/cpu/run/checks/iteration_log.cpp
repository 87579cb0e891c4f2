#include "targets/cpu/run/checks/iteration_log.h"

#include <algorithm>

#include "runtime/support/text.h"

namespace jitrun::cpu {

std::string indices_text(std::span<const long> indices) {
  return indices.size() == 1 ? join(indices) : "(" + join(indices) + ")";
}

void IterationLog::add(Timestamp start, std::span<const long> index) {
  if (!runs_.empty()) {
    Run& run = runs_.back();
    const std::size_t last = index.size() - 1;
    const std::uint64_t moved = static_cast<std::uint64_t>(index[last]) - run.first.index[last];
    if (run.count == 1) {
      run.interval = start - run.start;
      run.step = moved;
    }
    bool continues =
        start == run.start + (run.count * run.interval) && moved == run.count * run.step;
    for (std::size_t axis = 0; axis < last; ++axis)
      continues &= index[axis] == run.first.index[axis];
    if (continues) {
      ++run.count;
      return;
    }
  }
  Run& run = runs_.emplace_back(Run{start, 1, {.rank = static_cast<int>(index.size())}, 0, 1});
  std::ranges::copy(index, run.first.index.begin());
}

Iteration IterationLog::at(Timestamp moment) const {
  const Run& run = *(std::ranges::upper_bound(runs_, moment, {}, &Run::start) - 1);
  const std::uint64_t steps = std::min((moment - run.start) / run.interval, run.count - 1);
  Iteration found = run.first;
  long& last = found.index[found.rank - 1];
  last = static_cast<long>(last + (steps * run.step));
  return found;
}

}  // namespace jitrun::cpu
