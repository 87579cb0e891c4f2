#include "runtime/source/kernel_signature.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/arrays/types.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

bool has(Tokens tokens, std::string_view text) {
  return std::ranges::find(tokens, text, &Token::text) != tokens.end();
}

std::optional<ElementType> builtin_type(std::string_view spelling) {
  if (spelling == "unsigned") return DType::uint32;
  if (spelling == "long long") return DType::int64;
  if (spelling == "size_t" || spelling == "unsigned long long") return DType::uint64;
  if (spelling == "half") return DType::float16;
  if (spelling == "char") return DType::int8;
  for (int k = 0; k < static_cast<int>(DType::record); ++k) {
    const auto dtype = static_cast<DType>(k);
    if (spelling == cpp_name(dtype) || spelling == fmt::format("{}_t", name(dtype))) return dtype;
  }
  return std::nullopt;
}

}  // namespace

KernelSignature::KernelSignature(const Entry& entry) : entry_(entry) {
  if (entry.declaration == nullptr) return;
  const std::size_t given = split_at_commas(tokenize(entry.template_arguments())).size();
  const auto declared = split_at_commas(entry.declaration->template_parameters);
  for (std::size_t k = given; k < declared.size(); ++k) {
    const Token* name = parameter_name(declared[k]);
    open_.push_back({.name = name != nullptr ? std::string(name->text) : "",
                     .has_default = has(declared[k], "=") || has(declared[k], "...")});
  }
  for (const Tokens tokens : split_at_commas(entry.declaration->parameters)) {
    if (spell(tokens) != "void") parameters_.push_back(read_parameter(tokens, parameters_.size()));
  }
  while (!open_.empty() && open_.back().has_default && !open_.back().from) open_.pop_back();
}

ParameterInfo KernelSignature::read_parameter(Tokens tokens, std::size_t index) {
  tokens = {tokens.begin(), std::ranges::find(tokens, "=", &Token::text)};
  const Token* name = parameter_name(tokens);
  std::vector<Token> type, base;
  for (const Token& token : tokens) {
    if (&token == name || is_one_of(token.text, "__restrict__ __restrict __grid_constant__"))
      continue;
    type.push_back(token);
    if (!is_one_of(token.text, "const volatile * [ ]")) base.push_back(token);
  }

  ParameterInfo param;
  param.name = name != nullptr ? name->text : fmt::format("arg{}", index);
  param.type = spell(type);
  param.read_only = has(type, "const");
  std::string element = spell(base);
  std::string rank;
  if (base.size() > 3 && base[0] == "ndarray") {
    const auto arguments = split_at_commas(Tokens(base).subspan(2, base.size() - 3));
    param.kind = Parameter::Kind::array;
    element = spell(arguments[0]);
    rank = arguments.size() > 1 ? spell(arguments[1]) : "1";
  } else if (has(type, "*") || has(type, "[")) {
    param.kind = Parameter::Kind::pointer;
  }
  param.element = builtin_type(element);

  if (element == "auto") open_.push_back({.name = "auto"});
  for (std::size_t k = open_.size(); k-- > 0;) {
    TemplateParameter& open = open_[k];
    if (open.name == rank && !rank.empty() && !open.from) open = {rank, false, index, true};
    if (open.name != element || param.variable >= 0) continue;
    param.variable = static_cast<int>(k);
    if (!open.from) open.from = index;
  }

  if (element == "auto" && param.kind == Parameter::Kind::value) param.kind = Parameter::Kind::any;
  if (param.kind == Parameter::Kind::value && !param.element && param.variable < 0) {
    param.kind = Parameter::Kind::any;  // An alias, which may be of a pointer.
  }
  return param;
}

std::string KernelSignature::instantiation(const Signature& bound) const {
  if (open_.empty()) return entry_.name;
  std::vector<std::string> arguments;
  if (!entry_.template_arguments().empty()) arguments.emplace_back(entry_.template_arguments());
  const std::string base = entry_.name.substr(0, entry_.name.find('<'));
  for (const TemplateParameter& open : open_) {
    const ParameterInfo* decider = open.from ? &bound[*open.from] : nullptr;
    const ElementType element =
        decider != nullptr ? decider->element.value_or(ElementType{}) : ElementType{};
    if (decider == nullptr || (!open.is_rank && element.dtype == DType::record)) {
      raise<ArgumentError>(
          "{0}: the arguments do not decide template parameter '{1}'. Name the instantiation, as "
          "in entry=\"{0}<...>\".",
          base, open.name);
    }
    std::string type(cpp_name(element.dtype));
    if (parameters_[*open.from].kind == Parameter::Kind::any &&
        decider->kind != Parameter::Kind::value) {
      type = fmt::format("ndarray<{}{}, {}>", decider->read_only ? "const " : "", type,
                         decider->rank.value_or(1));
    }
    arguments.push_back(open.is_rank ? std::to_string(decider->rank.value_or(1)) : type);
  }
  return fmt::format("{}<{}>", base, join(arguments));
}

}  // namespace jitrun
