#include "tests/random/nest.h"

#include <fmt/format.h>
#include <algorithm>

namespace jitrun::test {
namespace {

constexpr std::pair<Extent, const char*> size_names[] = {{extents::rows, "rows"},
                                                         {extents::columns, "columns"},
                                                         {extents::depth, "depth"},
                                                         {extents::batches, "batches"}};

// The index #I goes from #B to below #E, and has the type #X.
constexpr const char* irregular_pranges[] = {
    "for (auto #I : prange(#E - 1, #B - 1, -1))",
    "for (#X #I : prange(#E - 1, #B - 1, -2))",
    "for (auto #I : prange(#B, #E, 3))",
    "for (auto #I : prange(#B, #E, 1 + rows % 3))",
};
constexpr const char* irregular_plain_loops[] = {
    "for (#X #I = #E - 1; #I >= #B; --#I)",
    "for (#X #I = #E - 1; #I > #B - 1; #I -= 3)",
    "for (#X #I = #B; #I < #E; #I += 2)",
    "for (#X #I = #B; #E > #I; #I += 1 + rows % 3)",
};

std::string as_factor(const std::string& text) {
  return text.find(' ') == std::string::npos ? text : '(' + text + ')';
}

Program written_by(std::initializer_list<void (*)(Nest&)> writers, std::uint64_t seed,
                   Target target) {
  Nest nest(seed, target);
  nest.dice.pick(writers)(nest);
  nest.program.has_only_plain_loops = !has_word(nest.program.source(), "prange");
  return std::move(nest.program);
}

}  // namespace

std::string text_of(Extent extent) {
  for (const auto& [size, name] : size_names) {
    if (size.size != extent.size) continue;
    return extent.plus == 0 ? name : fmt::format("{} + {}", name, extent.plus);
  }
  return std::to_string(extent.plus);
}

Holes with(const Holes& holes, Holes changes) {
  changes.insert(holes.begin(), holes.end());
  return changes;
}

Code droppable(std::string text) { return {std::move(text), {}, Code::Role::statement}; }

Code braced(const std::string& head, std::vector<Code> body) {
  return {head + (head.empty() ? "{\n$*}" : " {\n$*}"), std::move(body), Code::Role::statement};
}

std::string NestArray::at(std::vector<std::string> subscripts) const {
  if (is_transposed) std::swap(subscripts.back(), subscripts[subscripts.size() - 2]);
  std::string text = subscripts[0];
  for (std::size_t k = 1; k < subscripts.size(); ++k) {
    if (syntax == Syntax::flat) {
      text = fmt::format("{} * {} + ", as_factor(text), as_factor(text_of(extents[k])));
    } else {
      text += syntax == Syntax::call ? ", " : "][";
    }
    text += subscripts[k];
  }
  return syntax == Syntax::call ? name + '(' + text + ')' : name + '[' + text + ']';
}

Nest::Nest(std::uint64_t seed, Target target)
    : dice(seed),
      program{.seed = seed, .target = target, .is_exact = true, .body = {"{\n$*}"}},
      type(dice.pick({types::float32, types::float32, types::float32, types::float64, types::int32,
                      types::int64})) {
  const Type size_type = dice.pick({types::int32, types::int64});
  for (const auto& [size, name] : size_names) {
    program.operands.push_back({.name = name,
                                .type = size_type,
                                .contents = Operand::Contents::extent,
                                .extents = {size}});
  }
  transposed_percent = dice.pick({0, 0, 40, 100});
  flat_percent = dice.pick({0, 0, 30, 100});
}

std::string Nest::fill(std::string_view pattern, const Holes& holes) {
  std::string text;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k] != '#') {
      text += pattern[k];
    } else {
      text += pattern[++k] == 'T' ? type.name : fill(dice.pick(holes.at(pattern[k])), holes);
    }
  }
  return text;
}

NestArray Nest::add_array(const char* stem, Operand operand) {
  using Form = Operand::Form;
  using Syntax = NestArray::Syntax;
  const std::size_t rank = operand.extents.size();
  NestArray array{.name = fresh_name(stem)};
  if (dice.percent(flat_percent)) {
    array.syntax = Syntax::flat;
    operand.form = dice.pick({Form::pointer, Form::pointer, Form::ndarray});
  } else {
    array.syntax = rank == 1 || dice.percent(20) ? Syntax::brackets : Syntax::call;
    operand.form = rank == 1 ? Form::ndarray : rank == 2 ? Form::matrix : Form::cube;
    if (rank == 1 && dice.percent(8)) operand.stride = dice.pick({2, -1});
  }
  if (rank > 1 && dice.percent(transposed_percent)) {
    // Either the source shows it, or only the argument's strides do.
    operand.is_column_major = operand.form == Form::matrix && dice.percent(25);
    array.is_transposed = !operand.is_column_major;
    if (array.is_transposed) std::swap(operand.extents[rank - 1], operand.extents[rank - 2]);
  }
  operand.name = array.name;
  operand.contents = Operand::Contents::bounded;
  array.extents = operand.extents;
  program.operands.push_back(std::move(operand));
  return array;
}

NestArray Nest::input(const char* stem, Type element, std::vector<Extent> shape, int low,
                      int high) {
  return add_array(stem, {.type = element, .extents = std::move(shape), .low = low, .high = high});
}

NestArray Nest::output(const char* stem, Type element, std::vector<Extent> shape, int high) {
  return add_array(
      stem, {.type = element, .is_written = true, .extents = std::move(shape), .high = high});
}

NestArray Nest::alias_of(const NestArray& array) {
  NestArray alias = array;
  Operand operand = operand_of(array);
  operand.name = alias.name = fresh_name("alias");
  operand.within = array.name;
  operand.is_written = false;
  program.operands.push_back(std::move(operand));
  return alias;
}

Operand& Nest::operand_of(const NestArray& array) {
  return *std::ranges::find(program.operands, array.name, &Operand::name);
}

std::string Nest::header(const std::string& index, const IndexRange& range, LoopStyle style) {
  Holes holes{{'I', {index}}, {'B', {range.begin}}, {'E', {range.end}}, {'X', {"int", "int64_t"}}};
  if (dice.percent(style.irregular_percent)) {
    return fill(dice.pick(style.is_prange ? irregular_pranges : irregular_plain_loops), holes);
  }
  if (style.is_prange) {
    holes['X'] = {"auto", "auto", "int"};
    return fill(range.begin == "0" ? "for (#X #I : prange(#E))" : "for (#X #I : prange(#B, #E))",
                holes);
  }
  holes['C'] = {"#I < #E"};
  if (range.end.ends_with(" + 1")) {
    holes['C'].push_back("#I <= " + range.end.substr(0, range.end.size() - 4));
  } else if (range.begin == "0" && range.end.find(' ') == std::string::npos && dice.percent(15)) {
    holes['C'].emplace_back("#I != #E");
    if (style.may_be_unsigned) holes['X'] = {"unsigned", "size_t"};
  }
  return fill("for (#X #I = #B; #C; ++#I)", holes);
}

std::pair<std::string, std::string> Nest::define_helper(std::vector<Code> body,
                                                        const std::vector<LocalVariable>& locals) {
  std::vector<LocalVariable> visible;
  visible.reserve(program.operands.size() + locals.size());
  for (const Operand& operand : program.operands) {
    visible.push_back({operand.parameter_type(), operand.name});
  }
  visible.insert(visible.end(), locals.begin(), locals.end());

  const std::string text = Code{"$*", body}.render(), name = fresh_name("helper");
  const int deduced_percent = dice.pick({0, 0, 50, 100});
  std::string parameters, arguments;
  for (const LocalVariable& variable : visible) {
    if (!has_word(text, variable.name)) continue;
    const char* comma = arguments.empty() ? "" : ", ";
    const bool is_deduced = dice.percent(deduced_percent);
    parameters +=
        fmt::format("{}{} {}", comma,
                    is_deduced ? dice.pick({"auto", "const auto&"}) : variable.type, variable.name);
    arguments += comma + variable.name;
  }
  program.helpers.parts.push_back(
      braced(fmt::format("auto {}({})", name, parameters), std::move(body)));
  return {name, arguments};
}

Code Nest::call_of(const std::string& start, std::vector<Code> body,
                   const std::vector<LocalVariable>& locals) {
  if (dice.percent(65)) {
    const auto [name, arguments] = define_helper(std::move(body), locals);
    return droppable(fmt::format("{}{}({});", start, name, arguments));
  }
  const Holes holes{{'F', {fresh_name("lambda")}}, {'C', {"&", "="}}, {'S', {start}}};
  return {fill("const auto #F = [#C] {\n$*};\n#S#F();", holes), std::move(body),
          Code::Role::statement};
}

Program random_nest(std::uint64_t seed, Target target) {
  return written_by(
      {write_team, write_team, write_team, write_team, write_team, write_product, write_product,
       write_product, write_histogram, write_histogram, write_transpose, write_time_steps},
      seed, target);
}

Program random_split(std::uint64_t seed, Target target) {
  return written_by({write_column_updates, write_column_updates, write_scratch_rows}, seed, target);
}

}  // namespace jitrun::test
