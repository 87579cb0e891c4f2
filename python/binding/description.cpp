#include "python/binding/description.h"

#include <algorithm>

namespace jitrun::python {
namespace {

nb::tuple as_tuple(ArgumentKind kind) {
  return nb::make_tuple(kind.rank == ArgumentKind::none ? "none" : name(kind.dtype),
                        std::max<int>(kind.rank, ArgumentKind::scalar), kind.read_only,
                        kind.unit_axes, kind.negative, kind.on_device, kind.is_packed);
}

}  // namespace

void Description::read(Objects items, Arguments& arguments) {
  kinds.reserve(items.size());
  std::pmr::vector<Reach> reaches(arguments.memory());
  const auto add_scalar = [&](auto... scalar) {
    kinds.push_back(kind_of_argument(scalar...));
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
      kinds.push_back(kind_of_argument(view.data(), view.type()));
      continue;
    }
    kinds.push_back(kind_of_argument(view));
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
  Arguments arguments(items_of(args));
  Description description(arguments.memory());
  try {
    description.read(items_of(args), arguments);
  } catch (const ArgumentError& error) {
    throw ArgumentError("Argument " + std::to_string(description.kinds.size() + 1) + " is " +
                        error.what());
  }
  nb::list kinds;
  for (const ArgumentKind kind : description.kinds) kinds.append(as_tuple(kind));
  return nb::make_tuple(nb::tuple(kinds), description.may_overlap);
}

}  // namespace jitrun::python
