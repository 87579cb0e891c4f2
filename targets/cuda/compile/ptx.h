// What can be read off PTX text.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace jitrun::cuda {

class Ptx {
 public:
  /// `text` must outlive this.
  explicit Ptx(std::string_view text);

  std::vector<std::string_view> kernels() const;
  /// The most threads in a block that `__launch_bounds__` allows.
  std::optional<int> launch_bound(std::string_view kernel) const;
  /// The bytes of local variables in the function that has the most.
  long largest_frame() const;
  /// Whether `kernel`, or a function that it may call, holds `word`.
  bool reaches(std::string_view kernel, std::string_view word) const;
  /// Whether some kernel loads through the read-only cache from a choice between arrays, one of
  /// which it writes.
  bool caches_written_memory() const;

 private:
  struct Routine {
    std::string_view name;
    std::string_view text;
    bool is_kernel;
  };
  std::vector<Routine> routines_;
};

}  // namespace jitrun::cuda
