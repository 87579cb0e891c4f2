#include "runtime/source/expansion.h"

#include <algorithm>

#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

// A count of tokens: size[0], plus size[k] for each token in the k-th argument of the macro at
// hand.
using Size = std::vector<double>;

class Estimator {
 public:
  explicit Estimator(const Macros& macros) : macros_(macros) {}

  Size of(Tokens tokens, const std::vector<std::string_view>& parameters, int depth) {
    Size size(1 + parameters.size());
    for (std::size_t at = 0; at < tokens.size();) {
      const std::string_view word = tokens[at++].text;
      const auto parameter = std::ranges::find(parameters, word);
      const Macro* macro = depth < limits::nesting ? macros_.find(word) : nullptr;
      if (parameter != parameters.end() || macro == nullptr) {
        ++size[parameter != parameters.end() ? 1 + (parameter - parameters.begin()) : 0];
        continue;
      }
      const Size own = of(*macro, depth);
      size[0] += own[0];
      if (own.size() == 1 || at == tokens.size() || tokens[at] != "(") continue;
      const std::size_t end = std::max(skip_group(tokens, at), at + 2);
      std::size_t position = 0;
      for (const Tokens argument : split_at_commas(tokens.subspan(at + 1, end - at - 2))) {
        position = std::min(position + 1, own.size() - 1);
        const Size each = of(argument, parameters, depth + 1);
        for (std::size_t k = 0; k < size.size(); ++k) size[k] += own[position] * each[k];
      }
      at = end;
    }
    return size;
  }

 private:
  Size of(const Macro& macro, int depth) {
    // Until its size is known, a macro that meets itself counts as the one word that it leaves.
    const auto [known, is_new] = sizes_.try_emplace(&macro, Size{1});
    if (is_new) known->second = of(macro.body, macro.parameters, depth + 1);
    return known->second;
  }

  const Macros& macros_;
  std::map<const Macro*, Size> sizes_;
};

}  // namespace

void check_expansion(const Scan& scan) {
  std::size_t run = 0;
  for (const Token& token : scan.tokens) {
    run = token == ";" || token == "," ? 0 : run + 1;
    if (run > limits::tokens_per_expression) {
      throw Rejection(scan.locate(
          token, fmt::format("an expression has over {} tokens", limits::tokens_per_expression)));
    }
  }
  if (Estimator(scan.macros).of(scan.tokens, {}, 0)[0] > limits::tokens) {
    throw Rejection(
        {.file = scan.files[0].path,
         .message = fmt::format("the source expands to over {} tokens", limits::tokens)});
  }
}

}  // namespace jitrun
