// The tracer's reading of ndarrays: their elements, the views that are taken of them, and the
// library's algorithms on them.
#include "frontend/loops/tracer.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Kind = AccessPath::Kind;

Polynomial extent_of(const AccessPath& array, std::size_t axis) {
  return Polynomial::extent(fmt::format("{}/{}", array.root.label(), axis));
}

// Describes a whole array, or a row of one, as the view that it is.
void open_up(AccessPath& place, int rank) {
  if (std::exchange(place.is_view, true) || place.irregular) return;
  for (int k = 0; k < rank; ++k) {
    place.open_axes.push_back({place.subscripts.size(), extent_of(place, place.subscripts.size())});
    place.subscripts.emplace_back(0);
  }
}

// The result is somewhere in the view, whatever is done to it next.
void blur(AccessPath& view) {
  for (const AccessPath::OpenAxis& axis : std::exchange(view.open_axes, {}))
    view.subscripts[axis.subscript] = {};
}

// Of a slice that has no step, if it is a constant that does not count from the end.
Polynomial start_of_slice(const Expr& index, const ASTContext& context) {
  const Expr* written = bare(&index);
  if (const auto* cast = dyn_cast<CXXFunctionalCastExpr>(written))
    written = bare(cast->getSubExpr());
  const auto* made = dyn_cast<CXXConstructExpr>(written);
  if (made == nullptr || made->getNumArgs() > 2) return {};
  if (made->getNumArgs() == 1) return 0;
  const auto* bound = dyn_cast<CXXConstructExpr>(bare(made->getArg(0)));
  if (bound == nullptr) return {};
  const Expr& start = *bound->getArg(0);
  if (is_our_class(start.getType(), "None")) return 0;
  const auto constant = start.getIntegerConstantExpr(context);
  return constant && constant->isIntN(31) ? Polynomial(constant->getExtValue()) : Polynomial();
}

void apply_indices(AccessPath& view, const Call& call, ArrayRef<Polynomial> numbers) {
  std::vector<AccessPath::OpenAxis> left;
  for (const auto& [k, axis] : llvm::enumerate(view.open_axes)) {
    Polynomial& subscript = view.subscripts[axis.subscript];
    if (k >= numbers.size() || is_our_class(call.arguments[k]->getType(), "All")) {
      left.push_back(axis);
    } else if (is_our_class(call.arguments[k]->getType(), "slice")) {
      subscript = subscript + start_of_slice(*call.arguments[k], call.callee->getASTContext());
      left.push_back({axis.subscript, {}});
    } else {
      subscript = subscript + numbers[k];
    }
  }
  view.open_axes = std::move(left);
}

}  // namespace

Value Tracer::index_ndarray(const Call& call, const CallExpr& expression) {
  Value view = read(*call.object);
  AccessPath& place = view.place;
  SmallVector<Polynomial> numbers;
  for (const Expr* argument : call.arguments) numbers.push_back(evaluate(argument).number);
  effects_.may_fail |= is_our_function(call.callee, "reshaped");
  const int rank = rank_of(call.object->getType());
  if (is_our_function(call.callee, "begin end")) return {};
  if (is_our_function(call.callee, "shape size"))
    return {.number = place.kind == Kind::memory ? measure(place, rank, numbers) : Polynomial()};
  if (place.kind == Kind::own) return somewhere_near(view);
  if (place.kind != Kind::memory) return {};

  const auto is_range = [](const Expr* index) {
    return is_our_class(index->getType(), "All slice");
  };
  const bool is_indexing = isa<CXXOperatorCallExpr>(expression);
  if (place.is_view || llvm::any_of(call.arguments, is_range) ||
      is_our_function(call.callee, "transposed reshaped")) {
    open_up(place, rank);
    if (is_indexing) {
      apply_indices(place, call, numbers);
    } else if (is_our_function(call.callee, "transposed")) {
      std::ranges::reverse(place.open_axes);
    } else {
      blur(place);
    }
    place.is_view = is_ndarray(expression.getType());
    place.steppable = false;
    return view;
  }

  const std::size_t fixed = place.subscripts.size();
  place.steppable = fixed + rank == 1 && unit_stride_;
  if (!is_indexing) {  // data()
    place.flat = fixed == 0 && !place.steppable;
    place.steppable |= place.flat;
    numbers.assign(place.flat ? 1 : rank, 0);
  }
  if (place.irregular) std::ranges::fill(numbers, Polynomial());
  llvm::append_range(place.subscripts, numbers);
  return view;
}

// shape(axis) or, with no `axis`, size().
Polynomial Tracer::measure(const AccessPath& view, int rank, ArrayRef<Polynomial> axis) {
  const auto extent = [&](std::int64_t k) {
    if (view.is_view)
      return std::cmp_less(k, view.open_axes.size()) ? view.open_axes[k].extent : Polynomial();
    const std::size_t whole = view.subscripts.size() + k;
    Polynomial symbol = extent_of(view, whole);
    note_spelling(symbol, view, fmt::format(".shape({})", whole));
    return symbol;
  };
  if (!axis.empty()) {
    const auto k = axis[0].constant();
    return k && *k >= -rank ? extent(*k < 0 ? *k + rank : *k) : Polynomial();
  }
  Polynomial size = 1;
  for (int k = 0; k < rank; ++k) size = size * extent(k);
  return size;
}

// `ndarray<T, N>(pointer, extents...)`.
Value Tracer::view_pointer(const CXXConstructExpr& expression) {
  effects_.may_fail = true;
  Value view = somewhere_near(evaluate(expression.getArg(0)));
  for (const Expr* extent : llvm::drop_begin(expression.arguments())) evaluate(extent);
  if (view.place.kind == Kind::own) return view;
  view.place.is_view = true;
  view.place.steppable = false;
  return view.place.kind == Kind::memory ? view : Value{};
}

// Its extents are constants, so the loops over it are short ones, which no schedule takes apart.
Value Tracer::view_packed(const Call& call) {
  Value view = evaluate(call.arguments[0]);
  if (view.place.kind != Kind::memory) return view;
  open_up(view.place, rank_of(call.arguments[0]->getType()));
  const TemplateArgument& extents = call.callee->getTemplateSpecializationArgs()->get(1);
  for (const auto& [axis, extent] : llvm::zip(view.place.open_axes, extents.pack_elements()))
    axis.extent = extent.getAsIntegral().getExtValue();
  return view;
}

// Any of them. Returns the place that stands for all.
Value Tracer::read_elements(const Expr& array, const Expr& site) {
  Value view = array.isGLValue() ? read(array) : evaluate(&array);
  if (view.place.kind == Kind::memory) {
    open_up(view.place, rank_of(array.getType()));
    blur(view.place);
    view.place.is_view = false;
  }
  record(view.place, MemoryAccess::Mode::read, site);
  return view;
}

Value Tracer::call_opaque(const Call& call, const CallExpr& expression) {
  for (const Expr* argument : call.arguments) {
    if (!is_ndarray(argument->getType())) {
      argument->isGLValue() ? read(*argument) : evaluate(argument);
      continue;
    }
    const Value view = read_elements(*argument, expression);
    const auto& parameter =
        *call.callee->getParamDecl(llvm::find(call.arguments, argument) - call.arguments.begin());
    const bool writes = !element_of(parameter.getType()).isConstQualified();
    if (writes)
      record_write({.place = view.place, .depth = view.depth}, MemoryAccess::Mode::write,
                   expression);
  }
  effects_.cost = 0;
  effects_.may_fail = true;
  if (!is_owning_array(expression.getType())) return {};
  effects_.allocation = site_ != nullptr ? site_ : &expression;
  return {.place = {.kind = Kind::own}, .depth = frames_.size(), .may_change = true};
}

}  // namespace jitrun::frontend
