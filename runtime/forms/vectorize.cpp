// [[vectorize]]: a function of scalars, applied to each element of its broadcast arguments.
//
//   void jitrun_wrapper(ndarray<const float, 2> x, double y, ndarray<double, 2> out) {
//     for (auto i0 : prange(out.shape(0)))
//       for (auto i1 : prange(out.shape(1))) out(i0, i1) = gap(double(x(0, i1)), y);
//   }
#include "runtime/arrays/layout.h"
#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/forms/form_function.h"
#include "runtime/forms/forms.h"
#include "runtime/forms/wrapper_text.h"
#include "runtime/support/text.h"

namespace jitrun::forms {
namespace {

using Kind = Parameter::Kind;

// Where the wrapper finds an argument.
constexpr char scalar = 's', array = 'a', output = 'o';

// Element for element the same memory, which a loop can update in place.
bool is_same_array(const View& a, const View& b) {
  return a.type() == b.type() && overlap(footprint(a), footprint(b)) == abi::Overlap::identical;
}

class Vectorize final : public FormFunction {
 public:
  explicit Vectorize(Registration registration)
      : FormFunction(std::move(registration), Casting::safe) {}

 private:
  Signature as_called(Signature written) const override {
    for (ParameterInfo& param : written) {
      if (param.kind == Kind::array || param.kind == Kind::pointer) {
        reject(
            fmt::format("a [[vectorize]] function takes scalars, but '{}' is {}. To work on "
                        "parts of arrays, use [[guvectorize]]",
                        param.name, param.type));
      }
      param.kind = Kind::any;
      param.read_only = true;
    }
    return written;
  }

  void complete(Binding& binding, std::span<const Arg>) const override {
    std::vector<std::string> types;
    for (const ParameterInfo& param : binding.entry.signature) types.push_back(param.spelling);
    binding.result = result_for(types);
  }

  static View output_for(const Binding& binding, std::span<const Arg> args, FormCall& call) {
    const Dims shape = broadcast_shape(binding.entry, args);
    const ElementType type = element_of(binding.result);
    if (!call.out()) return call.new_output("out", type, shape);
    const View& out = Access::view(*call.out());
    Dims both = shape;
    if (!broadcast(both, out) || both != out.shape()) {
      call.refuse_output("out", out, fmt::format("the arguments broadcast to [{}].", join(shape)));
    }
    if (!casts_safely(type, out.type())) {
      call.refuse_output("out", out,
                         fmt::format("the result is {}, and there is no safe cast from that to {}.",
                                     describe(type), describe(out.type())));
    }
    call.given_output("out", *call.out());
    const auto is_in_the_way = [&](const Arg& arg) {
      return Access::kind(arg) == Access::ArgKind::array && overlaps(Access::view(arg), out) &&
             !is_same_array(Access::view(arg), out);
    };
    return std::ranges::any_of(args, is_in_the_way) ? call.stand_in(out) : out;
  }

  void apply(std::span<const Arg> args, FormCall& call) override {
    const Binding& binding = bind(args, call);
    std::vector<BroadcastLoops::Operand> operands;
    operands.reserve(args.size() + 1);
    const View& out = operands.emplace_back(output_for(binding, args, call)).view;
    std::string sources;
    for (std::size_t k = 0; k < args.size(); ++k) {
      const View& view = Access::view(args[k]);
      sources += binding[k].kind == Kind::value ? scalar
                 : is_same_array(view, out)     ? output
                                                : array;
      if (sources.back() == array) operands.push_back({view});
    }
    const BroadcastLoops loops(out.shape(), operands);

    std::vector<Arg> passed;
    passed.reserve(args.size() + 1);
    std::size_t operand = 0;
    for (std::size_t k = 0; k < args.size(); ++k) {
      if (sources[k] == scalar) passed.push_back(args[k]);
      if (sources[k] == array) passed.emplace_back(loops.compact(++operand));
    }
    const View written = loops.whole(0);
    passed.emplace_back(written);
    const std::string pattern = sources + static_cast<char>(out.dtype()) + loops.pattern();
    Impl& code = wrapper(binding, pattern, [&] { return write_wrapper(binding, sources, loops); });
    call.run(code, passed,
             sources.find(output) == std::string::npos ? std::optional(written) : std::nullopt);
  }

  Wrapper write_wrapper(const Binding& binding, const std::string& sources,
                        const BroadcastLoops& loops) const {
    std::vector<std::string> parameters, arguments, names{output_name};
    const auto element = [&](std::size_t operand) {
      return fmt::format("{}({})", names[operand], join(subscripts(loops, operand)));
    };
    for (std::size_t k = 0; k < sources.size(); ++k) {
      const ParameterInfo& param = binding[k];
      if (sources[k] == scalar) {
        parameters.push_back(param.spelling + " " + param.name);
        arguments.push_back(param.name);
        continue;
      }
      const std::size_t operand = sources[k] == output ? 0 : names.size();
      if (operand != 0) {
        names.push_back(param.name);
        parameters.push_back(array_parameter(
            param.name, element_spelling(loops.whole(operand), param), loops.rank(), true));
      }
      arguments.push_back(cast(param.spelling, element(operand)));
    }
    const std::string type = element_spelling(loops.whole(0), binding.result);
    parameters.push_back(array_parameter(output_name, type, loops.rank(), false));
    return wrapper_function(parameters, fmt::format("{}{} = {};", loop_headers(loops, names),
                                                    element(0), cast(type, call_text(arguments))));
  }
};

}  // namespace
}  // namespace jitrun::forms

std::shared_ptr<jitrun::Access::FunctionImpl> jitrun::make_vectorize_function(
    Registration registration) {
  return std::make_shared<forms::Vectorize>(std::move(registration));
}
