#include "frontend/signature.h"

#include <clang/AST/QualTypeNames.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/Template.h>
#include <clang/Sema/TemplateDeduction.h>

#include "frontend/clang/ast.h"
#include "frontend/elements.h"
#include "frontend/records.h"
#include "runtime/arrays/types.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Kind = Parameter::Kind;

[[noreturn]] void refuse(const Decl& at, std::string message) {
  throw Rejection(
      locate(at.getASTContext().getSourceManager(), at.getLocation(), std::move(message)));
}

PrintingPolicy policy(const ASTContext& context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return policy;
}

ElementType element_type(const NamedDecl& owner, QualType type, std::string_view role) {
  const ASTContext& context = owner.getASTContext();
  const auto dtype = type->isIncompleteType() ? std::nullopt : dtype_of(context, type);
  if (!dtype) {
    refuse(owner, fmt::format("{} '{}' cannot be {}: the host passes numbers and trivially "
                              "copyable structs, and arrays of those as arguments",
                              role, owner.getNameAsString(), type.getAsString(policy(context))));
  }
  const TypeInfoChars layout = context.getTypeInfoInChars(type.getCanonicalType());
  return {*dtype, static_cast<std::uint32_t>(layout.Width.getQuantity()),
          static_cast<std::uint16_t>(layout.Align.getQuantity())};
}

// The element type and rank of an ndarray or a window that may still depend on template parameters.
std::optional<std::pair<QualType, std::optional<int>>> as_array(const ASTContext& context,
                                                                QualType type, const char* kind) {
  if (!type->isDependentType()) {
    return is_our_class(type, kind)
               ? std::optional(std::pair(element_of(type), std::optional(rank_of(type))))
               : std::nullopt;
  }
  const auto* pending = dyn_cast<TemplateSpecializationType>(type.getCanonicalType());
  const TemplateDecl* name = pending ? pending->getTemplateName().getAsTemplateDecl() : nullptr;
  if (name == nullptr || name->getName() != kind || !is_ours(*name)) return std::nullopt;
  const TemplateArgument& rank = pending->template_arguments()[1];
  std::optional<int> known;
  if (rank.getKind() == TemplateArgument::Integral) {
    known = rank.getAsIntegral().getExtValue();
  } else if (!rank.isDependent()) {
    known = rank.getAsExpr()->EvaluateKnownConstInt(context).getExtValue();
  }
  return std::pair(pending->template_arguments()[0].getAsType(), known);
}

ParameterInfo read_parameter(Sema* sema, const ParmVarDecl& parameter, QualType declared,
                             Decoration decoration) {
  const ASTContext& context = parameter.getASTContext();
  ParameterInfo param;
  param.name = parameter.getName().empty() ? fmt::format("arg{}", parameter.getFunctionScopeIndex())
                                           : parameter.getNameAsString();
  param.type = shown_type(context, declared);
  param.has_default = parameter.hasDefaultArg();
  if (parameter.isParameterPack()) refuse(parameter, "an entry cannot take a parameter pack");

  QualType element = declared.getNonReferenceType();
  const bool is_written = declared->isLValueReferenceType() && !element.isConstQualified();
  const auto window = as_array(context, element, "window");
  if (window && decoration != Decoration::stencil) {
    refuse(parameter, fmt::format("parameter '{}' is a window, which only a [[stencil]] function "
                                  "is given",
                                  param.name));
  }
  if (const auto array = window ? window : as_array(context, element, "ndarray")) {
    param.kind = Kind::array;
    std::tie(element, param.rank) = *array;
    if (window) {  // One spelling, by which the runtime knows it.
      const auto* written = declared.getNonReferenceType()->getAs<TemplateSpecializationType>();
      const bool is_direct = written != nullptr && !written->isTypeAlias();
      const QualType shown = is_direct ? written->template_arguments()[0].getAsType() : element;
      param.type = fmt::format("jitrun::window<{}, {}>", shown_type(context, shown),
                               param.rank ? std::to_string(*param.rank) : "N");
      element.addConst();
    }
    if (param.rank > max_rank)
      refuse(parameter, fmt::format("an ndarray may have at most {} dimensions", max_rank));
  } else if (element->isPointerType()) {
    param.kind = Kind::pointer;
    element = element->getPointeeType();
  } else if (is_written && decoration == Decoration::guvectorize) {
    param.kind = Kind::array;  // An output with no core dimensions.
    param.rank = 0;
  } else if (is_written && !element->isDependentType()) {
    refuse(parameter, fmt::format("parameter '{}' is a reference, but the caller would never see "
                                  "a write to it. Return the value, or use an ndarray",
                                  param.name));
  }
  element = element.getCanonicalType();
  param.read_only = param.kind != Kind::value && element.isConstant(context);
  Qualifiers ignored;
  element = context.getUnqualifiedArrayType(element, ignored);
  if (element->isDependentType()) {
    if (const auto* open = dyn_cast<TemplateTypeParmType>(element)) {
      param.variable = static_cast<int>(open->getIndex());
    }
    return param;
  }
  param.spelling = TypeName::getFullyQualifiedName(element, context, policy(context), true);
  if (param.kind == Kind::pointer) element = context.getBaseElementType(element);
  if (sema != nullptr) std::ignore = sema->isCompleteType(parameter.getLocation(), element);
  param.element =
      element->isVoidType() ? ElementType{} : element_type(parameter, element, "parameter");
  param.fields = fields_of(context, element, Signs::either);
  return param;
}

// A struct of arrays counts as one parameter for each of its members.
void add_parameter(Signature& signature, Sema* sema, const ParmVarDecl& parameter,
                   QualType declared, Decoration decoration) {
  const QualType type = declared.getNonReferenceType();
  if (sema != nullptr && !type->isDependentType())
    std::ignore = sema->isCompleteType(parameter.getLocation(), type);
  std::string fault;
  const std::vector<RecordMember> members =
      decoration == Decoration::jit ? members_of_record(parameter.getASTContext(), type, fault)
                                    : std::vector<RecordMember>();
  if (!fault.empty()) {
    refuse(parameter, fmt::format("parameter '{}' cannot be made from its members: {}",
                                  parameter.getNameAsString(), fault));
  }
  if (members.empty() || (declared->isLValueReferenceType() && !type.isConstQualified()))
    return signature.push_back(read_parameter(sema, parameter, declared, decoration));
  for (const RecordMember& member : members) {
    ParameterInfo& param =
        signature.emplace_back(read_parameter(sema, parameter, member.type, decoration));
    param.name += member.path;
    param.has_default &= &member == members.data();
    param.variable = -1;  // It would be one of the struct's template, not of the function's.
    param.before = member.before;
    param.after = member.after;
  }
}

// A call of the entry with jitrun_0, jitrun_1..., of which those of a struct of arrays make it.
std::string call_of(const std::string& entry, const Signature& signature) {
  std::vector<std::string> arguments;
  for (const auto& [k, param] : llvm::enumerate(signature))
    arguments.push_back(fmt::format("{}jitrun_{}{}", param.before, k, param.after));
  return fmt::format("::{}({})", entry, join(arguments));
}

Signature read_signature(Sema* sema, const FunctionDecl& function, ArrayRef<QualType> types,
                         Decoration decoration) {
  Signature signature;
  for (const auto& [k, parameter] : llvm::enumerate(function.parameters()))
    add_parameter(signature, sema, *parameter, k < types.size() ? types[k] : parameter->getType(),
                  decoration);
  if (signature.size() > limits::arguments) {
    refuse(function, fmt::format("an entry may have at most {} parameters", limits::arguments));
  }
  // A plain T may be a whole array, unless it is some array's element type.
  for (ParameterInfo& param : signature) {
    const auto is_element = [&](const ParameterInfo& other) {
      return other.variable == param.variable &&
             (other.kind == Kind::array || other.kind == Kind::pointer);
    };
    if (param.variable >= 0 && llvm::none_of(signature, is_element)) param.kind = Kind::any;
  }
  return signature;
}

// Clang puts `int` for a type that it does not know, so this one is shown as it is written.
void describe_unknown_type(ParameterInfo& param, const ParmVarDecl& parameter) {
  const ASTContext& context = parameter.getASTContext();
  const SourceManager& sources = context.getSourceManager();
  const auto range = CharSourceRange::getCharRange(sources.getFileLoc(parameter.getBeginLoc()),
                                                   sources.getFileLoc(parameter.getLocation()));
  param.type = trim(Lexer::getSourceText(range, sources, context.getLangOpts()));
  param.kind = param.type.find('*') != std::string::npos ? Kind::pointer : Kind::any;
  param.read_only = param.kind == Kind::pointer && param.type.starts_with("const ");
}

ParameterInfo read_kernel_parameter(Sema& sema, const ParmVarDecl& parameter,
                                    std::size_t position) {
  const ASTContext& context = sema.getASTContext();
  QualType type = parameter.getType();
  ParameterInfo param;
  param.name =
      parameter.getName().empty() ? fmt::format("arg{}", position) : parameter.getNameAsString();
  if (parameter.isInvalidDecl()) return describe_unknown_type(param, parameter), param;
  param.type = shown_type(context, type);
  if (const auto array = as_array(context, type, "ndarray")) {
    param.kind = Kind::array;
    std::tie(type, param.rank) = *array;
  } else if (type->isPointerType()) {
    param.kind = Kind::pointer;
    type = type->getPointeeType();
  }
  param.read_only = param.kind != Kind::value && type.isConstant(context);
  type = context.getBaseElementType(type);
  if (!type->isDependentType()) {
    param.element = kernel_element_type(sema, type);
    if (param.element->size != 0) param.fields = fields_of(context, type, Signs::either);
    return param;
  }
  const auto* open = type->getAs<TemplateTypeParmType>();
  if (open != nullptr) param.variable = static_cast<int>(open->getIndex());
  const bool is_auto = open != nullptr && open->getDecl() && open->getDecl()->isImplicit();
  if (param.kind == Kind::value && (open == nullptr || is_auto)) param.kind = Kind::any;
  return param;
}

// Of `ndarray<T, N>`, the position of N among the template's parameters.
std::optional<unsigned> open_rank(const ParmVarDecl& parameter) {
  const auto* array = dyn_cast<TemplateSpecializationType>(parameter.getType().getCanonicalType());
  if (array == nullptr || array->template_arguments()[1].getKind() != TemplateArgument::Expression)
    return std::nullopt;
  const auto* name =
      dyn_cast<DeclRefExpr>(array->template_arguments()[1].getAsExpr()->IgnoreParenImpCasts());
  const auto* rank = name ? dyn_cast<NonTypeTemplateParmDecl>(name->getDecl()) : nullptr;
  return rank != nullptr ? std::optional(rank->getIndex()) : std::nullopt;
}

const CallExpr& probe_call(Sema& sema) {
  ASTContext& context = sema.getASTContext();
  const NamedDecl* probe =
      context.getTranslationUnitDecl()->lookup(&context.Idents.get("jitrun_probe")).front();
  const CallExpr* call = nullptr;
  walk(probe->getAsFunction()->getBody(), [&](const Stmt& code) {
    if (call == nullptr) call = dyn_cast<CallExpr>(&code);
    return call == nullptr;
  });
  return *call;
}

const FunctionDecl* users_definition(const NamedDecl& name) {
  const FunctionDecl* function = name.getUnderlyingDecl()->getAsFunction();
  if (function != nullptr) function = function->getDefinition();
  return function != nullptr && !is_library(*function) ? function : nullptr;
}

std::string element_spelling(const ParameterInfo& param) {
  const std::string name = !param.spelling.empty() ? param.spelling
                           : param.element         ? std::string(cpp_name(param.element->dtype))
                                                   : "void";
  const char* qualifier = param.read_only ? "const " : "";
  // A declarator cannot simply follow float[4].
  if (name.ends_with(']'))
    return fmt::format("{}::jitrun::detail::NonDeduced<{}>", qualifier, name);
  return qualifier + name;
}

std::string type_spelling(const ParameterInfo& param) {
  const std::string element = element_spelling(param);
  if (param.kind == Kind::array)
    return fmt::format("::ndarray<{}, {}>", element, param.rank.value_or(1));
  return param.kind == Kind::pointer ? element + "*" : element;
}

}  // namespace

std::string shown_type(const ASTContext& context, QualType type) {
  type.removeLocalRestrict();
  std::string text = type.getAsString(policy(context));
  for (const char* spaced : {" *", " &"}) {
    if (const std::size_t at = text.find(spaced); at != std::string::npos) text.erase(at, 1);
  }
  return text;
}

std::string open_probe(const std::string& entry) {
  return fmt::format("void jitrun_probe(auto... jitrun_any) {{ ::{}(jitrun_any...); }}", entry);
}

std::vector<Signature> read_overloads(Sema& sema, const Request& request) {
  const Expr* callee = probe_call(sema).getCallee()->IgnoreParenImpCasts();
  SmallVector<NamedDecl*> found;
  TemplateArgumentListInfo given;
  if (const auto* set = dyn_cast<OverloadExpr>(callee)) {
    found.append(set->decls_begin(), set->decls_end());
    set->copyTemplateArgumentsInto(given);
  } else if (const auto* single = dyn_cast<DeclRefExpr>(callee)) {
    found.push_back(const_cast<ValueDecl*>(single->getDecl()));
  }

  std::vector<Signature> overloads;
  for (NamedDecl* candidate : found) {
    const FunctionDecl* function = users_definition(*candidate);
    if (function == nullptr) continue;
    SmallVector<QualType> types;
    if (given.size() != 0) {
      FunctionTemplateDecl* pattern = function->getDescribedFunctionTemplate();
      if (pattern == nullptr) continue;
      const LocalInstantiationScope scope(sema);
      SmallVector<DeducedTemplateArgument> deduced;
      sema::TemplateDeductionInfo info(function->getLocation());
      const Sema::SFINAETrap trap(sema, info);
      if (sema.SubstituteExplicitTemplateArguments(pattern, given, deduced, types, nullptr, info) !=
          TemplateDeductionResult::Success) {
        continue;
      }
    }
    overloads.push_back(read_signature(&sema, *function, types, request.settings.form.decoration));
  }
  if (overloads.empty()) {
    reject(request, given.size() != 0 ? "the entry's template arguments do not suit this"
                                      : "the entry is not a function with a body");
  }
  return overloads;
}

std::vector<Signature> read_overloads(Sema& sema, const FunctionDecl& function) {
  const DeclContext& scope = *function.getDeclContext()->getRedeclContext();
  if (function.isInAnonymousNamespace() || scope.isInlineNamespace()) return {};
  std::vector<Signature> overloads;
  try {
    for (const NamedDecl* name : llvm::to_vector(scope.lookup(function.getDeclName()))) {
      if (const FunctionDecl* overload = users_definition(*name))
        overloads.push_back(read_signature(&sema, *overload, {}, Decoration::jit));
    }
  } catch (const Rejection&) {  // The probe reports it, if this function is ever the entry.
    return {};
  }
  return overloads;
}

std::string bound_probe(const std::string& entry, const Signature& arguments) {
  std::vector<std::string> parameters;
  for (const ParameterInfo& param : arguments) {
    if (param.spelling.empty() && param.element && param.element->dtype == DType::record) {
      raise<ArgumentError>(
          "{0}: argument '{1}' is a struct, whose name the compiler cannot deduce from its size. "
          "Name the instantiation, as in entry=\"{0}<YourStruct>\".",
          entry, param.name);
    }
    parameters.push_back(fmt::format("{} jitrun_{}", type_spelling(param), parameters.size()));
  }
  return fmt::format("void jitrun_probe({}) {{ {}; }}", join(parameters),
                     call_of(entry, arguments));
}

const FunctionDecl& read_callee(Sema& sema, const Request& request) {
  const FunctionDecl* callee = Call(probe_call(sema)).callee;
  if (callee == nullptr || !callee->hasBody() || is_library(*callee)) {
    reject(request,
           "for these arguments, the entry's name means a function with no body "
           "in this source");
  }
  return *callee;
}

EntryPoint read_entry_point(const FunctionDecl& function, const std::string& entry,
                            std::size_t argument_count) {
  EntryPoint point;
  point.name = entry;
  point.signature = read_signature(nullptr, function, {}, Decoration::jit);
  point.signature.resize(argument_count);
  const QualType result = function.getReturnType().getNonReferenceType();
  if (holds_owning_array(result)) {
    if (const auto fault = describe_returned(function.getASTContext(), result, point))
      refuse(function, fmt::format("the result of '{}' cannot hold {}", entry, *fault));
    return point;
  }
  if (is_ndarray(result)) {
    refuse(function, fmt::format("the result of '{}' cannot be an ndarray, which does not own its "
                                 "elements. Return a jitrun::array, such as a jitrun::copy of it",
                                 entry));
  }
  if (!result->isVoidType()) point.result = element_type(function, result, "the result of");
  point.result_fields = fields_of(function.getASTContext(), result, Signs::exact);
  return point;
}

Signature read_kernel_parameters(Sema& sema, const FunctionDecl& kernel) {
  Signature signature;
  for (const ParmVarDecl* parameter : kernel.parameters())
    signature.push_back(read_kernel_parameter(sema, *parameter, signature.size()));
  return signature;
}

ElementType kernel_element_type(Sema& sema, QualType type) {
  const ASTContext& context = sema.getASTContext();
  type = context.getBaseElementType(type);
  if (!type->isObjectType() || type->containsErrors() || !sema.isCompleteType({}, type)) return {};
  if (const TagDecl* tag = type->getAsTagDecl(); tag != nullptr && tag->isInvalidDecl()) return {};
  if (type->isPointerType()) return DType::uint64;
  const TypeInfoChars layout = context.getTypeInfoInChars(type.getCanonicalType());
  return {dtype_of(context, type).value_or(DType::record),
          static_cast<std::uint32_t>(layout.Width.getQuantity()),
          static_cast<std::uint16_t>(layout.Align.getQuantity())};
}

std::vector<TemplateParameter> read_template_parameters(const FunctionDecl& kernel,
                                                        const Signature& parameters) {
  std::vector<TemplateParameter> all;
  const FunctionTemplateDecl* pattern = kernel.getDescribedFunctionTemplate();
  if (pattern == nullptr) return all;
  for (const NamedDecl* declared : *pattern->getTemplateParameters()) {
    const auto* type = dyn_cast<TemplateTypeParmDecl>(declared);
    const auto* value = dyn_cast<NonTypeTemplateParmDecl>(declared);
    all.push_back({.name = declared->isImplicit() ? "auto" : declared->getNameAsString(),
                   .has_default = declared->isParameterPack() ||
                                  (type != nullptr && type->hasDefaultArgument()) ||
                                  (value != nullptr && value->hasDefaultArgument())});
  }
  for (int k = static_cast<int>(parameters.size()) - 1; k >= 0; --k) {  // The first one decides.
    if (parameters[k].variable >= 0) all.at(parameters[k].variable).decided_by = k;
    if (parameters[k].kind != Kind::array) continue;
    if (const auto rank = open_rank(*kernel.getParamDecl(k)))
      all.at(*rank) = {all.at(*rank).name, false, k, true};
  }
  return all;
}

std::string entry_thunk(const EntryPoint& entry, const std::vector<bool>& alone,
                        bool states_unit_stride) {
  std::string pointers, addresses, locals;
  for (std::size_t k = 0; k < entry.signature.size(); ++k) {
    const ParameterInfo& param = entry.signature[k];
    const std::string element = element_spelling(param);
    std::string value = fmt::format("jitrun_data{}", k);
    if (param.kind == Kind::value) {
      value = fmt::format("::jitrun::detail::read_value<{}>(jitrun_slots[{}])", element, k);
    } else {
      pointers += fmt::format(", {}* {} {}", element, alone[k] ? "__restrict" : "", value);
      addresses += fmt::format(", ({}*)jitrun_slots[{}].data", element, k);
    }
    if (param.kind == Kind::array) {
      value = fmt::format("::jitrun::detail::Arrays::make<{}, {}>(jitrun_slots[{}], {})", element,
                          param.rank.value_or(1), k, value);
      if (states_unit_stride)
        value = fmt::format("::jitrun::detail::Arrays::with_unit_stride<true>({})", value);
    }
    locals += fmt::format("  auto jitrun_{} = {};\n", k, value);
  }
  std::string call = call_of(entry.name, entry.signature);
  if (entry.result.size != 0 || entry.returned.size != 0) {
    call = fmt::format("::jitrun::detail::{}_result(jitrun_out, {})",
                       entry.returned.size != 0 ? "hand_over" : "write", call);
  }
  return fmt::format(R"(
const ::jitrun::abi::Services* jitrun_services;
static void jitrun_call(const ::jitrun::abi::Slot* jitrun_slots, void* jitrun_out{}) {{
{}  [[clang::always_inline]] {};
}}
extern "C" void jitrun_entry(const ::jitrun::abi::Slot* jitrun_slots, void* jitrun_out) {{
  jitrun_call(jitrun_slots, jitrun_out{});
}}
)",
                     pointers, locals, call, addresses);
}

std::string pointer_thunk(const EntryPoint& entry, bool is_direct) {
  std::vector<std::string> parameters;
  std::string slots;
  for (const auto& [k, param] : llvm::enumerate(entry.signature)) {
    parameters.push_back(fmt::format("{} jitrun_{}", type_spelling(param), k));
    slots += fmt::format("{{(void*){}jitrun_{}}}, ", param.kind == Kind::value ? "&" : "", k);
  }
  const std::string call = call_of(entry.name, entry.signature);
  const std::string body =
      is_direct ? "return " + call + ";"
                : fmt::format(
                      "const ::jitrun::abi::Slot jitrun_slots[] = {{{}{{}}}};"
                      "return ::jitrun::detail::call_with_services<decltype({})>(jitrun_caller, "
                      "jitrun_slots);",
                      slots, call);
  return fmt::format(R"(
[[gnu::visibility("protected")]] const ::jitrun::abi::Caller* jitrun_caller;
extern "C" [[gnu::visibility("protected")]] auto jitrun_pointer({}) {{ {} }}
)",
                     join(parameters), body);
}

}  // namespace jitrun::frontend
