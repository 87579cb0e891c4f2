#include "frontend/loops/schedule/traffic.h"

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr std::int64_t longest_near_step = 4;  // In elements.
constexpr std::int64_t longest_short_loop = 31;
constexpr std::string_view trips_if_unknown = "16.0";

bool is_far(const Polynomial& subscript, const std::string& index) {
  const auto step = subscript.coefficient(index).constant();
  return !step || std::abs(*step) > longest_near_step;
}

}  // namespace

Stride stride_along(const MemoryAccess& access, const std::string& index) {
  // Constants at the end name a member, or an element of a short row.
  ArrayRef<Polynomial> subscripts = access.place.subscripts;
  while (!subscripts.empty() && subscripts.back().constant()) subscripts = subscripts.drop_back();
  if (access.place.kind != AccessPath::Kind::memory || subscripts.empty()) return Stride::none;

  const auto moves = [&](const Polynomial& subscript) { return subscript.mentions(index); };
  const Polynomial& last = subscripts.back();
  if (llvm::any_of(subscripts.drop_back(), moves) || (moves(last) && is_far(last, index)))
    return Stride::far;
  // A loop within that of `index` may start somewhere else each time, as a sparse row's does.
  for (const IndexRange& inner : llvm::reverse(access.inner_loops)) {
    if (inner.symbol == index) break;
    if (last.mentions(inner.symbol) && is_far(inner.lowest, index)) return Stride::far;
  }
  return moves(last) ? Stride::near : Stride::none;
}

bool is_within(const MemoryAccess& access, const IndexRange& loop) {
  return llvm::any_of(access.inner_loops, [&](auto& range) { return range.symbol == loop.symbol; });
}

bool is_short(const IndexRange& loop) {
  const auto span = (loop.highest - loop.lowest).constant();
  return span &&
         *span / std::max<std::int64_t>(loop.stride.constant().value_or(1), 1) < longest_short_loop;
}

Traffic::Traffic(const ParallelNest& nest, LoopFacts& facts)
    : nest_(nest), effects_(facts.effects(nest.loops[0])) {}

const IndexRange& Traffic::range_of(const CountedLoop& loop) const {
  return loop.loop == nest_.loops[0].loop ? effects_.range : effects_.range_of(loop);
}

int Traffic::scattered(const IndexRange& loop, const IndexRange& axis) const {
  return static_cast<int>(llvm::count_if(effects_.accesses, [&](const MemoryAccess& access) {
    return is_within(access, loop) && stride_along(access, axis.symbol) == Stride::far;
  }));
}

// Where the nest starts, its indices have hidden any outer variables with their names.
bool Traffic::is_hidden(std::string_view spelling) const {
  return llvm::any_of(nest_.loops, [&](const CountedLoop& loop) {
    return loop.index->getNameAsString() == spelling.substr(0, spelling.find('.'));
  });
}

std::optional<std::string> Traffic::spell(const Polynomial& value) const {
  if (!value.known()) return std::nullopt;
  std::set<std::string> terms{"0.0"};  // Sorted by their text, so that instantiations agree.
  for (const auto& [monomial, factor] : value.terms()) {
    std::multiset<std::string> factors;
    for (const std::string& symbol : monomial) {
      const auto found = effects_.spellings.find(symbol);
      if (found == effects_.spellings.end() || is_hidden(found->second)) return std::nullopt;
      factors.insert(fmt::format(" * double({})", found->second));
    }
    terms.insert(fmt::format("{}.0{}", factor, join(factors, "")));
  }
  return fmt::format("({})", join(terms, " + "));
}

std::string Traffic::estimate_trips(const TracedLoop& loop) const {
  const IndexRange& own = loop.range();
  Polynomial trips = own.highest - own.lowest + 1;
  std::int64_t divisor = own.stride.constant().value_or(1);
  const auto take_mean_over = [&](const IndexRange& outer) {
    if (!trips.mentions(outer.symbol)) return;
    trips = trips.with(outer.symbol, outer.lowest) + trips.with(outer.symbol, outer.highest);
    divisor *= 2;
  };
  llvm::for_each(llvm::reverse(loop.ranges), take_mean_over);
  take_mean_over(effects_.range);
  if (const auto text = spell(trips)) return fmt::format("{} / {}", *text, divisor);

  // Bounds that come from data usually divide some array among the iterations.
  const auto iterations = spell(effects_.range.highest - effects_.range.lowest + 1);
  for (const MemoryAccess& access : effects_.accesses) {
    const AccessPath& place = access.place;
    if (iterations && !own.lowest.known() && place.kind == AccessPath::Kind::memory &&
        place.is_nameable() && !is_pack(place.root.variable) && !is_hidden(place.root.spelling()) &&
        place.subscripts == std::vector{Polynomial::of(own.symbol)}) {
      return fmt::format("jitrun::detail::elements_in({}) / {}", place.root.spelling(),
                         *iterations);
    }
  }
  return std::string(trips_if_unknown);
}

std::string Traffic::estimate_work(const TracedLoop& loop) const {
  std::vector<std::string> factors;
  for (const TracedLoop& around : inner_loops()) {
    if (llvm::is_contained(loop.ranges, around.range()))
      factors.push_back(fmt::format("({})", estimate_trips(around)));
  }
  return join(factors, " * ");
}

std::set<std::string> find_reread_rows(const ParallelNest& nest, const Traffic& traffic) {
  if (nest.loops.size() != 1 || nest.loops[0].constant_step != 1) return {};
  const auto& accesses = traffic.effects().accesses;
  std::set<std::string> arrays;
  for (const ValueDecl* array : nest.verdict.by_row) {
    const QualType type = array->getType().getNonReferenceType();
    if (!is_our_class(type, "ndarray") || rank_of(type) != 2 ||
        !is_machine_number(element_of(type)) || element_of(type)->isBooleanType()) {
      continue;
    }
    const auto its_own = llvm::make_filter_range(
        accesses, [&](const MemoryAccess& access) { return access.place.root == Root{array}; });
    const auto is_repeated = [](const MemoryAccess& access) {
      const auto moves = [&](const IndexRange& loop) {
        return stride_along(access, loop.symbol) != Stride::none;
      };
      const auto& loops = access.inner_loops;
      return std::any_of(std::ranges::find_if(loops, [&](auto& loop) { return !moves(loop); }),
                         loops.end(), moves);
    };
    // Beside a row that is read only once, a team does better, or else the cache that staging
    // takes.
    const auto is_staged_well = [&](const MemoryAccess& access) {
      return is_repeated(access) && llvm::none_of(accesses, [&](const MemoryAccess& other) {
               return other.inner_loops == access.inner_loops && !is_repeated(other) &&
                      stride_along(other, traffic.neighbours().symbol) == Stride::far;
             });
    };
    if (llvm::any_of(its_own, is_staged_well) &&
        llvm::none_of(its_own, std::mem_fn(&MemoryAccess::writes)))
      arrays.insert(array->getNameAsString());
  }
  return traffic.effects().observes_addresses || traffic.effects().may_fail ? decltype(arrays){}
                                                                            : arrays;
}

int choose_lanes_across(const ParallelNest& nest, const Traffic& traffic) {
  const auto is_long = [](const TracedLoop& loop) { return !is_short(loop.range()); };
  if (nest.loops.size() < 2 || llvm::any_of(traffic.inner_loops(), is_long)) return 0;
  const std::string& along = traffic.neighbours().symbol;
  const std::string& across = traffic.range_of(nest.loops[nest.loops.size() - 2]).symbol;
  bool reads_across = false, writes_across = false, goes_along = false;
  for (const MemoryAccess& access : traffic.effects().accesses) {
    const Stride stride = stride_along(access, along);
    const Stride other = stride_along(access, across);
    if (stride == Stride::far && other == Stride::near)
      (access.writes() ? writes_across : reads_across) = true;
    goes_along |= stride == Stride::near && other == Stride::far;
  }
  // Eight floats fill a sector of a GPU's cache, and a write suffers more from a part of one.
  if (!reads_across && !writes_across) return 0;
  return !goes_along ? 32 : writes_across ? 8 : 4;
}

}  // namespace jitrun::frontend
