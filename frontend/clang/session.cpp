#include "frontend/clang/session.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/IR/Module.h>
#include <mutex>

#include "frontend/clang/constant_divisors.h"
#include "frontend/clang/file_system.h"
#include "frontend/clang/messages.h"
#include "frontend/clang/system_headers.h"
#include "frontend/clang/unwinding.h"
#include "frontend/isolation.h"
#include "runtime/support/limits.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

constexpr const char* precompiled_path = "/jitrun/prelude.pch";
constexpr const char* preamble_path = "/jitrun/preamble.h";
constexpr std::string_view kernel_prelude = kernel_dialect.prelude;

// The same for every compile, so that one precompiled prelude serves all. Options that change code
// are applied to the IR instead.
constexpr std::string_view fixed_flags =
    "-std=c++20 -fno-cxx-modules -fgnuc-version=4.2.1 -fc++-static-destructors=none "
    "-nostdsysteminc "
    "-nobuiltininc -O2 -disable-llvm-passes -ffp-contract=off -mrelocation-model pic -pic-level 2 "
    "-fvisibility=hidden -funwind-tables=2 -discard-value-names -disable-llvm-verifier "
    "-disable-pragma-debug-crash -ferror-limit 5 -ftemplate-backtrace-limit=6 "
    "-fno-caret-diagnostics "
    "-Werror=deprecated-comma-subscript -Wsource-uses-openmp "
    "-Werror=return-type -Wno-division-by-zero -Wno-unused-value -Wno-invalid-constexpr "
    "-Wno-pragma-once-outside-header";

// For `__global__` source: properties for the built-in indices, and leave for what NVRTC allows.
constexpr std::string_view kernel_flags =
    "-fdeclspec -Wno-error=c++11-narrowing -Wno-error=parentheses -Wno-error=return-type "
    "-Wno-error=deprecated-comma-subscript -Wno-register -fno-strict-return";

std::vector<std::string> arguments_for(const Dialect& dialect, const Request& request) {
  const Processor& processor = request.machine.processor;
  const bool has_system_headers = request.settings.system_headers;
  std::vector<std::string> arguments{"-triple", processor.triple, "-target-cpu", processor.name};
  for (const std::string& feature : processor.features) {
    arguments.insert(arguments.end(), {"-target-feature", feature});
  }
  for (const std::string_view flag : split(fixed_flags, ' ')) arguments.emplace_back(flag);
  if (dialect.prelude == kernel_prelude) {
    for (const std::string_view flag : split(kernel_flags, ' ')) arguments.emplace_back(flag);
    arguments.insert(arguments.end(), {"-I", fmt::format("{}/jitrun/toolkit", header_folder)});
  } else {  // Destructors run when a call fails, even where source can neither throw nor catch.
    arguments.insert(arguments.end(),
                     {"-fexceptions", has_system_headers ? "-fcxx-exceptions" : "-U__EXCEPTIONS"});
  }
  if (has_system_headers) {
    arguments.insert(arguments.end(), {"-D__JITRUN_SYSTEM_HEADERS__",
                                       fmt::format("-fmacro-prefix-map={}=", system_folder)});
  } else {
    arguments.emplace_back("-fno-rtti");
  }
  arguments.insert(arguments.end(), {"-x", "c++", "-I", std::string(header_folder)});
  // CUDA mode would number lambdas too, but it also changes overload resolution.
  if (dialect.pairs_with_nvrtc) arguments.emplace_back("-fsycl-is-host");
  return arguments;
}

// Clang then reports nothing more, and instantiates nothing more. Unlike abandon(), that frees all.
void stop(clang::DiagnosticsEngine& engine, const std::string& reason) {
  engine.Report(engine.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0")) << reason;
}

class InstantiationWatcher final : public clang::TemplateInstantiationCallback {
 public:
  explicit InstantiationWatcher(std::size_t limit) : limit_(limit) {}

 private:
  void initialize(const clang::Sema&) override {}
  void finalize(const clang::Sema&) override {}
  void atTemplateBegin(const clang::Sema& sema, const clang::Sema::CodeSynthesisContext&) override {
    check_limits();
    if (++steps_ < limit_) return;
    const std::string reason =
        fmt::format("the source needs over {} template instantiations", limit_);
    if (steps_ > 2 * limit_) abandon(reason);
    if (steps_ == limit_) stop(sema.getDiagnostics(), reason);
  }
  void atTemplateEnd(const clang::Sema&, const clang::Sema::CodeSynthesisContext&) override {}

  std::size_t limit_, steps_ = 0;
};

class TokenWatcher {
 public:
  TokenWatcher(clang::Preprocessor& preprocessor, Observer* observer)
      : preprocessor_(preprocessor), observer_(observer) {
    preprocessor.setPreprocessToken(true);  // Macro arguments can explode before any token is out.
  }

  void operator()(const clang::Token& token) {
    check_limits();
    const bool is_for_parser =
        std::exchange(parsed_, preprocessor_.getTokenCount()) != preprocessor_.getTokenCount();
    run_ = token.isOneOf(clang::tok::semi, clang::tok::comma) ? 0 : run_ + 1;
    if (!stopped_ && (run_ > limits::tokens_per_expression || ++total_ > limits::tokens)) {
      const std::string reason =
          total_ > limits::tokens
              ? fmt::format("the source expands to over {} tokens", limits::tokens)
              : fmt::format("an expression has over {} tokens", limits::tokens_per_expression);
      if (!is_for_parser) abandon(reason);
      stop(preprocessor_.getDiagnostics(), reason);
      stopped_ = true;
    }
    // The parser takes this for the end of the file, and returns.
    if (stopped_ && is_for_parser) const_cast<clang::Token&>(token).setKind(clang::tok::eof);
    if (observer_ != nullptr && is_for_parser) observer_->saw_token(token);
  }

 private:
  clang::Preprocessor& preprocessor_;
  Observer* observer_;
  std::size_t total_ = 0, run_ = 0;
  unsigned parsed_ = 0;
  bool stopped_ = false;
};

// Gives errors to an observer, rather than to the consumer for which they would fail the compile.
class ErrorDiverter final : public clang::DiagnosticConsumer {
 public:
  ErrorDiverter(Observer& observer, DiagnosticConsumer& strict)
      : observer_(observer), strict_(strict) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    if (info.getID() >= clang::diag::DIAG_UPPER_LIMIT) {  // It is from stop().
      DiagnosticConsumer::HandleDiagnostic(level, info);
      strict_.HandleDiagnostic(level, info);
    } else if (level >= clang::DiagnosticsEngine::Error) {
      observer_.saw_error(info);
    }
  }

 private:
  Observer& observer_;
  DiagnosticConsumer& strict_;
};

// Any of Clang's actions, within our limits.
template <class Action>
class Watched : public Action {
 public:
  using Action::Action;

  Observer* observer = nullptr;  // With one, the parse is tolerant.
  std::size_t most_instantiations = limits::instantiations;

  void ExecuteAction() override {
    clang::CompilerInstance& instance = this->getCompilerInstance();
    clang::Preprocessor& preprocessor = instance.getPreprocessor();
    preprocessor.setTokenWatcher(TokenWatcher(preprocessor, observer));
    if (observer != nullptr) {
      clang::DiagnosticsEngine& engine = instance.getDiagnostics();
      engine.setClient(new ErrorDiverter(*observer, *engine.getClient()), /*ShouldOwnClient=*/true);
      preprocessor.SetSuppressIncludeNotFoundError(true);
      observer->attach(preprocessor);
    }
    if (instance.hasASTConsumer()) {
      instance.createSema(this->getTranslationUnitKind(), nullptr);
      instance.getSema().TemplateInstCallbacks.push_back(
          std::make_unique<InstantiationWatcher>(most_instantiations));
    }
    Action::ExecuteAction();
  }
};

std::vector<Diagnostic> execute(clang::FrontendAction& action,
                                const std::vector<std::string>& arguments,
                                const llvm::IntrusiveRefCntPtr<FileSystem>& files,
                                const Diagnostic& anchor) {
  MessageCollector messages(anchor);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &messages, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, engine)) {
    invocation->getDiagnosticOpts().ShowCarets = false;  // Or Clang prints a count of errors.
    clang::CompilerInstance instance(std::move(invocation));
    instance.setVirtualFileSystem(files);
    instance.createDiagnostics(&messages, false);
    instance.ExecuteAction(action);
  }
  return messages.conclude();
}

class PrecompileAction final : public clang::ASTFrontendAction {
 public:
  std::shared_ptr<clang::PCHBuffer> buffer = std::make_shared<clang::PCHBuffer>();

 private:
  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        llvm::StringRef) override {
    instance.getLangOpts().CompilingPCH = true;
    return std::make_unique<clang::PCHGenerator>(
        instance.getPreprocessor(), instance.getModuleCache(), precompiled_path, "", buffer,
        instance.getCodeGenOpts(), llvm::ArrayRef<std::shared_ptr<clang::ModuleFileExtension>>());
  }
};

// Parsing the prelude would take most of the time of each of a compile's passes.
const std::string& precompiled(const Dialect& dialect, const Request& request) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::string, std::string>;
  const std::scoped_lock lock(mutex);
  std::string& bytes = known[dialect.prelude + request.machine.processor.name +
                             join(request.machine.processor.features)];
  if (!bytes.empty()) return bytes;

  std::vector<std::string> arguments = arguments_for(dialect, request);
  arguments.push_back(fmt::format("{}/{}", header_folder, dialect.prelude));
  const auto precompile = [&] {
    PrecompileAction action;
    execute(action, arguments, llvm::makeIntrusiveRefCnt<FileSystem>(nullptr), {});
    return std::string(action.buffer->Data.data(), action.buffer->Data.size());
  };
  const auto key = CacheKey(CacheKey::prelude, dialect.prelude).add("flags", join(arguments));
  return bytes = request.disk_cache ? request.disk_cache(key, precompile) : precompile();
}

// Its headers are for NVRTC to find, even where the user names their folder.
bool is_cuda_toolkit(const std::string& folder, const Files& files) {
  std::error_code ignored;
  return std::filesystem::exists(files.folder() / folder / "cuda_runtime_api.h", ignored);
}

struct IncludePath {
  std::vector<std::string> user, system;
};

IncludePath include_path(const Request& request) {
  const Processor& processor = request.machine.processor;
  const bool has_system_headers = request.settings.system_headers;
  IncludePath path{{std::string(Files::memory_folder)}, {}};
  for (const std::string& folder : request.settings.include_dirs) {
    if (has_system_headers && is_system_directory(folder, processor)) {
      path.system.push_back(fmt::format("{}{}", system_folder, Files::identity(folder)));
    } else if (!is_cuda_toolkit(folder, request.files)) {
      path.user.push_back(folder);
    }
  }
  if (has_system_headers) llvm::append_range(path.system, system_include_path(processor));
  return path;
}

template <class Action>
std::vector<Diagnostic> compile(const TranslationUnit& unit, Watched<Action>& action,
                                std::string_view extra_flags,
                                std::vector<Dependency>* dependencies = nullptr) {
  const Request& request = unit.request;
  if (request.settings.system_headers) action.most_instantiations = limits::system_instantiations;
  const std::string main =
      fmt::format("{}\n\n#line 1 \"{}generated\"\n{}", unit.main, internal_folder, unit.appendix);
  const auto files =
      llvm::makeIntrusiveRefCnt<FileSystem>(&request.files, request.settings.system_headers);
  for (const SourceFile& file : request.source.texts) files->add(file.path, file.text);
  files->add(request.source.texts[0].path, main);
  files->add(preamble_path, unit.preamble);

  std::vector<std::string> arguments = arguments_for(unit.dialect, request);
  // A precompiled prelude would not notice a change to the system's headers.
  if (action.usesPreprocessorOnly() || request.settings.system_headers) {
    arguments.insert(arguments.end(), {"-include", unit.dialect.prelude});
  } else {
    // It has the predefined macros too.
    files->add(precompiled_path, precompiled(unit.dialect, request));
    arguments.insert(arguments.end(),
                     {"-undef", "-fno-validate-pch", "-include-pch", precompiled_path});
  }
  arguments.insert(arguments.end(), {"-include", preamble_path});
  const auto [user, system] = include_path(request);
  for (const std::string& folder : user) arguments.insert(arguments.end(), {"-I", folder});
  for (const std::string& folder : system) arguments.insert(arguments.end(), {"-isystem", folder});
  for (const std::string_view flag : split(extra_flags, ' ')) arguments.emplace_back(flag);
  const std::string& path = request.source.texts[0].path;
  arguments.push_back(path.starts_with('-') ? "./" + path : path);

  std::vector<Diagnostic> warnings = execute(action, arguments, files, request.anchor);
  if (dependencies != nullptr) *dependencies = files->dependencies();
  return warnings;
}

class InspectAction : public clang::SyntaxOnlyAction {
 public:
  explicit InspectAction(const std::function<void(clang::Sema&)>& inspect) : inspect_(inspect) {}
  std::exception_ptr thrown;  // Clang's frames cannot pass an exception on.

  void ExecuteAction() override {
    SyntaxOnlyAction::ExecuteAction();
    if (getCompilerInstance().getDiagnosticClient().getNumErrors() != 0) return;
    try {
      inspect_(getCompilerInstance().getSema());
    } catch (...) {
      thrown = std::current_exception();
    }
  }

 private:
  const std::function<void(clang::Sema&)>& inspect_;
};

class GenerateAction : public clang::EmitLLVMOnlyAction {
 public:
  GenerateAction(llvm::LLVMContext* context, bool has_checks)
      : EmitLLVMOnlyAction(context), has_checks_(has_checks) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(make_divisor_hider(instance.getASTContext()));
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(instance, file));
    return with_unwinding(std::move(consumers), has_checks_);
  }

 private:
  bool has_checks_;
};

class PreprocessAction : public clang::PreprocessorFrontendAction {
 public:
  explicit PreprocessAction(bool keeps_macros) : keeps_macros_(keeps_macros) {}
  std::string text;

  void ExecuteAction() override {
    clang::PreprocessorOutputOptions options;
    options.ShowCPP = options.ShowComments = options.UseLineDirectives = 1;
    options.ShowMacros = keeps_macros_;
    llvm::raw_string_ostream out(text);
    clang::DoPrintPreprocessedInput(getCompilerInstance().getPreprocessor(), &out, options);
  }

 private:
  bool keeps_macros_;
};

}  // namespace

std::vector<Diagnostic> parse(const TranslationUnit& unit,
                              const std::function<void(clang::Sema&)>& inspect) {
  Watched<InspectAction> action(inspect);
  std::vector<Diagnostic> warnings = compile(unit, action, "-Wuninitialized");
  if (action.thrown) std::rethrow_exception(action.thrown);
  return warnings;
}

std::vector<Dependency> parse_tolerantly(const TranslationUnit& unit, Observer& observer,
                                         const std::function<void(clang::Sema&)>& inspect) {
  Watched<InspectAction> action(inspect);
  action.observer = &observer;
  std::vector<Dependency> dependencies;
  compile(unit, action, "-w -ferror-limit 0 -fno-spell-checking", &dependencies);
  if (action.thrown) std::rethrow_exception(action.thrown);
  return dependencies;
}

std::string flatten(const TranslationUnit& unit) {
  // The user's macros may configure a system header.
  Watched<PreprocessAction> action(/*keeps_macros=*/unit.request.settings.system_headers);
  compile(unit, action, "-w");
  std::vector<std::string> folders = include_path(unit.request).system;
  folders.emplace_back(header_folder);
  std::ranges::sort(folders, std::greater());  // A folder comes before its parent.
  std::string text;
  bool in_user_file = false;
  for (const std::string_view line : split(action.text, '\n')) {
    if (line.starts_with("#line ")) {
      const std::string_view file = line.substr(line.find('"') + 1);
      const auto home = llvm::find_if(folders, [&](auto& f) { return file.starts_with(f + "/"); });
      if (in_user_file && home != folders.end()) {
        const std::string_view name = file.substr(home->size() + 1);
        text += fmt::format("#include <{}>\n", name.substr(0, name.size() - 1));
      }
      in_user_file = !file.starts_with(internal_folder) && !file.starts_with("<built-in>") &&
                     !file.starts_with("<command line>");
    }
    if (in_user_file) text.append(line).append("\n");
  }
  return text;
}

std::unique_ptr<llvm::Module> generate_ir(const TranslationUnit& unit, llvm::LLVMContext& context,
                                          bool with_lines) {
  const Settings& settings = unit.request.settings;
  std::string flags = "-w -dwarf-version=5";
  if (settings.debug || settings.boundscheck) {  // The check names local arrays.
    flags += " -debug-info-kind=constructor";
  } else if (with_lines || settings.lineinfo || settings.racecheck) {
    flags += " -debug-info-kind=line-tables-only";
  }
  if (settings.racecheck && unit.dialect.prelude == kernel_prelude)
    flags += " -include jitrun/watch_returns.h";
  Watched<GenerateAction> action(&context, settings.boundscheck || settings.check_division);
  compile(unit, action, flags);
  return action.takeModule();
}

}  // namespace jitrun::frontend
