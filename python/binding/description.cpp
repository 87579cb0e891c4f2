#include "python/binding/description.h"

#include <algorithm>

#include "python/binding/elements.h"

namespace jitrun::python {
namespace {

struct Reach {
  explicit Reach(const View& view) {
    if (view.size() == 0) return;
    begin = reinterpret_cast<std::uintptr_t>(view.data());
    end = begin + view.type().size;
    for (int k = 0; k < view.rank(); ++k) {
      (view.strides()[k] < 0 ? begin : end) += (view.shape()[k] - 1) * view.strides()[k];
    }
  }
  bool meets(const Reach& other) const { return begin < other.end && other.begin < end; }

  std::uintptr_t begin = 0, end = 0;
};

// These take what Arg's constructors do.
ArgumentKind kind_of_scalar(std::nullptr_t) { return {.rank = ArgumentKind::none}; }
ArgumentKind kind_of_scalar(std::int64_t value) {
  return {.dtype = DType::int64, .negative = value < 0};
}
template <Element T>
ArgumentKind kind_of_scalar(T) {
  return {.dtype = ElementType::of<T>().dtype};
}
ArgumentKind kind_of_scalar(const void* value, ElementType type) {
  static_assert(std::endian::native == std::endian::little);
  const auto* bytes = static_cast<const std::int8_t*>(value);
  return {.dtype = type.dtype, .negative = kind_of(type.dtype) == 'i' && bytes[type.size - 1] < 0};
}

ArgumentKind kind_of_array(const View& view) {
  unsigned unit_axes = 0;
  for (int k = 0; k < view.rank(); ++k) unit_axes |= unsigned{view.shape()[k] == 1} << k;
  return {.dtype = view.dtype(),
          .rank = static_cast<std::int8_t>(view.rank()),
          .unit_axes = static_cast<std::uint16_t>(unit_axes),
          .read_only = view.read_only(),
          .on_device = view.on_device()};
}

nb::tuple to_tuple(ArgumentKind kind) {
  return nb::make_tuple(kind.rank == ArgumentKind::none ? "none" : name(kind.dtype),
                        std::max<int>(kind.rank, ArgumentKind::scalar), kind.read_only,
                        kind.unit_axes, kind.negative, kind.on_device);
}

}  // namespace

void Description::read(nb::handle args, Arguments& arguments) {
  const auto items = items_of(args);
  kinds.reserve(items.size());
  std::pmr::vector<Reach> reaches(arguments.memory());
  const auto add_scalar = [&](auto... scalar) {
    kinds.push_back(kind_of_scalar(scalar...));
    arguments.values.emplace_back(scalar...);
  };
  for (const nb::handle argument : items) {
    if (with_scalar(argument, add_scalar)) continue;
    const View view = arguments.borrowed.borrow(argument);
    if (needs_parameter(view)) arguments.unsettled.push_back({kinds.size(), view});
    if (view.dtype() == DType::record)
      dtypes.push_back(nb::getattr(argument, "dtype", argument.type()));
    arguments.values.emplace_back(view);
    if (view.rank() == 0 && is_numpy_scalar(argument)) {
      kinds.push_back(kind_of_scalar(view.data(), view.type()));
      continue;
    }
    kinds.push_back(kind_of_array(view));
    const Reach reach(view);
    for (const Reach& other : reaches) may_overlap |= reach.meets(other);
    reaches.reserve(items.size());
    reaches.push_back(reach);
  }
}

bool Description::operator==(const Description& other) const {
  const auto is_same = [](nb::handle a, nb::handle b) { return a.is(b); };
  return kinds == other.kinds && may_overlap == other.may_overlap &&
         std::ranges::equal(dtypes, other.dtypes, is_same);
}

nb::tuple describe(const nb::args& args) {
  Arguments arguments(args);
  Description description(arguments.memory());
  try {
    description.read(args, arguments);
  } catch (const ArgumentError& error) {
    throw ArgumentError("Argument " + std::to_string(description.kinds.size() + 1) + " is " +
                        error.what());
  }
  nb::list kinds;
  for (const ArgumentKind kind : description.kinds) kinds.append(to_tuple(kind));
  return nb::make_tuple(nb::tuple(kinds), description.may_overlap);
}

}  // namespace jitrun::python
