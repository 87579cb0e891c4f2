#include "runtime/forms/broadcast.h"

#include <algorithm>

#include "runtime/access.h"

namespace jitrun::forms {
namespace {

// An operand's stride along an axis of the shape that it is broadcast to.
std::int64_t stride_along(const BroadcastLoops::Operand& operand, const Dims& shape, int axis) {
  const int own = axis - shape.size() + operand.view.rank() - operand.core_rank;
  return own < 0 || operand.view.shape()[own] == 1 ? 0 : operand.view.strides()[own];
}

}  // namespace

bool broadcast(Dims& shape, const View& view, int core_rank) {
  const int rank = view.rank() - core_rank;
  Dims both;
  for (int back = std::max(rank, shape.size()); back > 0; --back) {
    const std::int64_t a = back <= shape.size() ? shape[shape.size() - back] : 1;
    const std::int64_t b = back <= rank ? view.shape()[rank - back] : 1;
    if (a != b && a != 1 && b != 1) return false;
    both.push_back(a == 1 ? b : a);
  }
  shape = both;
  return true;
}

View rearranged(const View& view, const Dims& shape, const Dims& strides, std::int64_t offset) {
  // An empty view may have a null address, and no offset from that is valid.
  auto* const first = static_cast<std::byte*>(view.data()) + (view.data() != nullptr ? offset : 0);
  return Access::on_device(View(first, view.type(), shape, strides), Access::device(view));
}

View with_unit_axis(const View& view, int axis) {
  Dims shape, strides;
  for (int k = 0; k <= view.rank(); ++k) {
    const int old = k < axis ? k : k - 1;
    shape.push_back(k == axis ? 1 : view.shape()[old]);
    strides.push_back(k == axis ? view.type().size : view.strides()[old]);
  }
  return rearranged(view, shape, strides);
}

View with_axis_last(const View& view, int axis) {
  Dims shape = view.shape();
  Dims strides = view.strides();
  for (int k = axis; k + 1 < view.rank(); ++k) {
    std::swap(shape[k], shape[k + 1]);
    std::swap(strides[k], strides[k + 1]);
  }
  return rearranged(view, shape, strides);
}

BroadcastLoops::BroadcastLoops(const Dims& shape, std::span<const Operand> operands, Order order)
    : operands_(operands), walks_(operands.size()) {
  const auto leading_stride = [&](int axis) { return stride_along(operands[0], shape, axis); };
  const bool is_empty = std::ranges::count(shape, 0) > 0;
  int axes[max_rank];
  int count = 0;
  for (int axis = 0; axis < shape.size() && !is_empty; ++axis) {
    if (shape[axis] > 1) axes[count++] = axis;
  }
  if (order == Order::any) {
    std::ranges::sort(axes, axes + count, {},
                      [&](int axis) { return std::pair(-std::abs(leading_stride(axis)), axis); });
  }
  for (const int axis : std::span(axes, count)) {
    add_axis(shape, axis, order == Order::any && leading_stride(axis) < 0);
  }
  if (count > 0) return;
  shape_.push_back(is_empty ? 0 : 1);
  for (Walk& walk : walks_) walk.strides.push_back(0);
}

void BroadcastLoops::add_axis(const Dims& shape, int axis, bool reversed) {
  const std::int64_t extent = shape[axis];
  const auto stride = [&](std::size_t k) {
    return stride_along(operands_[k], shape, axis) * (reversed ? -1 : 1);
  };
  bool merges = rank() > 0;
  for (std::size_t k = 0; k < walks_.size() && merges; ++k) {
    merges = walks_[k].strides[rank() - 1] == stride(k) * extent;
  }
  if (!merges) shape_.push_back(1);
  if (__builtin_mul_overflow(shape_[rank() - 1], extent, &shape_[rank() - 1])) {
    throw ArgumentError("The arguments broadcast to more elements than can be counted.");
  }
  for (std::size_t k = 0; k < walks_.size(); ++k) {
    if (!merges) walks_[k].strides.push_back(0);
    walks_[k].strides[rank() - 1] = stride(k);
    if (reversed) walks_[k].offset -= stride(k) * (extent - 1);
  }
}

bool BroadcastLoops::moves(std::size_t k, int axis) const {
  const auto stays = [&](const Walk& walk) { return walk.strides[axis] == 0; };
  return !stays(walks_[k]) || std::ranges::all_of(walks_, stays);
}

View BroadcastLoops::view(std::size_t k, bool compact) const {
  const View& given = operands_[k].view;
  Dims shape = shape_;
  Dims strides = walks_[k].strides;
  for (int axis = 0; compact && axis < rank(); ++axis) {
    if (!moves(k, axis)) shape[axis] = 1;
  }
  for (int axis = given.rank() - operands_[k].core_rank; axis < given.rank(); ++axis) {
    shape.push_back(given.shape()[axis]);
    strides.push_back(given.strides()[axis]);
  }
  return rearranged(given, shape, strides, walks_[k].offset);
}

std::string BroadcastLoops::pattern() const {
  std::string text;
  for (int axis = 0; axis < rank(); ++axis) {
    for (std::size_t k = 0; k < walks_.size(); ++k) text += moves(k, axis) ? '+' : '0';
  }
  return text;
}

}  // namespace jitrun::forms
