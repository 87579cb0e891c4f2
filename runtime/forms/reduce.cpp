// [[reduce]]: an associative function of two values, applied along an axis or to everything.
//
// A pass combines each run of neighbours along the axis into one value, and passes repeat until one
// is left. <jitrun/reduce.h> has the kinds of pass: by rows, where the axis is the one along which
// memory runs; by columns, where another is; and across short rows that no one stride leads
// through.
#include <bit>

#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/forms/form_function.h"
#include "runtime/forms/forms.h"
#include "runtime/forms/wrapper_text.h"
#include "runtime/support/text.h"

namespace jitrun::forms {
namespace {

using Kind = Parameter::Kind;

std::int64_t divide_up(std::int64_t count, std::int64_t by) { return (count + by - 1) / by; }

enum class Way : char { rows = 'r', columns = 'c', short_rows = 's' };

// How a pass divides its work. This depends on shapes and types alone, and so do the result's bits.
struct Pass {
  Way way;
  std::int64_t span;  // Elements in a run, or short rows.
  int width;  // By rows, the threads that share a run. By columns, the columns that a thread takes.
};

// On a CPU, a run or a tile stays within the first-level cache.
int elements_in(int bytes, ElementType type) {
  return std::max<int>(bytes / static_cast<int>(type.size), 1);
}
int cpu_row_span(ElementType total) { return std::max(elements_in(32 << 10, total), 4); }

Pass plan_pass(Target target, bool by_columns, const View& x, ElementType total) {
  // A few batches join a running value one after another. NumPy's sum does so with 8 to 16, and
  // only at the foot of its tree. Large arrays by columns take 8, which halves what a pass leaves.
  const bool on_gpu = traits(target).has_warps;
  const int batches = by_columns && x.size() >= 1 << 23 ? 8 : 4;
  if (by_columns) return {Way::columns, 8L * batches, on_gpu ? 1 : elements_in(8 << 10, total)};
  if (!on_gpu) return {Way::rows, cpu_row_span(total), 1};
  const int batch = 4 * elements_in(16, x.type());
  const auto team = std::bit_floor(
      static_cast<unsigned>(std::clamp<std::int64_t>(x.shape()[x.rank() - 1] / batch, 1, 32)));
  return {Way::rows, std::int64_t{team} * batch * batches, static_cast<int>(team)};
}

std::string write_loops(const Pass& pass, std::string_view input, const View& to) {
  const auto step = [&](std::string_view function, std::string_view task) {
    return fmt::format("::jitrun::detail::{}(jitrun_combine(), {}, jitrun_out, jitrun_span, {});",
                       function, input, task);
  };
  if (pass.way == Way::short_rows)
    return loop_header(0, "jitrun_out.size()") + step("reduce_rows", "jitrun_i0");
  if (pass.way == Way::rows) {
    return "constexpr bool jitrun_commutes = ::jitrun::detail::commutes(jitrun_combine());\n" +
           loop_header(0, "jitrun_out.size() * jitrun_width") +
           step(fmt::format("reduce_row<{}, jitrun_commutes>", cpu_row_span(to.type())),
                "jitrun_width, jitrun_i0");
  }
  return fmt::format("const long jitrun_columns = jitrun_out.shape({});\n", to.rank() - 1) +
         loop_header(0, "jitrun_out.size() / jitrun_columns") +
         loop_header(1, "(jitrun_columns + jitrun_width - 1) / jitrun_width") +
         step(fmt::format("reduce_columns<{}>", pass.width), "jitrun_i0, jitrun_i1");
}

Dims without(const Dims& values, int axis) {
  Dims rest;
  for (int k = 0; k < values.size(); ++k) {
    if (k != axis) rest.push_back(values[k]);
  }
  return rest;
}

class Reduce final : public FormFunction {
 public:
  explicit Reduce(Registration registration)
      : FormFunction(std::move(registration), Casting::none, "jitrun/reduce.h") {}

 private:
  Signature as_called(Signature written) const override {
    const auto is_scalar = [](const ParameterInfo& param) {
      return param.kind == Kind::value || param.kind == Kind::any;
    };
    if (written.size() < 2 || (written.size() > 2 && !written[2].has_default) ||
        !is_scalar(written[0]) || !is_scalar(written[1]) ||
        written[0].spelling != written[1].spelling) {
      reject("a [[reduce]] function takes two scalars of one type");
    }
    written.resize(1);
    written[0].kind = Kind::array;
    written[0].read_only = true;
    written[0].has_default = false;
    return written;
  }

  // A template may widen, as `a + b` does for int8. Later steps then work in the wider type.
  void complete(Binding& binding, std::span<const Arg>) const override {
    const ParameterInfo& element = binding[0];
    binding.result = result_for({element.spelling, element.spelling});
    const bool may_widen = !binding.written[0].element &&
                           casts_safely(element_of(element), element_of(binding.result));
    if (binding.result.spelling != element.spelling && !may_widen) {
      reject(fmt::format(
          "a [[reduce]] function returns the type that it takes, but for {} this returns {}",
          element.spelling, binding.result.spelling));
    }
    constant("identity", self.settings.form.identity, binding.result);
  }

  void apply(std::span<const Arg> args, FormCall& call) override {
    const Binding& binding = bind(args, call);
    std::optional<int> axis = self.settings.form.axis;
    View x = Access::view(args[0]);
    if (axis && call.is_placeholder(x)) {
      x = View(x.data(), x.type(), std::vector(*axis < 0 ? -*axis : *axis + 1, 0));
    }
    const auto refuse = [&](const std::string& problem) {
      refuse_argument(self.entry.name, binding[0], args[0], problem);
    };
    if (axis && (*axis >= x.rank() || *axis < -x.rank()))
      refuse(fmt::format("axis={} is not one of its axes.", *axis));
    if (axis && *axis < 0) *axis += x.rank();
    const bool is_empty = (axis ? x.shape()[*axis] : x.size()) == 0;
    const bool has_identity = !self.settings.form.identity.empty();
    if (is_empty && !has_identity && !call.has_samples()) {
      refuse("reducing no elements needs an identity. Give the identity option.");
    }

    View out =
        call.sole_output(element_of(binding.result), axis ? without(x.shape(), *axis) : Dims());
    if (overlaps(x, out)) out = call.stand_in(out);
    if (is_empty && has_identity && !call.has_samples()) {
      fill_with_identity(binding, out, call);
    } else if (axis) {
      reduce_last_axis(binding, with_axis_last(x, *axis), out, call);
    } else {
      reduce_all(binding, x, out, call);
    }
  }

  void reduce_all(const Binding& binding, const View& given, const View& out, FormCall& call) {
    const BroadcastLoops::Operand operand{given};
    const View x = BroadcastLoops(given.shape(), {&operand, 1}, BroadcastLoops::Order::c).whole(0);
    if (x.rank() == 1) return reduce_last_axis(binding, x, out, call);

    // No one stride leads through it all. Reduce each row first or, if that would leave nearly as
    // much as there was, several rows at a time.
    constexpr std::int64_t shortest_row = 32, rows_at_a_time = 16;
    const std::int64_t length = x.shape()[x.rank() - 1];
    const Array parts = call.temporary(
        out.type(), length >= shortest_row ? without(x.shape(), x.rank() - 1)
                                           : Dims(divide_up(x.size() / length, rows_at_a_time)));
    if (length >= shortest_row) {
      reduce_last_axis(binding, x, parts, call);
    } else {
      run_pass(binding, {Way::short_rows, rows_at_a_time, 1}, x, parts, call);
    }
    reduce_all(binding, parts, out, call);
  }

  void reduce_last_axis(const Binding& binding, const View& x, const View& out, FormCall& call) {
    const BroadcastLoops::Operand operands[] = {{x, 1}, {out}};
    const BroadcastLoops kept(out.shape(), operands);
    const int last = kept.rank() - 1;
    View from = kept.whole(0);
    constexpr std::int64_t shortest_row = 17;
    const bool by_columns = from.shape()[last] > 1 &&
                            (from.shape()[last + 1] < shortest_row ||
                             std::abs(from.strides()[last]) < std::abs(from.strides()[last + 1]));
    if (by_columns) from = with_axis_last(from, last);
    const int axis = by_columns ? last : last + 1;

    for (bool is_final = false; !is_final;) {
      const Pass pass = plan_pass(self.settings.target, by_columns, from, out.type());
      Dims shape = from.shape();
      shape[axis] = divide_up(shape[axis], pass.span);
      is_final = shape[axis] <= 1;
      const View to =
          is_final ? with_unit_axis(kept.whole(1), axis) : call.temporary(out.type(), shape).view();
      run_pass(binding, pass, from, to, call);
      from = to;
    }
  }

  void run_pass(const Binding& binding, const Pass& pass, const View& from, const View& to,
                FormCall& call) {
    const std::string pattern{static_cast<char>(pass.way), static_cast<char>(from.rank()),
                              from.type() == to.type() ? '=' : '<'};
    Impl& code = wrapper(binding, pattern, [&] { return write_pass(binding, pass, from, to); });
    const Arg passed[] = {from, to, pass.span, pass.width};
    call.run(code, passed, to);
  }

  Wrapper write_pass(const Binding& binding, const Pass& pass, const View& from,
                     const View& to) const {
    const std::string& total = binding.result.spelling;
    const std::string& element = from.type() == to.type() ? total : binding[0].spelling;
    const std::string combine = fmt::format(
        "struct jitrun_combine {{ {0} operator()({0} jitrun_a, {0} jitrun_b) const {{ return {1}; "
        "}} }};\n",
        total, cast(total, call_text({"jitrun_a", "jitrun_b"})));
    Wrapper code = wrapper_function({array_parameter(binding[0].name, element, from.rank(), true),
                                     array_parameter(output_name, total, to.rank(), false),
                                     "long jitrun_span", "int jitrun_width"},
                                    write_loops(pass, binding[0].name, to));
    code.text.insert(0, combine);
    return code;
  }

  void fill_with_identity(const Binding& binding, const View& out, FormCall& call) {
    const BroadcastLoops::Operand operand{out};
    const BroadcastLoops loops(out.shape(), {&operand, 1});
    Impl& code = wrapper(binding, loops.pattern(), [&] {
      return wrapper_function(
          {array_parameter(output_name, binding.result.spelling, loops.rank(), false)},
          fmt::format("{}{}({}) = {};", loop_headers(loops, {output_name}), output_name,
                      join(subscripts(loops, 0)),
                      constant("identity", self.settings.form.identity, binding.result)));
    });
    const Arg passed[] = {loops.whole(0)};
    call.run(code, passed, loops.whole(0));
  }
};

}  // namespace
}  // namespace jitrun::forms

std::shared_ptr<jitrun::Access::FunctionImpl> jitrun::make_reduce_function(
    Registration registration) {
  return std::make_shared<forms::Reduce>(std::move(registration));
}
