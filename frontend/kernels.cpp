#include "frontend/kernels.h"

#include <clang/AST/Attr.h>
#include <clang/Sema/Sema.h>

#include "frontend/clang/ast.h"
#include "frontend/prelude.h"
#include "frontend/signature.h"
#include "runtime/arrays/types.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr const char* no_ptx =
    "inline PTX is not supported on CPU targets. Put an alternative under #ifdef __JITRUN_CPU__";
constexpr const char* no_launch =
    "dynamic parallelism is not supported: launch each kernel from the host";

const AnnotateAttr* annotation(const FunctionDecl& function, StringRef name) {
  for (const AnnotateAttr* attribute :
       function.getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
    if (attribute->getAnnotation() == name) return attribute;
  }
  return nullptr;
}

// The initialiser of `__shared__ int n = 0` would never run.
bool is_initialised_shared(const Decl* declaration) {
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (variable == nullptr || variable->getTLSKind() == VarDecl::TLS_None || !variable->hasInit())
    return false;
  const auto* construction = dyn_cast<CXXConstructExpr>(variable->getInit()->IgnoreImplicit());
  return construction == nullptr || construction->getParenOrBraceRange().isValid();
}

// Finds what a CPU cannot run in the code that a kernel leads to.
class ReachableCode {
 public:
  static void check(const FunctionDecl& kernel) {
    ReachableCode code(kernel.getASTContext().getSourceManager());
    code.add(kernel);
    for (std::size_t k = 0; k < code.parts_.size(); ++k)
      walk(code.parts_[k], [&](const Stmt& part) { return code.visit(part), true; });
  }

 private:
  explicit ReachableCode(const SourceManager& sources) : sources_(sources) {}

  [[noreturn]] void refuse(SourceLocation at, std::string why) const {
    throw Rejection(locate(sources_, at, std::move(why)));
  }

  void add(const FunctionDecl& function) {
    const FunctionDecl* definition = function.getDefinition();
    if (definition == nullptr) return;
    parts_.insert(definition->getBody());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) {
      for (const CXXCtorInitializer* member : constructor->inits())
        parts_.insert(member->getInit());
    }
  }

  // No expression names an object's destructor, or the overrides that a virtual call reaches.
  void add_unnamed_methods(QualType type) {
    const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record == nullptr || !record->hasDefinition()) return;
    for (const CXXMethodDecl* method : record->methods()) {
      if (method->isVirtual() || isa<CXXDestructorDecl>(method)) add(*method);
    }
  }

  void use(const ValueDecl* used, SourceLocation at) {
    if (is_initialised_shared(used))
      refuse(used->getLocation(), "a __shared__ variable cannot have an initialiser");
    if (const auto* variable = dyn_cast<VarDecl>(used); variable && variable->hasGlobalStorage())
      parts_.insert(variable->getAnyInitializer());
    const auto* function = dyn_cast<FunctionDecl>(used);
    if (function == nullptr) return;
    if (annotation(*function, "jitrun.kernel") != nullptr) refuse(at, no_launch);
    if (!function->isDefined() && !function->isExternC() && !function->isPureVirtual() &&
        !function->isTrivial() && !is_library(*function)) {
      refuse(at, fmt::format("'{}' is called but never defined", function->getNameAsString()));
    }
    add(*function);
  }

  void visit(const Stmt& code) {
    const auto* assembly = dyn_cast<GCCAsmStmt>(&code);
    if (assembly != nullptr && !trim(assembly->getAsmString()).empty())
      refuse(assembly->getAsmLoc(), no_ptx);
    if (const auto* name = dyn_cast<DeclRefExpr>(&code)) use(name->getDecl(), name->getLocation());
    if (const auto* member = dyn_cast<MemberExpr>(&code))
      use(member->getMemberDecl(), member->getMemberLoc());
    if (const auto* made = dyn_cast<CXXConstructExpr>(&code))
      use(made->getConstructor(), made->getLocation());
    if (isa<CXXConstructExpr, InitListExpr>(code) && !cast<Expr>(code).getType().isNull())
      add_unnamed_methods(cast<Expr>(code).getType());
    if (const auto* expression = dyn_cast<Expr>(&code))
      parts_.insert(stood_for(*expression).value_or(nullptr));
  }

  const SourceManager& sources_;
  llvm::SetVector<const Stmt*> parts_;  // Null stands for nothing.
};

// Clang stumbles over CUDA's syntax, and over PTX's operands, without knowing what they are.
void name_features(const Request& request, Rejection& rejection) {
  Diagnostic error = rejection.diagnostics.front();
  if (error.message.find("'kernel_address'") != std::string::npos)
    reject(request, "the entry is not one __global__ kernel. Check its name");
  const auto file = std::ranges::find(request.source.texts, error.file, &SourceFile::path);
  if (file == request.source.texts.end() || error.line < 1) return;
  const auto lines = split(file->text, '\n');
  const auto says = [&](const char* text) { return error.message.find(text) != std::string::npos; };
  if (says(" in asm") || says(" asm ") || says("inline assembly")) {
    error.message = no_ptx;
  } else if (std::cmp_less_equal(error.line, lines.size()) &&
             lines[error.line - 1].find("<<<") != std::string_view::npos) {
    error.message = no_launch;
  } else {
    return;
  }
  rejection.diagnostics = {std::move(error)};
}

const VarDecl& generated_variable(ASTContext& context, const std::string& name) {
  return *context.getTranslationUnitDecl()->lookup(&context.Idents.get(name)).find_first<VarDecl>();
}

std::string kernel_constant(std::size_t k) { return fmt::format("jitrun_kernel{}", k); }
std::string thread_symbol(std::size_t k) { return fmt::format("jitrun_thread{}", k); }
std::string variable_symbol(std::size_t k) { return fmt::format("jitrun_variable{}", k); }

KernelProgram::Kernel read_kernel(Sema& sema, const Request& request, const std::string& name,
                                  std::size_t k) {
  ASTContext& context = sema.getASTContext();
  const APValue* address = generated_variable(context, kernel_constant(k)).evaluateValue();
  const FunctionDecl* function =
      cast<FunctionDecl>(address->getLValueBase().get<const ValueDecl*>())->getDefinition();
  if (function == nullptr || annotation(*function, "jitrun.kernel") == nullptr)
    reject(request, fmt::format("'{}' is not a __global__ kernel with a body", name));
  if (function->getNumParams() > limits::arguments)
    reject(request, fmt::format("a kernel may have at most {} parameters", limits::arguments));
  ReachableCode::check(*function);

  KernelProgram::Kernel kernel{.entry = {.name = name, .symbol = thread_symbol(k)}};
  for (const ParmVarDecl* parameter : function->parameters()) {
    if (!parameter->getType()->isReferenceType()) continue;
    throw Rejection(
        locate(context.getSourceManager(), parameter->getLocation(),
               "a __global__ kernel cannot take a reference. Pass a value or a pointer"));
  }
  kernel.entry.signature = read_kernel_parameters(sema, *function);
  if (const AnnotateAttr* bound = annotation(*function, "jitrun.threads"))
    kernel.launch_bound = (*bound->args_begin())->EvaluateKnownConstInt(context).getZExtValue();
  return kernel;
}

DeviceVariable read_variable(Sema& sema, const std::string& name, std::size_t k) {
  ASTContext& context = sema.getASTContext();
  const QualType type = generated_variable(context, variable_symbol(k)).getType()->getPointeeType();
  const ConstantArrayType* array = context.getAsConstantArrayType(type);
  const auto size = array != nullptr ? context.getConstantArrayElementCount(array) : 1;
  return {{name, kernel_element_type(sema, type), static_cast<std::int64_t>(size)},
          variable_symbol(k)};
}

std::string appendix_for(const KernelSet& set) {
  std::string text =
      "const bool jitrun::detail::unit_stride = false;\n"
      "const ::jitrun::abi::Services* jitrun_services;\n";
  for (std::size_t k = 0; k < set.kernels.size(); ++k) {
    text += fmt::format(R"(
constexpr auto {0} = ::jitrun::detail::kernel_address({1});
extern "C" void {2}(const ::jitrun::abi::Slot* jitrun_slots) {{
  ::jitrun::detail::call_kernel<{0}>(decltype({0})(), jitrun_slots);
}})",
                        kernel_constant(k), set.kernels[k].address(), thread_symbol(k));
  }
  for (std::size_t k = 0; k < set.variables.size(); ++k) {
    text += fmt::format("\nextern \"C\" auto* const {} = __builtin_addressof(::{});",
                        variable_symbol(k), set.variables[k]);
  }
  return text;
}

}  // namespace

Signature types_named_in(const KernelSet& set) {
  Signature named;
  for (const KernelSet::Kernel& kernel : set.kernels) {
    for (const DType dtype :
         {DType::float16, DType::bfloat16, DType::complex64, DType::complex128}) {
      if (kernel.name.find(cpp_name(dtype)) != std::string::npos)
        named.emplace_back().element = dtype;
    }
  }
  return named;
}

KernelProgram translate_kernels(const Request& request, const KernelSet& set) {
  KernelProgram result;
  Program& program = result.program;
  program.preamble = header_preamble(request, types_named_in(set), false) +
                     macro_preamble(request.settings) + std::string(as_if_nvrtc);
  program.text = request.source.texts[0].text;
  program.appendix = appendix_for(set);
  program.arguments_overlap = true;  // Besides, CUDA code reads memory as any type that it likes.
  const auto read = [&](Sema& sema) {
    for (const KernelSet::Kernel& kernel : set.kernels)
      result.kernels.push_back(read_kernel(sema, request, kernel.name, result.kernels.size()));
    for (const std::string& name : set.variables)
      result.variables.push_back(read_variable(sema, name, result.variables.size()));
  };
  try {
    program.warnings =
        parse({request, kernel_dialect, program.preamble, program.text, program.appendix}, read);
  } catch (Rejection& rejection) {
    name_features(request, rejection);
    throw;
  }
  return result;
}

}  // namespace jitrun::frontend
