// Classes of characters in C++ text, whatever the host's locale.
#pragma once

namespace jitrun {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// May stand in a name. That includes every byte of a character beyond ASCII.
constexpr bool is_word_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

}  // namespace jitrun
