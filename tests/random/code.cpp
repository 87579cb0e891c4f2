#include "tests/random/code.h"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

namespace jitrun::test {
namespace {

using Role = Code::Role;

void flatten(const Code& code, std::string& out) {
  for (std::size_t k = 0; k < code.text.size(); ++k) {
    if (code.text[k] != '$') {
      out += code.text[k];
    } else if (code.text[++k] != '*') {
      flatten(code.parts[code.text[k] - '0'], out);
    } else {
      for (const Code& part : code.parts) flatten(part, out), out += '\n';
    }
  }
}

void find_values(const Code& code, const Type& type, std::vector<Code>& found) {
  for (const Code& part : code.parts) {
    if (part.role == Role::value && part.type == type) {
      found.push_back(part);
    } else {
      find_values(part, type, found);
    }
  }
}

// What could stand in the place of `code`, the smallest first.
std::vector<Code> simpler_than(const Code& code) {
  std::vector<Code> simpler;
  if (code.role == Role::statement) {
    simpler.emplace_back();
    for (const Code& part : code.parts) {
      if (part.role == Role::block) simpler.push_back({"$*", part.parts, Role::statement});
    }
  } else if (code.role == Role::value) {
    simpler.push_back({code.type.name + std::string("(1)")});
    find_values(code, code.type, simpler);
  }
  return simpler;
}

// Outer parts go first, since each takes many inner ones with it. Later statements go before the
// declarations that they use.
bool shrink_once(Code& code, Role role, const std::function<bool()>& still_fails) {
  if (code.role == role) {
    for (Code& candidate : simpler_than(code)) {
      std::swap(code, candidate);
      if (still_fails()) return shrink_once(code, role, still_fails), true;
      std::swap(code, candidate);
    }
  }
  bool shrank = false;
  for (std::size_t k = code.parts.size(); k-- > 0;)
    shrank |= shrink_once(code.parts[k], role, still_fails);
  return shrank;
}

}  // namespace

std::string Code::render() const {
  std::string flat, indented;
  flatten(*this, flat);
  std::istringstream lines(flat);
  std::ptrdiff_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    indented += std::string(2 * (depth - line.starts_with('}')), ' ') + line + '\n';
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  return indented;
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(text[at]) != 0 || text[at] == '_');
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + word.size())) return true;
  }
  return false;
}

std::string substitute(std::string_view pattern,
                       std::initializer_list<std::pair<char, std::string_view>> texts) {
  std::string result;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k] != '#') {
      result += pattern[k];
      continue;
    }
    ++k;
    for (const auto& [letter, text] : texts) {
      if (letter == pattern[k]) result += text;
    }
  }
  return result;
}

void shrink(Code& code, const std::function<bool()>& still_fails) {
  shrink_once(code, Role::statement, still_fails);
  while (shrink_once(code, Role::value, still_fails) &&
         shrink_once(code, Role::statement, still_fails)) {
  }
}

}  // namespace jitrun::test
