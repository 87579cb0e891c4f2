#include "tests/random/captures.h"

#include <fmt/format.h>

namespace jitrun::test {
namespace {

using fmt::format;

struct Observation {
  const char* context;  // Declarations before the loop, or the function's frame.
  const char* value;
};

// #V is an integer type, and #N a number that keeps the names apart.
constexpr Observation object_observations[] = {
    {"Anchor o#N;", "o#N.is_home()"},
    {"Pair<Anchor> o#N;", "(o#N.second.home == &o#N.second)"},
    {"Line o#N{{}, $C};\nconst Facade<Line>& base#N = o#N;", "base#N.at(k)"},
    {"Line o#N{{}, $C};\nFacade<Line>* base#N = &o#N;", "base#N->at(k)"},
    {"Line o#N{{}, $C};", "o#N.at(k)"},
    {"Ramp o#N;\nconst Flat& base#N = o#N;", "base#N.at(k)"},
    {"Derived<#V> o#N{{1}, $C};\nBox<#V>& base#N = o#N;",
     "static_cast<Derived<#V>&>(base#N).extra"},
    {"Pair<#V> o#N{1, $C};\n#V& head#N = o#N.first;", "reinterpret_cast<Pair<#V>&>(head#N).second"},
    {"#V o#N[4] = {1, 2, $C, 4};\n#V& head#N = o#N[0];", "(&head#N)[k & 3]"},
    {"#V o#N[4] = {};\n#V* within#N = o#N + ($i & 3);", "(within#N - o#N)"},
    {"#V o#N[3] = {1, $C};", "(sizeof o#N + o#N[k % 3])"},
    {"Counted o#N;", "o#N.copies"},
    {"", "(sizeof __func__ + __func__[0])"},
};

// Of any variable #L.
constexpr const char* type_observations[] = {
    "TypeCode<decltype(#L)>::value",
    "TypeCode<decltype((#L))>::value",
    "constness(#L)",
};

constexpr const char* base_frame = R"(template <class D> struct Base {
int own = 4;
void work(#P) #B
};
struct Worker : Base<Worker> {
  int64_t slope = 7;
  int64_t at(int64_t i) const { return slope * i + own; }
};
[[jit]] void run(#P) { Worker worker; worker.work(#A); })";

constexpr const char* member_frame = R"(struct Worker {
int own = 4;
const Worker* home = this;
void work(#P) const #B
};
[[jit]] void run(#P) { Worker().work(#A); })";

constexpr Observation frames[] = {
    {base_frame, "static_cast<D*>(this)->at(k)"},
    {base_frame, "static_cast<const D&>(*this).slope"},
    {base_frame, "(own + constness(*this))"},
    {member_frame, "(home == this)"},
    {member_frame, "own"},
    {"void work(#P) #B\n[[jit]] void run(#P) { work(#A); }", "sizeof __func__"},
    {"template <int N> void work(#P) #B\n[[jit]] void run(#P) { work<5>(#A); }", "N"},
};

}  // namespace

std::string observe_surroundings(Outline& outline, Indirection& indirection,
                                 const std::string& array) {
  Dice& dice = outline.dice;
  const Type type = dice.pick(types::integers);
  const std::string number = outline.writer.fresh_name("");
  if (dice.percent(45)) {
    const Observation observation = dice.pick(object_observations);
    const auto fill = [&](const char* pattern) {
      return substitute(pattern, {{'N', number}, {'V', type.name}});
    };
    outline.prepare(fill(observation.context), type);
    return fill(observation.value);
  }
  if (dice.percent(40)) {
    const std::string place = indirection.variable(type.name, format("{}($C)", type.name));
    return format("(&{} == &{})", place, indirection.alias(type.name, place));
  }
  const std::string local = "o" + number;
  outline.prepare(
      format("{} {} = n + 1;", dice.pick({"@T", "const @T", "const @T&", "@T&&"}), local), type);
  const auto variable = dice.pick<std::string>({local, local, "i", "n"});
  if (dice.percent(20)) return format("(TypeCode<decltype({0})>::value - sizeof {0})", array);
  return substitute(dice.pick(type_observations), {{'L', variable}});
}

void leak_address(Outline& outline, Indirection& indirection) {
  const Type type = outline.dice.pick(types::integers);
  const std::string place = indirection.variable(type.name, format("{}(1)", type.name));
  const std::string number = outline.writer.fresh_name("");
  const auto fill = [&](const char* pattern) {
    return substitute(pattern, {{'N', number}, {'L', place}});
  };
  outline.prepare(fill("@T* table#N[8] = {};\n@T** slots#N = table#N;"), type);
  outline.required.push_back({fill("if (k < 8) slots#N[k] = &#L;")});
  outline.after.push_back(
      {fill("if (table#N[2] != nullptr) *table#N[2] = 42;"), {}, Code::Role::statement});
  outline.report(place, type);
}

std::string move_out_of_entry(Outline& outline) {
  const Observation frame = outline.dice.pick(frames);
  outline.program.frame = frame.context;
  return frame.value;
}

}  // namespace jitrun::test
