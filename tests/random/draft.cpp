#include "tests/random/draft.h"

#include <fmt/format.h>

#include "tests/random/patterns.h"

namespace jitrun::test {

using fmt::format;
using Contents = Operand::Contents;
using Form = Operand::Form;

Draft::Draft(std::uint64_t seed, Target target, bool is_kernel, std::vector<Rule> warp_rules)
    : program{.seed = seed, .target = target, .is_kernel = is_kernel},
      writer(seed, std::move(warp_rules)),
      stride_(!is_kernel && dice.percent(15) ? dice.pick({2, -1}) : 1) {
  program.operands = {{.name = "n", .type = types::int64, .contents = Contents::count},
                      {.name = "columns", .type = types::int32, .contents = Contents::columns}};
  for (int count = 0; count < 3; ++count) {
    const Operand& scalar =
        program.operands.emplace_back(writer.fresh_name("u"), dice.pick(types::numbers));
    scope.values.push_back({scalar.name, scalar.type, true});
  }
  scope.values.push_back({"@T(k)", types::int64});
  for (int count = dice.between(1, 3); count > 0; --count) add_input();
  if (dice.percent(40)) add_table();
  if (dice.percent(25)) add_atomics();
  for (int count = dice.pick({0, 0, 1, 1, 2}); count > 0; --count) add_helper();
}

std::string Draft::add_array(const char* stem, Operand operand) {
  operand.name = writer.fresh_name(stem);
  if (operand.form != Form::matrix) {
    operand.form = program.is_kernel || dice.percent(30) ? Form::pointer : Form::ndarray;
  }
  if (operand.form == Form::ndarray) operand.stride = stride_;
  return program.operands.emplace_back(operand).name;
}

std::vector<Code> Draft::body(int count) {
  for (const Rule& call : changers_) {
    add_scalar(*call.type);
    scope.actions.insert(scope.actions.end(), 2, call);
  }
  for (int scalars = dice.between(2, 3); scalars > 0; --scalars) {
    add_scalar(dice.percent(10) ? types::boolean : dice.pick(types::numbers));
  }
  if (dice.percent(30)) add_private_array();
  if (dice.percent(15)) add_exchange();
  if (dice.percent(20)) add_structs();
  if (dice.percent(15)) add_pointer();
  for (int outputs = dice.between(0, 2); outputs > 0; --outputs) {
    const Type type = dice.pick(types::numbers);
    const std::string own = add_output(type);
    scope.add_variable(own, type);
    if (type.is_integer() && type.size >= 4 && dice.percent(30)) {
      const char* update = dice.pick({"atomicAdd", "atomicExch", "atomicMax"});
      scope.actions.push_back(
          {format("{{\n@T x@N = $T;\nx@N = {}(&{}, x@N);\n$V = x@N;\n}}", update, own), type});
    }
  }
  std::vector<Code> code = std::move(declarations_);
  writer.add_statements(code, count, scope);
  for (const Rule& store : last_stores_) code.push_back(writer.statement(store, scope));
  return code;
}

void Draft::add_input() {
  const Type type = dice.pick(types::numbers);
  const auto offer = [&](const std::string& pattern, bool is_uniform = false) {
    if (dice.percent(60)) scope.values.push_back({pattern, type, is_uniform});
  };
  if (dice.percent(25)) {
    const int width = dice.between(2, 4);
    const bool is_matrix = !program.is_kernel && dice.percent(50);
    const std::string name = add_array(
        "in", {.type = type, .form = is_matrix ? Form::matrix : Form::pointer, .width = width});
    for (const char* column : {"0", "1", "uint8_t($i)", "uint8_t($I)"}) {
      offer(is_matrix ? format("{}(k, {} % {})", name, column, width)
                      : format("{0}[{2} * k + {1} % {2}]", name, column, width));
    }
    return;
  }
  const std::string name = add_array("in", {.type = type});
  scope.values.push_back({name + "[k]", type});
  offer(name + "[n - 1 - k]");
  offer(name + "[uint32_t($I) % uint32_t(n)]", true);
  // Where the test fails, the address is past an end or wild.
  offer(format("(uint64_t($L) < uint64_t(n) ? {}[$0] : @T(5))", name));
  offer(format("(uint64_t($I) < uint64_t(n) ? {}[$0] : @T(6))", name), true);
}

void Draft::add_table() {
  const Type type = dice.pick(types::numbers);
  const std::string name = add_array("table", {.type = type, .length = 256});
  for (const char* index : {"[uint8_t($L)]", "[128 + int8_t($L)]", "[$I & 255]"}) {
    scope.values.push_back({name + index, type, true});
  }
}

std::string Draft::add_output(Type type) {
  const int width = dice.percent(20) ? dice.between(2, 3) : 1;
  const std::string name = add_array("out", {.type = type, .is_written = true, .width = width});
  if (width > 1) return format("{0}[{1} * k + uint8_t($I) % {1}]", name, width);
  if (dice.percent(70)) return name + "[k]";
  if (dice.percent(50)) return name + "[n - 1 - k]";
  const Operand order{.type = types::int32, .contents = Contents::permutation};
  return format("{}[{}[k]]", name, add_array("order", order));
}

// One operator for an array, so that the order of the updates does not matter. Nor does it for sums
// of small whole numbers.
void Draft::add_atomics() {
  const bool is_floating = dice.percent(20);
  const Type type = is_floating ? types::float32 : dice.pick(types::words);
  const Contents contents = is_floating ? Contents::zeros : Contents::random;
  const std::string name =
      add_array("totals", {.type = type, .contents = contents, .is_written = true, .length = 8});
  const char* update = is_floating ? "Add" : dice.pick({"Add", "Sub", "Min", "Max", "Or", "Xor"});
  for (const char* index : {"$I", "$i"}) {
    scope.actions.push_back({format("atomic{}(&{}[{} & 7], {});", update, name, index,
                                    is_floating ? "@T($I & 1)" : "$T"),
                             type});
  }
}

void Draft::add_helper() {
  const std::string name = writer.fresh_name("helper");
  const Type result = dice.pick(types::numbers), other = dice.pick(types::numbers);
  const bool has_effect = dice.percent(30);
  Scope inner{.values = {{"k", types::int32}}, .jumps = {{"return a;"}, {"return $C;"}}};
  inner.add_variable("a", result);
  inner.add_variable("b", other);
  Code code{.text = format("__device__ {0}{1} {2}(int k, {1} a, {3}{4} b) {{\n$*}}",
                           dice.percent(15) ? "__noinline__ " : "", result.name, name, other.name,
                           has_effect ? "&" : ""),
            .role = Code::Role::statement};
  writer.add_statements(code.parts, dice.between(2, 5), inner);
  code.parts.push_back(writer.fixed({"return $T;", result}, inner));
  program.helpers.parts.push_back(code);

  if (has_effect) {
    changers_.push_back({format("{}(k, {}($I), $V);", name, result.name), other});
  } else {
    const std::string call = format("{}(uint16_t($L), $T, {}($I))", name, other.name);
    scope.values.insert(scope.values.end(), 2, {call, result, true});
  }
}

void Draft::add_scalar(Type type) {
  const std::string name = writer.fresh_name("v");
  const char* start = dice.percent(40) ? "$t" : "$T";
  declarations_.push_back(writer.statement({format("@T {} = {};", name, start), type}, scope));
  for (int weight = 0; weight < 2; ++weight) scope.add_variable(name, type);
  last_stores_.push_back({format("{} = {};", add_output(type), name)});
}

void Draft::add_private_array() {
  const Type type = dice.pick(types::numbers);
  const std::string name = writer.fresh_name("own");
  const int length = dice.pick({2, 3, 8, 33});
  const char* start = dice.pick({"{}", "{$T, $t}", "{1, 2}"});
  declarations_.push_back(
      writer.statement({format("@T {}[{}] = {};", name, length, start), type}, scope));
  for (const char* index : {"1", "uint8_t($i)", "uint8_t($I)", "uint8_t($L)"}) {
    scope.add_variable(format("{}[{} % {}]", name, index, length), type);
  }
  scope.actions.push_back({format("for (auto& x : {}) x = x < $T ? x : $T;", name), type});
  scope.actions.push_back({format("memset({0}, $I & 63, sizeof {0});", name)});
  last_stores_.push_back({format("{} = {}[k % {}];", add_output(type), name, length)});
}

// A conditional load and store of one element, with the old value used only afterwards.
void Draft::add_exchange() {
  const Type type = dice.pick(types::numbers);
  const Rule exchange{substitute(dice.pick(patterns::exchanges),
                                 {{'L', add_output(type)}, {'M', add_output(type)}}),
                      type};
  scope.actions.push_back(exchange);
  last_stores_.push_back(exchange);
}

void Draft::add_structs() {
  program.helpers.parts.push_back(
      {"struct Cell { int32_t a; int16_t b; uint8_t c[2]; int64_t d; };",
       {},
       Code::Role::statement});
  const std::string input = add_array("cells", {.type = types::cell});
  const Rule declaration{
      format("Cell pair[2] = {{{}[k], {{int32_t($I), 2, {{3, 4}}, 5}}}};", input)};
  declarations_.push_back(writer.statement(declaration, scope));
  scope.add_variable("pair[0].a", types::int32);
  scope.add_variable("pair[$B].b", types::int16);
  scope.add_variable("pair[1].c[$B]", types::uint8);
  scope.add_variable("pair[$b].d", types::int64);
  scope.values.push_back({input + "[k].b", types::int16});
  scope.actions.push_back({format("pair[$B] = {}[uint32_t($I) % uint32_t(n)];", input)});
  scope.actions.push_back({"{\nCell held = pair[$B];\npair[0] = pair[1];\npair[1] = held;\n}"});
  last_stores_.push_back({add_output(types::cell) + " = pair[k % 3 == 0];"});
}

// It may lead to private memory in one lane, and to an array in the next.
void Draft::add_pointer() {
  const Type type = *dice.pick(scope.variables).type;
  declarations_.push_back(writer.statement({"@T* pointer = &$V;", type}, scope));
  scope.actions.push_back({"pointer = &$V;", type});
  scope.actions.push_back({format("pointer = &{};", add_output(type)), type});
  scope.add_variable("(*pointer)", type);
}

}  // namespace jitrun::test
