// What became of one case. It holds no pointers, since it passes between processes.
#pragma once

#include <jitrun/result.hpp>

#include "cli/status.h"

namespace jitrun::cli {

template <std::size_t capacity>
struct FixedText {
  void assign(std::string_view text) { letters[text.copy(letters, capacity - 1)] = '\0'; }
  std::string text() const { return letters; }

  char letters[capacity] = {};
};

struct Measurement {
  bool ran() const { return is_right() || status == Status::unexpected_result; }
  bool is_right() const { return status == Status::success; }

  Status status = Status::kernel_failed;  ///< So it stays if the case kills its process.
  FixedText<8192> note;                   ///< The error, or how the result differs.
  FixedText<256> entry, device;
  Cache cache = Cache::miss;
  double compile_ms = 0;
  double transfer_ms = 0, run_ms = 0, call_ms = 0;  ///< Medians. A call is the other two.
  double least_ms = 0, most_ms = 0;                 ///< Of a call.
  double spread = 0;  ///< Half the interquartile range of the calls, over their median.
  int runs = 0;
  std::int64_t bytes_moved = 0;
};

}  // namespace jitrun::cli
