// Source as a tree, which can be cut down and stay well defined.
#pragma once

#include <jitrun/dtype.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun::test {

struct Type {
  const char* name;
  DType dtype;
  int size;

  bool is_floating() const { return dtype == DType::float32 || dtype == DType::float64; }
  bool is_integer() const { return dtype >= DType::int8 && dtype <= DType::uint64; }
  bool is_signed() const { return name[0] == 'i'; }  ///< Of an integer.
  bool operator==(const Type& other) const { return dtype == other.dtype; }
};

struct Code {
  enum class Role : std::uint8_t {
    fixed,      ///< Stays, though its parts may shrink.
    value,      ///< Has no effects, and is defined whatever its operands are.
    statement,  ///< May be dropped.
    block,      ///< Its statements mean the same outside the statement that holds it.
  };

  std::string text;  ///< `$0` to `$9` stand for those parts, and `$*` for all, a line each.
  std::vector<Code> parts;
  Role role = Role::fixed;
  Type type{};  ///< Of a value.

  std::string render() const;
};

/// Whether `word` is in `text`, other than as a part of a longer name.
bool has_word(std::string_view text, std::string_view word);

/// Replaces each `#X` in `pattern` with the text that is given for the letter X.
std::string substitute(std::string_view pattern,
                       std::initializer_list<std::pair<char, std::string_view>> texts);

/// Drops and simplifies parts of `code` for as long as `still_fails()` holds afterwards.
void shrink(Code& code, const std::function<bool()>& still_fails);

}  // namespace jitrun::test
