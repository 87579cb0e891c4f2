// Random loops over arrays that may alias, with subscripts that may collide.
#include <fmt/format.h>

#include "tests/random/captures.h"
#include "tests/random/loop_header.h"
#include "tests/random/patterns.h"
#include "tests/random/reductions.h"

namespace jitrun::test {
namespace {

using fmt::format;

class LoopWriter {
 public:
  LoopWriter(std::uint64_t seed, Target target, bool is_prange)
      : outline_(seed, target, is_prange), element_(dice_.pick(types::numbers)) {}

  Program write() && {
    add_arrays();
    header_ = random_header(outline_, indirection_);
    own_subscript_ = dice_.pick(header_.subscripts);
    add_elements();
    if (header_.is_nest && dice_.percent(50)) add_matrix();
    add_surroundings();

    Program& program = outline_.program;
    const Code loop = wrapped(
        {format("{} {{\nconst int64_t k = {};\n$*}}", header_.text, header_.position), body()});
    program.body = {"{\n$*}", {{"$*", outline_.before}, loop, {"$*", outline_.after}}};
    program.shapes = {{0, 5}, {1, 1}, {1, 7}, {3, 11}, {4, 16}, {19, 17}};
    // Enough iterations of a small body for several threads.
    if (program.target != Target::cpu) program.shapes.push_back({181, 191});
    return std::move(program);
  }

 private:
  struct Array {
    std::string name;
    std::string start;  // A pointer to its first element, if the rest follow that.
  };

  // Whether to write something that a prange would not allow.
  bool strays(Hazard hazard, int percent) {
    return !outline_.is_prange && outline_.risks(hazard, percent);
  }

  // The first two are for writing and the others for reading, though a plain loop may stray.
  void add_arrays() {
    const int stride = dice_.percent(15) ? dice_.pick({2, -1}) : 1;
    const bool may_overlap = strays(Hazard::dependences, 35);
    for (int k = 0; k < 4; ++k) {
      const bool is_pointer = dice_.percent(50);
      Operand operand{.type = element_,
                      .form = is_pointer ? Operand::Form::pointer : Operand::Form::ndarray,
                      .is_written = k < 3,
                      .width = 2,
                      .stride = is_pointer ? 1 : stride,
                      .margin = subscript_margin + (k == 0 ? 80 : 8)};
      if (k == 0) {
        first_stride_ = std::abs(operand.stride);
      } else if (may_overlap && std::abs(operand.stride) <= first_stride_ && dice_.percent(60)) {
        operand.within = arrays_[0].name;
        operand.offset = dice_.pick({0, 0, 1, 1, 2, 5, 70});
      }
      const std::string name = outline_.add_operand(k < 2 ? "out" : "in", operand);
      const char* start = is_pointer ? "#L" : dice_.pick({"#L.data()", "&#L[0]"});
      const bool has_start = operand.is_written && operand.stride == 1;
      arrays_.push_back({name, has_start ? substitute(start, {{'L', name}}) : ""});
    }
  }

  // Something to subscript: the array itself, or a pointer that seems to lead into it.
  std::string way_into(const Array& array) {
    if (array.start.empty() ||
        !outline_.risks(Hazard::pointers, &array == arrays_.data() ? 80 : 25))
      return array.name;
    const Array& other = arrays_[dice_.between(0, 2)];
    const bool leads_elsewhere = !other.start.empty() && strays(Hazard::pointers, 80);
    if (leads_elsewhere)
      loads_.insert(loads_.end(), 3, format("{}[{}]", other.name, own_subscript_));
    const std::string value =
        (leads_elsewhere ? other : array).start + dice_.pick({"", " + 1", " + 1", " + 3"});
    return indirection_.conceal(format("{}*", element_.name), array.start, value);
  }

  std::string any_subscript() {
    return dice_.pick(dice_.percent(80) ? header_.subscripts : header_.colliding_subscripts);
  }

  void add_elements() {
    for (int k = 0; k < 2; ++k) {
      const std::string array = way_into(arrays_[k]);
      stores_.push_back(format("{}[{}]", array,
                               strays(Hazard::dependences, 10) ? any_subscript() : own_subscript_));
      if (dice_.percent(40)) loads_.push_back(stores_.back());
      if (k == 0 && (strays(Hazard::dependences, 60) || strays(Hazard::integers, 70))) {
        const std::string again = dice_.percent(70) ? array : way_into(arrays_[k]);
        loads_.insert(loads_.end(), 3, format("{}[{}]", again, any_subscript()));
      }
    }
    for (int k = 2; k < 4; ++k) {
      const std::string array = way_into(arrays_[k]);
      loads_.push_back(
          format("{}[{}]", array, dice_.percent(60) ? own_subscript_ : any_subscript()));
    }
    if (outline_.risks(Hazard::surroundings, 25)) {
      const std::string type = element_.name;
      loads_.insert(loads_.end(), 3, indirection_.conceal(type, type + "(0)", type + "($C)"));
    }
    if (strays(Hazard::pointers, 15)) {
      // An element that is read as if it were a variable.
      const std::string element = format("{}[{}]", arrays_[0].name, dice_.between(0, 9));
      loads_.insert(loads_.end(), 2, indirection_.alias(element_.name, element));
    }
    if (strays(Hazard::dependences, 5)) stores_[1] = format("{}[$I & 63]", arrays_[1].name);
    if (strays(Hazard::hidden_effects, 25)) {
      // A variable that carries a value from one iteration to the next.
      stores_[1] = indirection_.variable(element_.name, format("{}($C)", element_.name));
      loads_.push_back(indirection_.alias(element_.name, stores_[1]));
      outline_.report(stores_[1], element_);
      carrier_ = stores_[1];
    }
  }

  void add_matrix() {
    const std::string name = outline_.add_operand(
        "m", {.type = element_, .form = Operand::Form::matrix, .is_written = true, .margin = 2});
    const auto element = [&](const char* pattern) { return substitute(pattern, {{'L', name}}); };
    stores_[0] = element(dice_.pick({"#L(i, j)", "#L[i][j]"}));
    loads_.push_back(stores_[0]);
    if (!strays(Hazard::dependences, 80)) return;
    loads_.insert(loads_.end(), 2,
                  element(dice_.pick({"#L(i, j + 1)", "#L[i + 1][j]", "#L(i + 1, j + 1)",
                                      "#L(0, j)", "#L[i][0]", "#L(i, columns - j)"})));
    if (dice_.percent(30)) {
      // This takes `j` up to `columns` itself, so that flattened rows run into one another.
      const char* length = dice_.pick({"#L.shape(1)", "#L.shape(-1)", "#L[i].shape(-1)"});
      header_.text = element("for (int64_t i = 0; i < #L.shape(0) - 2; ++i)\n") +
                     format("for (int64_t j = 0; j < {} - 1; ++j)", element(length));
    }
  }

  void add_surroundings() {
    std::vector<std::string> observed;
    if (outline_.risks(Hazard::surroundings, 35)) observed.push_back(move_out_of_entry(outline_));
    for (int left = 2; left > 0 && outline_.risks(Hazard::surroundings, 60); --left) {
      observed.push_back(observe_surroundings(outline_, indirection_, dice_.pick(arrays_).name));
    }
    for (const std::string& value : observed) {
      const std::string array = outline_.add_operand("seen", {.type = types::int32,
                                                              .form = Operand::Form::pointer,
                                                              .is_written = true,
                                                              .width = 2,
                                                              .margin = subscript_margin});
      outline_.required.push_back({format("{}[{}] = {};", array, own_subscript_, value)});
    }
    if (outline_.risks(Hazard::surroundings, 10)) leak_address(outline_, indirection_);
    if (dice_.percent(25)) add_accumulator(outline_, indirection_);
    if (outline_.risks(Hazard::reductions, 100)) add_accumulator(outline_, indirection_);
    if (strays(Hazard::hidden_effects, 50)) add_hidden_effect(outline_);
    // Where iterations share their elements, only a reduction can be proven parallel.
    if (!header_.has_own_elements && dice_.percent(80)) {
      stores_.clear();
      add_accumulator(outline_, indirection_);
    }
  }

  std::string random_store() {
    const bool swaps = dice_.percent(25);
    const std::string &place = stores_[swaps ? 1 : 0], &other = stores_[swaps ? 0 : 1];
    if (dice_.percent(20))
      return substitute(dice_.pick(patterns::exchanges), {{'L', place}, {'M', other}});
    if (dice_.percent(5)) return format("if ($B) std::swap({}, {});", place, other);
    const std::string load = dice_.pick(loads_);
    // A floating sum into a variable would be a reduction, which may round differently.
    const bool must_not_sum = element_.is_floating() && place == carrier_;
    const std::string value =
        (must_not_sum ? "-" : "") +
        substitute(element_.is_floating()
                       ? dice_.pick({"(#L + $C)", "(#L - $T)"})
                       : dice_.pick({"@T(@U(#L) + $C)", "@T(@U(#L) * 3 + @U($T))"}),
                   {{'L', load}});
    if (outline_.risks(Hazard::hidden_effects, 40))
      return indirection_.assignment(element_.name, place, value);
    const char* update = element_.is_floating() ? "+=" : "^=";
    return format("{} {} {};", place, dice_.percent(20) && !must_not_sum ? update : "=", value);
  }

  std::vector<Code> body() {
    Scope& scope = outline_.scope;
    for (const std::string& load : loads_) scope.values.push_back({load, element_});
    if (!header_.has_own_elements)
      scope.values.insert(scope.values.end(), 3, {"uint64_t(i)", types::uint64});
    std::vector<Rule> rules = outline_.required;
    for (int count = stores_.empty() ? 0 : dice_.pick({1, 1, 2}); count > 0; --count) {
      const auto position = rules.begin() + dice_.between(0, std::ssize(rules));
      rules.insert(position, {random_store(), element_});
    }

    std::vector<Code> code;
    if (dice_.percent(8)) {
      const char* jump = outline_.is_prange || dice_.percent(70) ? "continue" : "break";
      code.push_back(outline_.writer.statement({format("if ($B && $B) {};", jump)}, scope));
    }
    for (const Rule& rule : rules) {
      Code statement = outline_.writer.statement(rule, scope);
      if (dice_.percent(15)) {
        Code guard = outline_.writer.statement({"if ($B) $1"}, scope);
        guard.parts.push_back({"{\n$*}", {std::move(statement)}, Code::Role::block});
        statement = std::move(guard);
      }
      code.push_back(std::move(statement));
    }
    if (!stores_.empty() && dice_.percent(10)) {
      scope.variables.push_back({stores_[0], element_});
      outline_.writer.add_statements(code, 3, scope);
    }
    return code;
  }

  Code wrapped(Code loop) {
    const bool is_in_lambda = outline_.risks(Hazard::surroundings, 10);
    if (!is_in_lambda && dice_.percent(85)) return loop;
    const char* text =
        is_in_lambda ? "[&] $0();"
                     : dice_.pick({"for (int pass = 0; pass < 2; ++pass) $0", "if (n != 7) $0"});
    return {text, {{"{\n$*}", {std::move(loop)}, Code::Role::block}}, Code::Role::statement};
  }

  Outline outline_;
  Dice& dice_ = outline_.dice;
  Indirection indirection_{outline_};
  const Type element_;
  std::vector<Array> arrays_;
  int first_stride_ = 1;
  LoopHeader header_;
  std::string own_subscript_;  // That of most accesses.
  std::vector<std::string> loads_, stores_;
  std::string carrier_;  // The store that is a variable, if any is.
};

}  // namespace

Program random_plain_loop(std::uint64_t seed, Target target) {
  return LoopWriter(seed, target, /*is_prange=*/false).write();
}

Program random_capturing_loop(std::uint64_t seed, Target target) {
  return LoopWriter(seed, target, /*is_prange=*/true).write();
}

}  // namespace jitrun::test
