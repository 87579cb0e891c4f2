#include "tests/random/indirection.h"

namespace jitrun::test {
namespace {

using Idiom = Indirection::Idiom;

// The first of each list is the direct way.
constexpr Idiom variable_idioms[] = {
    {"#V x#N = #W;", "x#N"},
    {"#V x#N = #W;", "x#N"},
    {"#V x#N[2] = {{}, #W};", "x#N[1]"},
    {"Box<#V> x#N{#W};", "x#N.value"},
    {"Pair<Box<#V>> x#N{{}, {#W}};", "x#N.second.value"},
    {"Derived<#V> x#N{{#W}, 1};", "x#N.value"},
    {"Either<#V> x#N{{#W}};", "x#N.left.value"},
    {"Anonymous<#V> x#N{{#W}};", "x#N.x"},
    {"Private<#V> x#N{#W};", "x#N.get()"},
    {"auto [x#N, y#N] = Pair<#V>{#W, {}};", "x#N"},
    {"static #V x#N;\nx#N = #W;", "x#N"},
    {"thread_local #V x#N;\nx#N = #W;", "x#N"},
    {"x#N = #W;", "x#N", "#V x#N;"},
    {"x#N = #W;", "x#N", "thread_local #V x#N;"},
    {"Static#N::x = #W;", "Static#N::x", "struct Static#N { static inline #V x; };"},
    {"x#N() = #W;", "x#N()", "#V& x#N() { static #V x; return x; }"},
};

constexpr Idiom alias_idioms[] = {
    {"#V& r#N = #L;", "r#N"},
    {"auto&& r#N = #L;", "r#N"},
    {"#V* r#N = &#L;", "(*r#N)"},
    {"#V* r#N[] = {nullptr, &#L};", "r#N[1][0]"},
    {"void* r#N = &#L;", "(*static_cast<#V*>(r#N))"},
    {"uintptr_t r#N = uintptr_t(&#L);", "(*reinterpret_cast<#V*>(r#N))"},
    {"Ref<#V> r#N{#L};", "r#N.target"},
    {"Handle<#V> r#N{&#L};", "(*r#N)"},
    {"Either<#V*> r#N{{&#L}};", "(*r#N.right.value)"},  // Through the common initial sequence.
    {"auto [r#N] = Ref<#V>{#L};", "r#N"},
    {"auto r#N = [&]() -> #V& { return #L; };", "r#N()"},
    {"auto r#N = [at = &#L]() -> #V& { return *at; };", "r#N()"},
    {"auto r#N = getter(#L);", "r#N()"},
    {"auto r#N = getter(#L);", "r#N()"},
    {"auto r#N = &same<#V>;", "r#N(#L)"},
    {"", "same(#L)"},
};

constexpr Idiom assignment_idioms[] = {
    {"#L = #W;"},
    {"if ($b) #L = #W;"},
    {"assign<#V>(#L, #W);"},
    {"store<#V>(&#L, #W);"},
    {"[&] { #L = #W; }();"},
    {"[](auto& to, #V value) { to = value; }(#L, #W);"},
    {"auto call#N = &assign<#V>;\ncall#N(#L, #W);"},
    {"void (*call#N)(#V*, #V) = [](#V* to, #V value) { *to = value; };\ncall#N(&#L, #W);"},
    {"Putter<#V> putter#N;\nconst Ignorer<#V>& base#N = putter#N;\nbase#N.put(#L, #W);"},
    {"Putter<#V> putter#N;\nauto member#N = &Putter<#V>::put;\n(putter#N.*member#N)(#L, #W);"},
    {"OnEntry<#V> guard#N{#L, #W};"},
    {"OnExit<#V> guard#N{#L, #W};"},
    {"OnExit<#V>{#L, #W};"},
    {"Proxy<#V>{#L} = #W;"},
    {"new (&#L) #V{#W};"},
    {"#V w#N = #W;\nstd::swap(#L, w#N);"},
    {"#V w#N = #W;\nmemcpy(&#L, &w#N, sizeof w#N);"},
    {"#V w#N = #W;\nuint64_t bits#N = 0;\nmemcpy(&bits#N, &w#N, sizeof w#N);\n"
     "memcpy(&#L, &bits#N, sizeof w#N);"},
    {"__attribute__((cleanup(commit#N))) Pending#N pending#N{&#L, #W};", "",
     "struct Pending#N { #V* to; #V value; };\n"
     "void commit#N(Pending#N* p) { *p->to = p->value; }"},
};

constexpr Idiom reading_idioms[] = {
    {"", "#L"},
    {"auto copy#N = #L;", "copy#N"},
    {"const auto& view#N = #L;", "view#N"},
    {"auto read#N = [value = #L] { return value; };", "read#N()"},
    {"auto read#N = constant(#L);", "read#N()"},
    {"uint64_t bits#N = uint64_t(#L);", "((#V)bits#N)"},
};

bool mentions(const Idiom& idiom, std::string_view word) {
  return (std::string(idiom.statement) + idiom.global).find(word) != std::string::npos;
}

}  // namespace

Indirection::Indirection(Outline& outline)
    : outline_(outline),
      alias_percent_(outline.dice.pick({0, 50, 100})),
      variables_(choose_some(variable_idioms, 50)),
      aliases_(choose_some(alias_idioms, 10)),
      assignments_(choose_some(assignment_idioms, 10)),
      readings_(choose_some(reading_idioms, 65)) {}

std::vector<Idiom> Indirection::choose_some(std::span<const Idiom> idioms, int direct_percent) {
  if (outline_.dice.percent(direct_percent)) return {idioms.front()};
  std::vector<Idiom> chosen;
  for (const std::size_t count = outline_.dice.between(1, 2); chosen.size() < count;) {
    const Idiom idiom = outline_.dice.pick(idioms);
    // Each thread of a prange would have a variable of its own.
    if (outline_.is_prange && mentions(idiom, "thread_local")) continue;
    chosen.push_back(idiom);
  }
  return chosen;
}

Indirection::Instance Indirection::instantiate(const Idiom& idiom, const std::string& type,
                                               const std::string& place, const std::string& value) {
  const std::string number = outline_.writer.fresh_name("");
  const auto fill = [&](const char* pattern) {
    return substitute(pattern, {{'V', type}, {'L', place}, {'W', value}, {'N', number}});
  };
  if (*idiom.global != '\0') outline_.define(fill(idiom.global));
  return {fill(idiom.statement), fill(idiom.result)};
}

std::string Indirection::declare(const Instance& instance) {
  if (!instance.statement.empty()) outline_.prepare(instance.statement);
  return instance.result;
}

std::string Indirection::variable(const std::string& type, const std::string& initial) {
  const Instance instance = instantiate(outline_.dice.pick(variables_), type, "", initial);
  // Without its first assignment, a global would be a null pointer or a step of 0.
  outline_.before.push_back(outline_.writer.fixed({instance.statement}, outline_.outer));
  return instance.result;
}

std::string Indirection::alias(const std::string& type, const std::string& place) {
  const std::string other = declare(instantiate(outline_.dice.pick(aliases_), type, place, ""));
  return outline_.dice.percent(15) ? alias(type, other) : other;
}

std::string Indirection::assignment(const std::string& type, const std::string& place,
                                    const std::string& value) {
  Dice& dice = outline_.dice;
  const Instance way = dice.percent(alias_percent_ / 3)
                           ? instantiate(dice.pick(aliases_), type, place, "")
                           : Instance{"", place};
  const Instance write = instantiate(dice.pick(assignments_), type, way.result, value);
  return "{\n" + way.statement + '\n' + write.statement + "\n}";
}

std::string Indirection::conceal(const std::string& type, const std::string& decoy,
                                 const std::string& value) {
  Dice& dice = outline_.dice;
  const bool is_reassigned = dice.percent(alias_percent_ == 0 ? 90 : 40);
  const std::string home = variable(type, is_reassigned ? decoy : value);
  const std::string seen = dice.percent(alias_percent_) ? alias(type, home) : home;
  if (is_reassigned) outline_.prepare(assignment(type, dice.percent(70) ? home : seen, value));
  return declare(instantiate(dice.pick(readings_), type, seen, ""));
}

}  // namespace jitrun::test
