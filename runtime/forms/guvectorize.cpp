// [[guvectorize]]: a function of small arrays, applied across its arguments' outer dimensions.
//
//   void jitrun_wrapper(ndarray<const float, 3> a, ndarray<const float, 2> x, ndarray<float, 2> y)
//   {
//     for (auto i0 : prange(y.shape(0))) matvec(a[i0], x[0], y[i0]);
//   }
#include <numeric>

#include "runtime/arrays/layout.h"
#include "runtime/arrays/types.h"
#include "runtime/dispatch/binding.h"
#include "runtime/forms/form_function.h"
#include "runtime/forms/forms.h"
#include "runtime/forms/wrapper_text.h"
#include "runtime/options/core_layout.h"
#include "runtime/support/text.h"

namespace jitrun::forms {
namespace {

using Kind = Parameter::Kind;
using ArgKind = Access::ArgKind;

// The value of each named size, and the argument that first gave it.
class CoreSizes {
 public:
  CoreSizes(const CoreLayout& layout, const EntryPoint& entry, std::span<const Arg> args)
      : layout_(layout), entry_(entry), args_(args) {
    for (std::size_t k = 0; k < args.size(); ++k) {
      if (Access::kind(args[k]) == ArgKind::array) read(k);
    }
  }

  /// The shape of output `k`, which was not given. A size that is not `needed` may be 0.
  Dims shape_of(std::size_t k, Dims outer, bool needed) const {
    for (const CoreLayout::Size& size : layout_.operands[k]) {
      const auto known = known_.find(size.text);
      if (!size.fixed && known == known_.end() && needed) {
        raise<ArgumentError>(
            "{}: no input fixes the size {} in the layout {}, so output '{}' must be given.",
            entry_.name, size.text, layout_.text(), entry_.signature[k].name);
      }
      outer.push_back(size.fixed.value_or(known != known_.end() ? known->second.value : 0));
    }
    return outer;
  }

 private:
  struct Known {
    std::int64_t value;
    std::size_t argument;
  };

  void read(std::size_t k) {
    const CoreLayout::Core& core = layout_.operands[k];
    const View& view = Access::view(args_[k]);
    const auto refuse = [&](const std::string& problem) {
      refuse_argument(entry_.name, entry_.signature[k], args_[k],
                      fmt::format("the layout {} makes it end in {}, {}.", layout_.text(),
                                  CoreLayout::spell(core), problem));
    };
    int axis = view.rank() - static_cast<int>(core.size());
    if (axis < 0)
      refuse(fmt::format("which takes {} dimension{} or more", core.size(),
                         core.size() == 1 ? "" : "s"));
    for (const CoreLayout::Size& size : core) {
      const std::int64_t extent = view.shape()[axis++];
      if (size.fixed && extent != size.fixed)
        refuse(fmt::format("and {} is not {}", extent, size.text));
      const Known& first = known_.try_emplace(size.text, Known{extent, k}).first->second;
      if (first.value == extent) continue;
      refuse(fmt::format("and argument '{}' is {}, which makes {} {}",
                         entry_.signature[first.argument].name, describe(args_[first.argument]),
                         size.text, first.value));
    }
  }

  const CoreLayout& layout_;
  const EntryPoint& entry_;
  std::span<const Arg> args_;
  std::map<std::string_view, Known> known_;
};

// Many calls on small cores earn a wrapper that is compiled for their sizes: its loops unroll, and
// a GPU reads 16 bytes at a time.
struct Packing {
  std::string extents;  // Empty if the core is left as it is.
  bool in_packets = false;

  std::string applied_to(const std::string& core) const {
    if (extents.empty()) return core;
    return fmt::format("::jitrun::detail::Arrays::as_packed<{}, {}>({})", in_packets ? 16 : 1,
                       extents, core);
  }
};

Packing packing_of(const View& view, int outer_rank, double calls, Target target) {
  constexpr std::int64_t fewest_calls = 1 << 16, largest_extent = 16;
  // On its way to the GPU, a host array may change its strides and its alignment.
  if (calls < fewest_calls || (traits(target).is_device && !view.on_device())) return {};
  const Dims core(std::span(view.shape().begin() + outer_rank, view.shape().end()));
  const Dims strides(std::span(view.strides().begin() + outer_rank, view.strides().end()));
  const auto [least, most] = std::ranges::minmax(core);
  if (least == 0 || most > largest_extent || !is_contiguous(rearranged(view, core, strides)))
    return {};
  auto offsets = reinterpret_cast<std::uintptr_t>(view.data());
  for (int axis = 0; axis < outer_rank; ++axis) offsets |= view.strides()[axis];
  return {fmt::format("{}", join(core)), traits(target).has_warps && offsets % 16 == 0};
}

class Guvectorize final : public FormFunction {
 public:
  explicit Guvectorize(Registration registration)
      : FormFunction(std::move(registration), Casting::none), layout_(self.settings.form.layout) {
    for (const CoreLayout::Core& core : layout_.operands)
      core_ranks_.push_back(static_cast<int>(core.size()));
  }

 private:
  bool is_output(std::size_t k) const { return k >= layout_.inputs; }

  // Whether the function takes an operand with no core as a number, and not as an array of one.
  bool is_element(const ParameterInfo& written, std::size_t k) const {
    return core_ranks_[k] == 0 && (written.kind == Kind::value || written.rank == 0 ||
                                   (written.kind == Kind::any && !is_output(k)));
  }

  Signature as_called(Signature written) const override {
    const std::size_t count = layout_.operands.size();
    const auto refuse = [&](const std::string& problem) {
      raise<OptionError>("The layout {} does not suit {}: {}.", layout_.text(), self.entry.name,
                         problem);
    };
    if (written.size() < count || (written.size() > count && !written[count].has_default)) {
      refuse(
          fmt::format("it has {} operands, outputs included, and the function has {} parameter{}",
                      count, written.size(), written.size() == 1 ? "" : "s"));
    }
    written.resize(count);
    for (std::size_t k = 0; k < count; ++k) {
      ParameterInfo& param = written[k];
      const int rank = core_ranks_[k];
      const bool suits = param.kind == Kind::any ||
                         (param.kind == Kind::value && rank == 0 && !is_output(k)) ||
                         (param.kind == Kind::array &&
                          (param.rank.value_or(rank) == rank || (rank == 0 && param.rank == 1)));
      if (!suits || (is_output(k) && param.read_only)) {
        refuse(fmt::format(
            "'{}' is {}, but {} {} needs {}ndarray of {} dimension{}{}", param.name, param.type,
            is_output(k) ? "the output" : "the input", CoreLayout::spell(layout_.operands[k]),
            is_output(k) ? "a writable " : "an ", std::max(rank, 1), rank > 1 ? "s" : "",
            rank > 0       ? ""
            : is_output(k) ? ", or a reference"
                           : ", or a scalar"));
      }
      param.read_only |= !is_output(k) && param.kind != Kind::array;
      param.kind = rank == 0 && !is_output(k) ? Kind::any : Kind::array;
      param.rank.reset();
      param.has_default = is_output(k);
    }
    return written;
  }

  void complete(Binding& binding, std::span<const Arg>) const override {
    if (layout_.operands.size() == layout_.inputs + 1) binding.result = binding[layout_.inputs];
  }

  // An argument for each operand. Outputs that were not given are null.
  std::vector<Arg> with_outputs(std::span<const Arg> args, const FormCall& call) const {
    const std::size_t count = layout_.operands.size();
    std::vector<Arg> all;
    all.reserve(count);
    all.assign(args.begin(), args.end());
    if (all.size() < layout_.inputs || all.size() > count) return all;  // bind() refuses these.
    all.resize(count, nullptr);
    const std::optional<Arg>& out = call.out();
    if (!out) return all;
    if (count != layout_.inputs + 1) {
      call.refuse_output("out", *out,
                         fmt::format("the layout {} has {} outputs. Pass outputs after the inputs.",
                                     layout_.text(), count - layout_.inputs));
    }
    if (Access::kind(all.back()) != ArgKind::null)
      call.refuse_output("out", *out, "the output is among the arguments too.");
    all.back() = *out;
    return all;
  }

  // What the wrapper writes for an output that was given.
  View checked_output(const Binding& binding, std::span<const Arg> args, std::size_t k,
                      const Dims& outer, FormCall& call) const {
    const View& view = Access::view(args[k]);
    if (Dims(std::span(view.shape().begin(), view.rank() - core_ranks_[k])) != outer) {
      call.refuse_output(binding[k].name, view,
                         fmt::format("the outer dimensions broadcast to [{}].", join(outer)));
    }
    call.given_output(binding[k].name, args[k]);
    bool meets_input = false;
    for (std::size_t j = 0; j < k; ++j) {
      if (Access::kind(args[j]) != ArgKind::array || !overlaps(Access::view(args[j]), view))
        continue;
      if (is_output(j))
        call.refuse_output(binding[k].name, view,
                           fmt::format("it overlaps output '{}'.", binding[j].name));
      meets_input = true;
    }
    // The function may read an output, or leave some of it as it was.
    return meets_input ? call.stand_in(view, true) : view;
  }

  // If placeholders are all the arrays there are, each becomes the least that suits the layout.
  void shape_placeholders(std::vector<Arg>& args, const FormCall& call) const {
    const auto is_array = [](const Arg& arg) { return Access::kind(arg) == ArgKind::array; };
    const auto is_real = [&](const Arg& arg) {
      return is_array(arg) && !call.is_placeholder(Access::view(arg));
    };
    if (args.size() != layout_.operands.size() || std::ranges::any_of(args, is_real)) return;
    for (std::size_t k = 0; k < args.size(); ++k) {
      if (!is_array(args[k])) continue;
      Dims shape(0);
      for (const CoreLayout::Size& size : layout_.operands[k])
        shape.push_back(size.fixed.value_or(0));
      args[k] = View(Access::view(args[k]).data(), Access::view(args[k]).type(), shape);
    }
  }

  void apply(std::span<const Arg> given, FormCall& call) override {
    std::vector<Arg> args = with_outputs(given, call);
    shape_placeholders(args, call);
    const Binding& binding = bind(args, call);
    const CoreSizes sizes(layout_, binding.entry, args);
    const Dims outer = broadcast_shape(binding.entry, args, core_ranks_);

    // The operands go in reverse, so that an output leads the loops.
    std::vector<BroadcastLoops::Operand> operands;
    std::vector<std::size_t> positions;
    std::vector<Array> boxes;
    std::optional<std::size_t> fresh;
    for (std::size_t k = 0; k < args.size(); ++k) {
      View view = Access::view(args[k]);
      if (Access::kind(args[k]) == ArgKind::null) {
        view = call.new_output(binding[k].name, element_of(binding[k]),
                               sizes.shape_of(k, outer, !call.has_samples()));
        fresh = k;
      } else if (is_output(k)) {
        view = checked_output(binding, args, k, outer, call);
      } else if (binding[k].kind == Kind::value) {
        if (binding.written[k].kind != Kind::array) continue;
        view = boxes.emplace_back(Array::empty(element_of(binding[k]), {})).view();
        convert(Access::value(args[k]), Access::type(args[k]), view.data(), view.type());
      }
      // With no core, the last axis would be an outer one, whose stride would slow every access.
      operands.insert(operands.begin(),
                      {core_ranks_[k] == 0 ? with_unit_axis(view, view.rank()) : view,
                       std::max(core_ranks_[k], 1)});
      positions.insert(positions.begin(), k);
    }
    if (operands.empty())
      raise<ArgumentError>("{}: there is no array among the arguments, and no output.",
                           self.entry.name);
    const BroadcastLoops loops(outer, operands);
    const double calls = std::accumulate(outer.begin(), outer.end(), 1.0, std::multiplies());
    std::string pattern = loops.pattern();
    std::vector<Packing> packings(operands.size());
    for (std::size_t operand = 0; operand < operands.size(); ++operand) {
      const std::size_t k = positions[operand];
      args[k] = loops.compact(operand);
      if (core_ranks_[k] > 0) {
        packings[operand] =
            packing_of(Access::view(args[k]), loops.rank(), calls, self.settings.target);
      }
      pattern += packings[operand].extents + (packings[operand].in_packets ? '!' : ';');
    }
    Impl& code = wrapper(binding, pattern,
                         [&] { return write_wrapper(binding, positions, packings, loops); });
    call.run(code, args, fresh ? std::optional(Access::view(args[*fresh])) : std::nullopt);
  }

  Wrapper write_wrapper(const Binding& binding, const std::vector<std::size_t>& positions,
                        const std::vector<Packing>& packings, const BroadcastLoops& loops) const {
    std::vector<std::string> parameters, arguments, names;
    for (const ParameterInfo& param : binding.entry.signature) {
      parameters.push_back(param.spelling + " " + param.name);
      arguments.push_back(param.name);
    }
    std::string facts;
    for (std::size_t operand = 0; operand < positions.size(); ++operand) {
      const std::size_t k = positions[operand];
      const ParameterInfo& param = binding[k];
      names.push_back(param.name);
      parameters[k] = array_parameter(param.name, param.spelling,
                                      loops.rank() + std::max(core_ranks_[k], 1), param.read_only);
      arguments[k] += fmt::format("[{}]{}", join(subscripts(loops, operand), "]["),
                                  is_element(binding.written[k], k) ? "[0]" : "");
      arguments[k] = packings[operand].applied_to(arguments[k]);
      // Knowing a fixed size, the optimiser unrolls the function's loops over it.
      for (int axis = loops.rank(); const CoreLayout::Size& size : layout_.operands[k]) {
        if (size.fixed)
          facts += fmt::format("if ({}.shape({}) != {}) __builtin_unreachable(); ", param.name,
                               axis, *size.fixed);
        ++axis;
      }
    }
    Wrapper code = wrapper_function(
        parameters,
        fmt::format("{}{{ {}{}; }}", loop_headers(loops, names), facts, call_text(arguments)));
    // Unless a thread asks for all of a cache line's packets at once, the line is gone by the next.
    code.wants_registers = std::ranges::any_of(packings, &Packing::in_packets);
    return code;
  }

  const CoreLayout layout_;
  std::vector<int> core_ranks_;
};

}  // namespace
}  // namespace jitrun::forms

std::shared_ptr<jitrun::Access::FunctionImpl> jitrun::make_guvectorize_function(
    Registration registration) {
  return std::make_shared<forms::Guvectorize>(std::move(registration));
}
