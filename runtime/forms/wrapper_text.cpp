#include "runtime/forms/wrapper_text.h"

#include "runtime/arrays/types.h"
#include "runtime/support/text.h"

namespace jitrun::forms {

std::string element_spelling(const View& view, const ParameterInfo& param) {
  return view.type() == param.element ? param.spelling : std::string(cpp_name(view.dtype()));
}

std::string array_parameter(std::string_view name, std::string_view element, int rank,
                            bool read_only) {
  return fmt::format("::ndarray<{}{}, {}> {}", read_only ? "const " : "", element, rank, name);
}

std::string cast(std::string_view type, std::string_view value) {
  return fmt::format("static_cast<{}>({})", type, value);
}

Wrapper wrapper_function(const std::vector<std::string>& parameters, std::string_view body) {
  return {fmt::format("void {}({}) {{\n{} }}", Wrapper::function, join(parameters), body),
          {},
          join(parameters)};
}

std::string loop_index(int axis) { return fmt::format("jitrun_i{}", axis); }

std::string loop_header(int axis, std::string_view bounds) {
  return fmt::format("for (auto {} : ::prange({}))\n", loop_index(axis), bounds);
}

std::string loop_headers(const BroadcastLoops& loops, const std::vector<std::string>& names) {
  std::string text;
  for (int axis = 0; axis < loops.rank(); ++axis) {
    std::size_t k = 0;
    while (!loops.moves(k, axis)) ++k;
    text += loop_header(axis, fmt::format("{}.shape({})", names[k], axis));
  }
  return text;
}

std::vector<std::string> subscripts(const BroadcastLoops& loops, std::size_t k) {
  std::vector<std::string> indices(loops.rank(), "0");
  for (int axis = 0; axis < loops.rank(); ++axis) {
    if (loops.moves(k, axis)) indices[axis] = loop_index(axis);
  }
  return indices;
}

}  // namespace jitrun::forms
