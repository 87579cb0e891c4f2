#include "runtime/dispatch/kernel_signature.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/arrays/types.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

int count_arguments(std::string_view list) {
  int count = static_cast<int>(!list.empty());
  for (int depth = 0; const char c : list) {
    if (std::string_view("(<[{").find(c) != std::string_view::npos) ++depth;
    if (std::string_view(")>]}").find(c) != std::string_view::npos) --depth;
    if (c == ',' && depth == 0) ++count;
  }
  return count;
}

}  // namespace

KernelSignature::KernelSignature(const Entry& entry)
    : entry_(entry), parameters_(entry.info->parameters), open_(entry.info->template_parameters) {
  const int given = count_arguments(entry.template_arguments());
  open_ = open_.subspan(std::min<std::size_t>(given, open_.size()));
  while (!open_.empty() && open_.back().has_default && open_.back().decided_by < 0)
    open_ = open_.first(open_.size() - 1);
  for (ParameterInfo& param : parameters_) {
    if (param.variable < 0 || param.variable >= given) continue;
    param.variable = -1;
    if (param.kind == Parameter::Kind::value) param.kind = Parameter::Kind::any;
  }
}

std::string KernelSignature::instantiation(const Signature& bound) const {
  if (open_.empty()) return entry_.name;
  std::vector<std::string> arguments;
  if (!entry_.template_arguments().empty()) arguments.emplace_back(entry_.template_arguments());
  const std::string base = entry_.name.substr(0, entry_.name.find('<'));
  for (const TemplateParameter& open : open_) {
    const ParameterInfo* decider = open.decided_by >= 0 ? &bound[open.decided_by] : nullptr;
    const ElementType element =
        decider != nullptr ? decider->element.value_or(ElementType{}) : ElementType{};
    if (decider == nullptr || (!open.is_rank && element.dtype == DType::record)) {
      raise<ArgumentError>(
          "{0}: the arguments do not decide template parameter '{1}'. Name the instantiation, as "
          "in entry=\"{0}<...>\".",
          base, open.name);
    }
    std::string type(cpp_name(element.dtype));
    if (parameters_[open.decided_by].kind == Parameter::Kind::any &&
        decider->kind != Parameter::Kind::value) {
      type = fmt::format("ndarray<{}{}, {}>", decider->read_only ? "const " : "", type,
                         decider->rank.value_or(1));
    }
    arguments.push_back(open.is_rank ? std::to_string(decider->rank.value_or(1)) : type);
  }
  return fmt::format("{}<{}>", base, join(arguments));
}

}  // namespace jitrun
