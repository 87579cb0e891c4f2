// Broadcasting, and the fewest loops that walk several arrays together.
#pragma once

#include <jitrun/view.hpp>

#include <span>
#include <string>
#include <vector>

namespace jitrun::forms {

/// Widens `shape` by NumPy's rules, to cover all but the last `core_rank` axes of `view`. Returns
/// false if that cannot be done.
bool broadcast(Dims& shape, const View& view, int core_rank = 0);

/// Other elements of the memory that `view` is in, from `offset` bytes on. The result is writable.
View rearranged(const View& view, const Dims& shape, const Dims& strides, std::int64_t offset = 0);
/// With a new axis of extent 1 before `axis`.
View with_unit_axis(const View& view, int axis);
/// With `axis` moved to the end.
View with_axis_last(const View& view, int axis);

class BroadcastLoops {
 public:
  /// An array whose last `core_rank` axes are left as they are.
  struct Operand {
    View view;
    int core_rank = 0;
  };
  enum class Order : std::uint8_t {
    any,  ///< Loops follow the first operand's memory.
    c,    ///< Elements come in C order.
  };

  /// Each operand must broadcast to `shape`. Axes are merged wherever all of them allow it.
  BroadcastLoops(const Dims& shape, std::span<const Operand> operands, Order order = Order::any);

  /// The number of loops, which is at least 1.
  int rank() const { return shape_.size(); }
  /// Whether operand `k` has other elements as loop `axis` goes on. Some operand always does.
  bool moves(std::size_t k, int axis) const;
  /// Operand `k` with an axis for each loop, and then its core.
  View whole(std::size_t k) const { return view(k, false); }
  /// The same, but of extent 1 wherever it does not move.
  View compact(std::size_t k) const { return view(k, true); }

  /// Differs wherever rank() or moves() does.
  std::string pattern() const;

 private:
  struct Walk {
    std::int64_t offset = 0;
    Dims strides;
  };

  View view(std::size_t k, bool compact) const;
  void add_axis(const Dims& shape, int axis, bool reversed);

  std::span<const Operand> operands_;
  Dims shape_;
  std::vector<Walk> walks_;
};

}  // namespace jitrun::forms
