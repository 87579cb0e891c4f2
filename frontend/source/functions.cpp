#include "frontend/source/functions.h"

#include <clang/AST/QualTypeNames.h>
#include <clang/Lex/Lexer.h>
#include <jitrun/error.hpp>

#include "frontend/clang/ast.h"
#include "frontend/signature.h"
#include "frontend/source/workload.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// The declaration that stands for all of a name's overloads.
struct Representative {
  const Declaration* declaration;
  const FunctionDecl* function;  // Null if Clang gave up on it.
  bool has_body;
  bool is_from_macro = false;

  auto rank() const { return std::pair(declaration->is_kernel, has_body); }
};

// For `#define NAME blur`, "NAME".
std::string macro_behind(const FunctionDecl& function) {
  const ASTContext& context = function.getASTContext();
  const SourceManager& sources = context.getSourceManager();
  const SourceLocation name = function.getLocation();
  if (name.isFileID() || !Lexer::isAtStartOfMacroExpansion(name, sources, context.getLangOpts()))
    return "";
  const CharSourceRange use = sources.getExpansionRange(name);
  if (use.getBegin() != use.getEnd()) return "";
  return qualified_name(function, Lexer::getSourceText(use, sources, context.getLangOpts()));
}

// A kernel may share its name with its launcher, or with one of CUDA's functions such as `max`.
std::string pointer_type_of(const FunctionDecl& kernel) {
  const auto found = kernel.getDeclContext()->getRedeclContext()->lookup(kernel.getDeclName());
  if (kernel.isTemplated() || kernel.isInvalidDecl() || found.isSingleResult()) return "";
  const ASTContext& context = kernel.getASTContext();
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::vector<std::string> types;
  for (const ParmVarDecl* parameter : kernel.parameters()) {
    types.push_back(TypeName::getFullyQualifiedName(parameter->getType().getUnqualifiedType(),
                                                    context, policy));
  }
  return fmt::format("void (*)({})", join(types));
}

FunctionInfo describe_function(const Representative& chosen, Sema& sema) {
  const auto& [declaration, function, has_body, is_from_macro] = chosen;
  FunctionInfo info{.name = declaration->function,
                    .place = declaration->place,
                    .is_kernel = declaration->is_kernel};
  if (function == nullptr) return info;
  info.macro_name = macro_behind(*function);
  info.is_template = function->getDescribedFunctionTemplate() != nullptr;
  info.workload = estimate_workload(*function);
  if (!info.is_kernel) return info;
  info.parameters = read_kernel_parameters(sema, *function);
  info.template_parameters = read_template_parameters(*function, info.parameters);
  info.pointer_type = pointer_type_of(*function);
  return info;
}

std::vector<Representative> choose_representatives(const ParsedSource& source) {
  const std::vector<Declaration>& all = source.transcript.outline.declarations;
  std::vector<const FunctionDecl*> parsed(all.size());
  for (const auto& [token, declaration] : source.known.declared) {
    const auto owner = source.owner(token);
    if (owner && parsed[*owner] == nullptr) parsed[*owner] = dyn_cast<FunctionDecl>(declaration);
  }
  std::vector<Representative> chosen;
  std::map<std::string_view, std::size_t> positions;
  for (const auto& [declaration, function, extent] : llvm::zip(all, parsed, source.extents)) {
    if (declaration.function.empty() || declaration.function == "main" ||
        declaration.is_specialization) {
      continue;
    }
    const Representative one{&declaration, function, extent.body != extent.last,
                             function != nullptr && function->getLocation().isMacroID() &&
                                 macro_behind(*function).empty()};
    const auto [position, is_new] = positions.try_emplace(declaration.function, chosen.size());
    if (is_new) chosen.push_back(one);
    if (one.rank() > chosen[position->second].rank()) chosen[position->second] = one;
  }
  return chosen;
}

std::set<std::string_view> used_functions(const std::vector<Declaration>& all) {
  std::set<std::string_view> used;
  for (const Declaration& user : all) {
    if (user.function == "main") continue;
    for (const int index : user.uses) {
      if (all[index].function != user.function) used.insert(all[index].function);
    }
  }
  return used;
}

// The candidates are the first of these groups that is not empty:
//   0. decorated functions and kernels    1. kernels that a macro makes
//   2. the main file's unused functions   3. unused functions that a macro makes
void mark_candidates(std::vector<FunctionInfo>& functions, std::span<const Representative> chosen,
                     const Outline& outline) {
  constexpr int none = 4;
  const std::set<std::string_view> used = used_functions(outline.declarations);
  std::vector<int> groups;
  for (const auto& [function, one] : llvm::zip(functions, chosen)) {
    const bool is_unused = !used.contains(function.name) &&
                           function.place.file == outline.files[0] && !one.declaration->is_implicit;
    const int from_macro = static_cast<int>(one.is_from_macro);
    groups.push_back(!function.decorator.empty() ? 0
                     : !one.has_body             ? none
                     : function.is_kernel        ? from_macro
                     : is_unused                 ? 2 + from_macro
                                                 : none);
  }
  if (groups.empty()) return;
  const int best = std::min(std::ranges::min(groups), none - 1);
  for (auto [function, group] : llvm::zip(functions, groups)) function.is_candidate = group == best;
}

}  // namespace

std::vector<FunctionInfo> list_functions(const ParsedSource& source, Sema& sema,
                                         std::span<const Decorator> decorators,
                                         const Files& files) {
  const Outline& outline = source.transcript.outline;
  const std::vector<Representative> chosen = choose_representatives(source);
  std::vector<FunctionInfo> functions;
  functions.reserve(chosen.size());
  for (const Representative& one : chosen) functions.push_back(describe_function(one, sema));

  for (const Decorator& decorator : decorators) {
    const auto owner = source.owner(decorator.token);
    const auto function = std::ranges::find(
        functions, owner ? outline.declarations[*owner].function : "", &FunctionInfo::name);
    if (!owner || function == functions.end() ||
        !llvm::is_contained(source.extents[*owner].outermost, decorator.token)) {
      Diagnostic error = decorator.place;
      error.message = "a decorator must stand before a free function other than main";
      throw OptionError(render(error, files));
    }
    llvm::append_range(function->decorator, decorator.options);
  }
  mark_candidates(functions, chosen, outline);

  // Source with nothing to leave out is compiled as it was just read. That spares a parse.
  const bool is_sound = source.transcript.errors.empty() && !outline.has_host_program &&
                        llvm::none_of(outline.includes, std::mem_fn(&Include::is_missing));
  for (auto [function, one] : llvm::zip(functions, chosen)) {
    if (is_sound && function.is_candidate && !function.is_kernel && one.function != nullptr)
      function.overloads = read_overloads(sema, *one.function);
  }
  return functions;
}

std::vector<std::string> list_device_variables(const ParsedSource& source, bool has_gpu) {
  std::set<int> unreachable;  // The host cannot set these.
  for (const Transcript::Specifier& specifier : source.transcript.specifiers) {
    if (is_one_of(specifier.name, "__shared__ __managed__"))
      unreachable.insert(source.owner(specifier.before).value_or(-1));
  }
  const Outline& outline = source.transcript.outline;
  std::vector<std::string> names;
  for (const auto& [token, declaration] : source.known.declared) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    const auto owner = source.owner(token);
    if (variable == nullptr || !owner || unreachable.contains(*owner) || variable->isTemplated() ||
        isa<ParmVarDecl, VarTemplateSpecializationDecl>(variable) ||
        !variable->getDeclContext()->getRedeclContext()->isFileContext() ||
        variable->getType().isConstant(source.context) ||
        (variable->hasExternalStorage() && variable->getDefinition() == nullptr)) {
      continue;
    }
    const Declaration& whole = outline.declarations[*owner];
    // A GPU's compiler may know a type that the CPU's lacks.
    if (!whole.on_device || (whole.is_broken && !has_gpu && outline.has_host_program)) continue;
    std::string name = qualified_name(*variable, variable->getName());
    if (!llvm::is_contained(names, name)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace jitrun::frontend
