// [[stencil]]: a function of the elements around one, applied at every element.
//
// The wrapper has one loop nest for the interior, which checks no index and so vectorises, and one
// for the border. On a GPU, launches cost a small array more than checks do, so the second nest
// takes all of it.
#include "runtime/dispatch/binding.h"
#include "runtime/forms/form_function.h"
#include "runtime/forms/forms.h"
#include "runtime/forms/wrapper_text.h"
#include "runtime/support/text.h"

namespace jitrun::forms {
namespace {

using Kind = Parameter::Kind;

bool is_declared_window(const ParameterInfo& written) {
  return written.type.starts_with("jitrun::window<");
}

// An array for an `auto` parameter is a window too. One for an ndarray is passed whole.
bool is_window(const Binding& binding, std::size_t k) {
  const ParameterInfo& written = binding.written[k];
  return binding[k].kind == Kind::array &&
         (written.kind == Kind::any || is_declared_window(written));
}

class Stencil final : public FormFunction {
 public:
  explicit Stencil(Registration registration)
      : FormFunction(std::move(registration), Casting::none, "jitrun/stencil.h") {}

 private:
  Signature as_called(Signature written) const override {
    bool has_window = false;
    for (ParameterInfo& param : written) {
      if (param.kind == Kind::pointer || (param.kind == Kind::array && !param.read_only)) {
        reject(
            fmt::format("a [[stencil]] function takes windows, scalars and ndarrays of const "
                        "elements, but '{}' is {}",
                        param.name, param.type));
      }
      has_window |= param.kind == Kind::any || is_declared_window(param);
      param.read_only |= param.kind == Kind::any;
    }
    if (!has_window)
      reject("a [[stencil]] function takes a window, such as jitrun::window<double, 2>");
    return written;
  }

  std::size_t first_window(const Binding& binding) const {
    for (std::size_t k = 0; k < binding.entry.signature.size(); ++k) {
      if (is_window(binding, k)) return k;
    }
    raise<ArgumentError>("{}: no argument is an array for the stencil to move over.",
                         self.entry.name);
  }

  static std::string type_of(const Binding& binding, std::size_t k, int rank) {
    if (binding[k].kind == Kind::value) return binding[k].spelling;
    return fmt::format(fmt::runtime(is_window(binding, k) ? "::jitrun::window<{}, {}>"
                                                          : "::ndarray<const {}, {}>"),
                       binding[k].spelling, rank);
  }

  void complete(Binding& binding, std::span<const Arg> args) const override {
    const std::size_t first = first_window(binding);
    const int rank = Access::view(args[first]).rank();
    std::vector<std::string> types;
    for (std::size_t k = 0; k < args.size(); ++k) {
      const int own_rank = Access::view(args[k]).rank();
      if (binding[k].kind == Kind::array && own_rank == 0) {
        refuse_argument(self.entry.name, binding[k], args[k], "it needs at least one dimension.");
      }
      types.push_back(type_of(binding, k, own_rank));
    }
    const std::vector<std::string>& bounds = self.settings.form.neighborhood;
    if (!bounds.empty() && std::cmp_not_equal(bounds.size(), 2 * rank)) {
      raise<OptionError>(
          "Option neighborhood has bounds for {} ax{}s, but argument '{}' of {} is {}.",
          bounds.size() / 2, bounds.size() == 2 ? 'i' : 'e', binding[first].name, self.entry.name,
          describe(args[first]));
    }
    check_shapes(binding, args);
    binding.result = result_for(types);
  }

  // Returns the shape that all the windows' arrays have.
  const Dims& check_shapes(const Binding& binding, std::span<const Arg> args) const {
    const std::size_t first = first_window(binding);
    const Dims& shape = Access::view(args[first]).shape();
    for (std::size_t k = first + 1; k < args.size(); ++k) {
      if (!is_window(binding, k) || Access::view(args[k]).shape() == shape) continue;
      refuse_argument(self.entry.name, binding[k], args[k],
                      fmt::format("argument '{}' is {}, and a stencil's windows have one shape.",
                                  binding[first].name, describe(args[first])));
    }
    return shape;
  }

  void apply(std::span<const Arg> args, FormCall& call) override {
    const Binding& binding = bind(args, call);
    View out = call.sole_output(element_of(binding.result), check_shapes(binding, args));
    const auto is_in_the_way = [&](const Arg& arg) {
      return Access::kind(arg) == Access::ArgKind::array && overlaps(Access::view(arg), out);
    };
    if (std::ranges::any_of(args, is_in_the_way)) out = call.stand_in(out);
    std::vector<Arg> passed;
    passed.reserve(args.size() + 1);
    passed.assign(args.begin(), args.end());
    passed.emplace_back(out);
    call.run(wrapper(binding, {}, [&] { return write_wrapper(binding, args, out.rank()); }), passed,
             out);
  }

  Wrapper write_wrapper(const Binding& binding, std::span<const Arg> args, int rank) const {
    const FormSettings& form = self.settings.form;
    std::vector<std::string> parameters, indices, bounds{output_name};
    for (std::size_t k = 0; k < args.size(); ++k) {
      const ParameterInfo& param = binding[k];
      parameters.push_back(
          param.kind == Kind::value
              ? param.spelling + " " + param.name
              : array_parameter(param.name, param.spelling, Access::view(args[k]).rank(), true));
    }
    parameters.push_back(array_parameter(output_name, binding.result.spelling, rank, false));
    bounds.insert(bounds.end(), form.neighborhood.begin(), form.neighborhood.end());
    for (int axis = 0; axis < rank; ++axis) indices.push_back(loop_index(axis));

    // The statement that sets one output.
    const auto store = [&](std::string_view border) {
      const std::string cell = fmt::format("{}({})", output_name, join(indices));
      if (border == "constant")
        return fmt::format("{} = {};", cell, constant("cval", form.cval, binding.result));
      std::vector<std::string> arguments;
      arguments.reserve(args.size());
      for (std::size_t k = 0; k < args.size(); ++k) {
        arguments.push_back(!is_window(binding, k)
                                ? binding[k].name
                                : fmt::format("{}({}, ::jitrun::detail::Border::{}, {})",
                                              type_of(binding, k, rank), binding[k].name, border,
                                              join(indices)));
      }
      return fmt::format("{} = {};", cell, call_text(arguments));
    };
    std::string text =
        fmt::format("const auto jitrun_inside = ::jitrun::detail::interior({});\n", join(bounds));
    std::string rest = store(form.border);
    const bool on_gpu = traits(self.settings.target).has_warps;
    if (on_gpu && form.border == "constant")
      rest = fmt::format("if (jitrun_inside.contains({})) {} else {}", join(indices), store("none"),
                         rest);
    text += fmt::format("const auto jitrun_bulk = jitrun_inside{};\n",
                        on_gpu ? ".if_array_has(1 << 21)" : "");
    return wrapper_function(parameters, text + two_nests(rank, store("none"), rest));
  }

  static std::string two_nests(int rank, std::string_view inner, std::string_view border) {
    std::string inside, stretches, outside, cell;
    for (int axis = 0; axis < rank; ++axis) {
      inside +=
          loop_header(axis, fmt::format("jitrun_bulk.first[{0}], jitrun_bulk.last[{0}]", axis));
      stretches +=
          fmt::format(" const auto jitrun_s{0} = jitrun_bulk.border(jitrun_part, {0});", axis);
      outside += loop_header(rank + axis, fmt::format("jitrun_s{}.count", axis));
      cell += fmt::format(" const long {} = jitrun_s{}.index({});", loop_index(axis), axis,
                          loop_index(rank + axis));
    }
    return fmt::format(
        "{}{{ [[clang::always_inline]] {} }}\nfor (int jitrun_part = 0; jitrun_part < {}; "
        "++jitrun_part) {{{}\n{}{{{} {} }} }}",
        inside, inner, rank, stretches, outside, cell, border);
  }
};

}  // namespace
}  // namespace jitrun::forms

std::shared_ptr<jitrun::Access::FunctionImpl> jitrun::make_stencil_function(
    Registration registration) {
  return std::make_shared<forms::Stencil>(std::move(registration));
}
