// A guvectorize function's layout, such as "(m,n),(n)->(m)".
//
//   layout   = operands [ "->" [ operands ] ]
//   operands = operand { "," operand }
//   operand  = "(" [ size { "," size } ] ")"
//   size     = a name | a number
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jitrun {

struct CoreLayout {
  struct Size {
    std::string text;
    std::optional<std::int64_t> fixed;
  };
  /// The last dimensions of one argument, which the function sees.
  using Core = std::vector<Size>;

  /// Throws OptionError if it is malformed.
  explicit CoreLayout(std::string_view text);

  /// Without spaces.
  std::string text() const;
  /// "(m,n)".
  static std::string spell(const Core& core);

  std::vector<Core> operands;  ///< The inputs, then the outputs.
  std::size_t inputs = 0;
};

}  // namespace jitrun
