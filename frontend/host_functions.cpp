#include "frontend/host_functions.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

// See Runtime::add_function.
std::size_t size_behind(QualType type, const ASTContext& context) {
  type = type.getNonReferenceType();
  if (type->isPointerType()) type = type->getPointeeType();
  return type->isRecordType() && !type->isIncompleteType()
             ? context.getTypeSizeInChars(type).getQuantity()
             : 0;
}

bool is_llvm_intrinsic(const FunctionDecl& function) {
  const auto* label = function.getAttr<AsmLabelAttr>();
  return label != nullptr && label->getLabel().starts_with("llvm.");
}

HostFunction describe(const FunctionDecl& function) {
  ASTContext& context = function.getASTContext();
  HostFunction host{.name = function.getQualifiedNameAsString(),
                    .symbol = ASTNameGenerator(context).getName(&function),
                    .place = locate(context.getSourceManager(), function.getLocation(), "")};
  llvm::raw_string_ostream type(host.type);
  const std::unique_ptr<MangleContext> mangler(context.createMangleContext());
  mangler->mangleCXXRTTIName(
      context.getFunctionTypeWithExceptionSpec(function.getType(), EST_None).getCanonicalType(),
      type);
  host.type.erase(0, std::string_view("_ZTS").size());
  host.sizes.push_back(size_behind(function.getReturnType(), context));
  for (const ParmVarDecl* parameter : function.parameters())
    host.sizes.push_back(size_behind(parameter->getType(), context));
  return host;
}

}  // namespace

bool is_host_function(const Decl* declared) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(declared);
  return function != nullptr && !function->isDefined() && !isa<CXXMethodDecl>(function) &&
         function->getIdentifier() != nullptr && !function->isTemplateInstantiation() &&
         !is_llvm_intrinsic(*function) && !is_library(*function->getFirstDecl());
}

std::vector<HostFunction> find_host_functions(const PointsTo& points_to, bool arrays_are_remote) {
  llvm::SetVector<const FunctionDecl*> named;
  const auto note = [&](const Stmt& code) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&code); name && is_host_function(name->getDecl()))
      named.insert(cast<FunctionDecl>(name->getDecl())->getFirstDecl());
    const auto* call = dyn_cast<CallExpr>(&code);
    const auto is_array = [](const Object& object) {
      return object.kind == Object::Kind::argument;
    };
    if (arrays_are_remote && call != nullptr && is_host_function(call->getDirectCallee()) &&
        llvm::any_of(points_to.operands(*call), is_array)) {
      throw Rejection(locate(call->getDirectCallee()->getASTContext().getSourceManager(),
                             call->getBeginLoc(),
                             "a host function cannot reach an array on the GPU. Pass it elements "
                             "by value, or copy them to a local array"));
    }
    return true;
  };
  for (const FunctionDecl* function : points_to.functions()) {
    for (const Stmt* code : code_of(*function)) walk(code, note);
  }
  for (const VarDecl* global : points_to.globals()) walk(global->getAnyInitializer(), note);
  std::vector<HostFunction> found;
  for (const FunctionDecl* function : named) found.push_back(describe(*function));
  return found;
}

}  // namespace jitrun::frontend
