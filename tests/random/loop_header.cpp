#include "tests/random/loop_header.h"

#include <fmt/format.h>

#include "tests/random/wrapping_loop.h"

namespace jitrun::test {
namespace {

using fmt::format;

class HeaderWriter {
 public:
  HeaderWriter(Outline& outline, Indirection& indirection)
      : outline_(outline),
        indirection_(indirection),
        dice_(outline.dice),
        index_(any_index_type()),
        bound_type_(dice_.percent(50) ? index_ : any_index_type()) {}

  LoopHeader write() {
    if (!outline_.is_prange && outline_.risks(Hazard::trip_counts, 30))
      return with_subscripts(moving_target(), 0);
    if (dice_.percent(15)) return nest();
    if (outline_.is_prange) return with_subscripts(prange_header(), 0);
    if (outline_.risks(Hazard::trip_counts, 60)) {
      return {.text = wrapping_loop(dice_),
              .position = "uint64_t(i) % 61",
              .subscripts = {"uint64_t(i) % 61", "i & 63"},
              .colliding_subscripts = {"0", "k"},
              .has_own_elements = false};
    }
    const int least = dice_.pick({0, 0, 1, 2});
    return dice_.percent(70) ? counting_up(least) : counting_down();
  }

 private:
  Type any_index_type() {
    return outline_.risks(Hazard::trip_counts, 30) ? dice_.pick(types::integers)
                                                   : dice_.pick(types::words);
  }

  // The most iterations that the index and the bound have room for, with some to spare.
  std::string count() const {
    const int size = std::min(index_.size, bound_type_.size);
    return size == 1 ? "min(n, 100)" : size == 2 ? "min(n, 30000)" : "n";
  }

  std::string maybe_concealed(Type type, const std::string& decoy, const std::string& value,
                              int percent) {
    const auto cast = [&](const std::string& text) { return format("{}({})", type.name, text); };
    if (outline_.risks(Hazard::integers, percent))
      return indirection_.conceal(type.name, cast(decoy), cast(value));
    const std::string name = outline_.writer.fresh_name("w");
    outline_.prepare(format("{}{} {} = {};", dice_.pick({"", "const "}), type.name, name, value));
    return name;
  }

  std::string bound() { return maybe_concealed(bound_type_, count() + " / 2", count(), 35); }

  // From 1 to 4.
  std::string step_size() {
    if (dice_.percent(40)) return std::to_string(dice_.between(1, 4));
    return maybe_concealed(any_index_type(), "1", "1 + ($i & 3)", 50);
  }

  std::string step_up() {
    if (dice_.percent(60)) return dice_.pick({"++i", "++i", "i++"});
    const char* pattern = dice_.pick({"i += #W", "i += #W", "i = i + #W", "i -= -int(#W)"});
    return substitute(pattern, {{'W', step_size()}});
  }

  std::string step_down() {
    if (dice_.percent(40)) return dice_.pick({"--i", "i--"});
    if (dice_.percent(50)) return dice_.pick({"i -= ", "i = i - "}) + step_size();
    return "i += " + maybe_concealed(index_, "-1", "-1 - int($i & 3)", 50);
  }

  std::string plain(const std::string& first, const std::string& test, const std::string& step) {
    return format("for ({} i = {}; {}; {})", index_.name, first, test, step);
  }

  LoopHeader counting_up(int least) {
    const std::string end = bound();
    if (dice_.percent(12)) return with_subscripts(plain("0", "i != " + end, "++i"), 0);
    const char* test = dice_.pick({"i < #W", "i < #W", "i < #W", "i <= #W", "#W > i", "#W >= i"});
    return with_subscripts(plain(std::to_string(least), substitute(test, {{'W', end}}), step_up()),
                           least);
  }

  LoopHeader counting_down() {
    const std::string top = bound();
    const auto low = [&](const char* value) {
      return maybe_concealed(bound_type_, "4", value, 10);
    };
    if (dice_.percent(25)) {
      return with_subscripts(plain(top, dice_.pick({"i > 0", "i != 0", "i >= 1"}), "--i"), 1);
    }
    std::string first = top, test;
    if (dice_.percent(60) && (!index_.is_signed() || bound_type_ == types::uint64)) {
      first += " - 1";
      test = "i < " + top;  // Below 0, the index wraps round to a large number.
    } else if (index_.is_signed() && bound_type_.is_signed()) {
      test = "i >= " + low("0");
    } else {
      test = "i > " + low("3");
    }
    return with_subscripts(plain(first, test, step_down()), 0);
  }

  // A loop whose body changes its bound or its step, in a variable or in an array's element.
  std::string moving_target() {
    const bool moves_bound = dice_.percent(65);
    const std::string type = bound_type_.name;
    const std::string initial = format("{}({})", type, moves_bound ? count() : "1");
    const std::string changed =
        format("{}({})", type, moves_bound ? count() + dice_.pick({" / 2", " * 0"}) : "3");
    std::string place;
    if (dice_.percent(60)) {
      const std::string array = outline_.add_operand(
          "limits", {.type = bound_type_,
                     .form = dice_.pick({Operand::Form::pointer, Operand::Form::ndarray}),
                     .is_written = true,
                     .margin = subscript_margin});
      place = format("{}[{}]", array, dice_.between(0, 20));
      outline_.before.push_back({format("{} = {};", place, initial)});
      outline_.required.push_back({format("{}[i] = {};", array, changed)});
    } else {
      place = indirection_.variable(type, initial);
      outline_.required.push_back(
          {moves_bound && dice_.percent(40)
               ? format("{} -= 1;", place)
               : "if (i > $C) " + indirection_.assignment(type, place, changed)});
    }
    if (dice_.percent(60)) place = indirection_.alias(type, place);
    return moves_bound ? plain("0", "i < " + place, "++i")
                       : plain("0", "i < " + count(), "i += " + place);
  }

  std::string prange_header() {
    const std::string type = dice_.pick({"auto", "auto", "const auto", index_.name});
    const std::string end = bound();
    switch (dice_.between(0, 3)) {
      case 0: return format("for ({} i : prange(1, {}, {}))", type, end, step_size());
      case 1: return format("for ({} i : prange({}, -1, -int({})))", type, end, step_size());
      default: return format("for ({} i : prange({}))", type, end);
    }
  }

  // For an index from `least` to n.
  LoopHeader with_subscripts(std::string text, int least) {
    const auto plus = [&](const char* term) {
      const int distance = dice_.percent(85) ? dice_.between(-least, 3) : dice_.pick({8, 17, 64});
      return distance == 0 ? term
                           : format("{} {} {}", term, distance < 0 ? '-' : '+', std::abs(distance));
    };
    const auto small = [&](const char* value) {
      return maybe_concealed(dice_.pick(types::words), "0", value, 85);
    };
    LoopHeader header{.text = std::move(text), .position = "i"};
    // Subscripts of one family are alike enough to tempt a proof.
    switch (outline_.risks(Hazard::integers, 60) ? 2 : dice_.between(0, 7)) {
      case 0: header.subscripts = {plus("2 * i"), plus("2 * i"), "2 * i + 1"}; break;
      case 1: header.subscripts = {plus("n + 2 - i"), plus("n + 2 - i"), "i"}; break;
      case 2: header.subscripts = {"i + " + small("$i & 3"), "i + " + small("$C")}; break;
      default: header.subscripts = {"i", plus("i"), plus("i")};
    }
    header.colliding_subscripts = {plus("i"), "2 * i", "n - i", "i / 2", "k ^ 1", "i % 7", "3"};
    if (!outline_.is_prange && outline_.risks(Hazard::dependences, 10)) {
      header.subscripts = {"i * " + small("uint8_t($i) % 3")};
    }
    return header;
  }

  LoopHeader nest() {
    const auto loop = [&](const char* index, const std::string& end) {
      const char* type = dice_.pick(types::words).name;
      if (outline_.is_prange && (*index == 'i' || dice_.percent(70)))
        return format("for ({} {} : prange({}))", type, index, end);
      return format("for ({0} {1} = 0; {1} < {2}; ++{1})", type, index, end);
    };
    const std::string rows = maybe_concealed(dice_.pick(types::words), "0", "n / columns", 30);
    // With another width than `columns`, rows have gaps between them or run into one another.
    std::string width = "columns";
    if (outline_.risks(Hazard::dependences, 40) || outline_.risks(Hazard::integers, 70)) {
      const char* other = outline_.is_prange ? "columns - 1" : "columns + 1";
      width = dice_.percent(50)
                  ? dice_.pick({other, "min(int(i), columns)"})
                  : maybe_concealed(types::int32, "columns", dice_.pick({other, "columns"}), 70);
    }
    LoopHeader header{.text = loop("i", rows) + '\n',
                      .position = "i * columns + j",
                      .subscripts = {"i * columns + j", "i * columns + j + 1", "j + columns * i",
                                     "j * (n / columns) + i"},
                      .colliding_subscripts = {"i", "j", "i + j", "i * (columns - 1) + j",
                                               "(i + 1) * columns + j"},
                      .is_nest = true};
    header.text += loop("j", width);
    return header;
  }

  Outline& outline_;
  Indirection& indirection_;
  Dice& dice_;
  const Type index_, bound_type_;
};

}  // namespace

LoopHeader random_header(Outline& outline, Indirection& indirection) {
  return HeaderWriter(outline, indirection).write();
}

}  // namespace jitrun::test
