// [[reduce]]: an associative function of two values, applied along an axis or to everything.
//
// A pass combines each run of neighbours along the axis into one value, and passes repeat until one
// is left. <jitrun/reduce.h> has the two kinds of pass: by rows, where the axis is the one along
// which memory runs, and by columns, where another is.
#include <bit>

#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/forms/driver_text.h"
#include "runtime/forms/form_function.h"
#include "runtime/forms/forms.h"
#include "runtime/support/text.h"

namespace jitrun::forms {
namespace {

using Kind = Parameter::Kind;

std::int64_t divide_up(std::int64_t count, std::int64_t by) { return (count + by - 1) / by; }

// How a pass divides its work. This depends on shapes and types alone, and so do the result's bits.
struct Pass {
  bool by_columns;
  std::int64_t span;  // Elements in a run.
  int width;  // By rows, the threads that share a run. By columns, the columns that a thread takes.
};

// On a CPU, a run or a tile stays within the first-level cache.
int elements_in(int bytes, ElementType type) {
  return std::max<int>(bytes / static_cast<int>(type.size), 1);
}
int cpu_row_span(ElementType total) { return std::clamp(elements_in(16 << 10, total), 4, 4096); }

Pass plan_pass(Target target, bool by_columns, const View& x, ElementType total) {
  // Up to 16 batches join a running value one after another. That keeps sums as accurate as
  // NumPy's, whose runs are as long. A GPU takes fewer if it would else have too few threads.
  const bool on_gpu = target == Target::cuda;
  const auto batches = [&](std::int64_t batch) {
    return on_gpu && x.size() < batch << 20 ? 4 : 16;
  };
  if (by_columns) return {true, 1 + (8 * batches(8)), on_gpu ? 1 : elements_in(8 << 10, total)};
  if (!on_gpu) return {false, cpu_row_span(total), 1};
  const int batch = 4 * elements_in(16, x.type());
  const auto team = std::bit_floor(
      static_cast<unsigned>(std::clamp<std::int64_t>(x.shape()[x.rank() - 1] / batch, 1, 32)));
  return {false, std::int64_t{team} * batch * batches(batch), static_cast<int>(team)};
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
    const auto is_scalar = [](const Formal& formal) {
      return formal.kind == Kind::value || formal.kind == Kind::any;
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
    const Formal& element = binding[0];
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
    const View& x = Access::view(args[0]);
    const auto refuse = [&](const std::string& problem) {
      refuse_argument(self.entry.name, binding[0], args[0], problem);
    };
    std::optional<int> axis = self.settings.form.axis;
    if (axis && (*axis >= x.rank() || *axis < -x.rank()))
      refuse(fmt::format("axis={} is not one of its axes.", *axis));
    if (axis && *axis < 0) *axis += x.rank();
    const bool is_empty = (axis ? x.shape()[*axis] : x.size()) == 0;
    const bool has_identity = !self.settings.form.identity.empty();
    if (is_empty && !has_identity && !call.is_rehearsal()) {
      refuse("reducing no elements needs an identity. Give the identity option.");
    }

    View out =
        call.sole_output(element_of(binding.result), axis ? without(x.shape(), *axis) : Dims());
    if (overlaps(x, out)) out = call.stand_in(out);
    if (is_empty && has_identity && !call.is_rehearsal()) {
      fill_with_identity(binding, out, call);
    } else if (axis) {
      reduce_last_axis(binding, with_axis_last(x, *axis), out, call);
    } else {
      reduce_all(binding, x, out, call);
    }
  }

  void reduce_all(const Binding& binding, const View& given, const View& out, FormCall& call) {
    const Lockstep::Operand operand{given};
    const View x = Lockstep(given.shape(), {&operand, 1}, Lockstep::Order::c).whole(0);
    if (x.rank() == 1) return reduce_last_axis(binding, x, out, call);

    // No one stride leads through it all. Reduce each row first or, if that would leave nearly as
    // much as there was, each of a few slabs.
    constexpr std::int64_t shrinkage = 32;
    const Dims rows = without(x.shape(), x.rank() - 1);
    const bool by_rows = x.shape()[x.rank() - 1] >= shrinkage || x.size() < 1 << 14;
    const std::int64_t thickness = divide_up(x.shape()[0], shrinkage);
    const Array parts =
        call.temporary(out.type(), by_rows ? rows : Dims(divide_up(x.shape()[0], thickness)));
    if (by_rows) reduce_last_axis(binding, x, parts, call);
    for (std::int64_t k = 0; !by_rows && k < parts.size(); ++k) {
      Dims slab = x.shape();
      slab[0] = std::min(thickness, slab[0] - (k * thickness));
      reduce_all(binding, rearranged(x, slab, x.strides(), k * thickness * x.strides()[0]),
                 rearranged(parts, {}, {}, k * out.type().size), call);
    }
    reduce_all(binding, parts, out, call);
  }

  void reduce_last_axis(const Binding& binding, const View& x, const View& out, FormCall& call) {
    const Lockstep::Operand operands[] = {{x, 1}, {out}};
    const Lockstep kept(out.shape(), operands);
    const int last = kept.rank() - 1;
    View from = kept.whole(0);
    constexpr std::int64_t shortest_row = 17;
    const bool by_columns = from.shape()[last] > 1 &&
                            (from.shape()[last + 1] < shortest_row ||
                             std::abs(from.strides()[last]) < std::abs(from.strides()[last + 1]));
    if (by_columns) from = with_axis_last(from, last);
    const int axis = by_columns ? last : last + 1;

    Array source;  // Keeps a pass's input alive.
    for (bool is_final = false; !is_final;) {
      const Pass pass = plan_pass(self.settings.target, by_columns, from, out.type());
      Dims shape = from.shape();
      shape[axis] = divide_up(shape[axis], pass.span);
      is_final = shape[axis] <= 1;
      Array partial = is_final ? Array() : call.temporary(out.type(), shape);
      const View to = is_final ? with_unit_axis(kept.whole(1), axis) : partial.view();
      const char pattern[] = {by_columns ? 'c' : 'r', static_cast<char>(from.rank()),
                              from.type() == to.type() ? '=' : '<', '\0'};
      Impl& code = driver(binding, pattern, [&] { return write_pass(binding, from, pass); });
      const Arg passed[] = {from, to, pass.span, pass.width};
      call.run(code, passed, to);
      from = to;
      source = std::move(partial);
    }
  }

  std::string write_pass(const Binding& binding, const View& x, const Pass& pass) const {
    const std::string& total = binding.result.spelling;
    const std::string element = x.type() == binding.result.element ? total : binding[0].spelling;
    const std::string loops =
        pass.by_columns
            ? fmt::format(
                  "const long jitrun_columns = "
                  "jitrun_out.shape({});\n{}{}::jitrun::detail::reduce_columns<{}>(jitrun_combine()"
                  ", {}, jitrun_out, jitrun_span, jitrun_i0, jitrun_i1);",
                  x.rank() - 1, loop_header(0, "jitrun_out.size() / jitrun_columns"),
                  loop_header(1, "(jitrun_columns + jitrun_width - 1) / jitrun_width"), pass.width,
                  binding[0].name)
            : fmt::format(
                  "{}::jitrun::detail::reduce_row<{}>(jitrun_combine(), {}, jitrun_out, "
                  "jitrun_span, jitrun_width, jitrun_i0);",
                  loop_header(0, "jitrun_out.size() * jitrun_width"),
                  cpu_row_span(element_of(binding.result)), binding[0].name);
    return fmt::format(
        "struct jitrun_combine {{ {0} operator()({0} jitrun_a, {0} jitrun_b) const {{ return {1}; "
        "}} }};\n{2}",
        total, cast(total, call_text({"jitrun_a", "jitrun_b"})),
        driver_function({array_parameter(binding[0].name, element, x.rank(), true),
                         array_parameter(output_name, total, x.rank(), false), "long jitrun_span",
                         "int jitrun_width"},
                        loops));
  }

  void fill_with_identity(const Binding& binding, const View& out, FormCall& call) {
    const Lockstep::Operand operand{out};
    const Lockstep loops(out.shape(), {&operand, 1});
    Impl& code = driver(binding, loops.pattern(), [&] {
      return driver_function(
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
