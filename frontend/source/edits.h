// Changes to a text, made together so that each is placed by its offset in the original.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace jitrun::frontend {

/// No edit moves a line: messages and __LINE__ stay true to what the user wrote.
class Edits {
 public:
  explicit Edits(std::string_view text) : text_(text) {}

  /// Edits at one offset appear in the order made. An edit within an earlier one is dropped.
  void replace(std::size_t begin, std::size_t end, std::string replacement) {
    const auto lost = std::ranges::count(text_.substr(begin, end - begin), '\n') -
                      std::ranges::count(replacement, '\n');
    replacement.append(std::max<long>(lost, 0), '\n');
    edits_.push_back({begin, end, edits_.size(), std::move(replacement)});
  }
  void insert(std::size_t at, std::string addition) { replace(at, at, std::move(addition)); }
  /// Keeps columns too, and a macro's definition whole.
  void blank(std::size_t begin, std::size_t end) {
    std::string spaces(text_.substr(begin, end - begin));
    for (std::size_t at = 0; at < spaces.size(); ++at) {
      const std::string_view rest = text_.substr(begin + at);
      const bool continues = rest.starts_with("\\\n") || rest.starts_with("\\\r\n");
      if (!continues && rest[0] != '\n' && rest[0] != '\r') spaces[at] = ' ';
    }
    replace(begin, end, std::move(spaces));
  }

  std::string apply() {
    std::ranges::sort(edits_, {}, [](const Edit& e) { return std::pair(e.begin, e.serial); });
    std::string result;
    std::size_t done = 0;
    for (const Edit& edit : edits_) {
      if (edit.begin < done) continue;
      result.append(text_.substr(done, edit.begin - done)).append(edit.replacement);
      done = edit.end;
    }
    return result.append(text_.substr(done));
  }

 private:
  struct Edit {
    std::size_t begin, end, serial;
    std::string replacement;
  };

  std::string_view text_;
  std::vector<Edit> edits_;
};

}  // namespace jitrun::frontend
