// Runs Clang, in this process, over source that is all in memory.
#pragma once

#include <functional>
#include <memory>

#include "runtime/contract/compiler.h"

namespace clang {
class Diagnostic;
class Preprocessor;
class Sema;
class Token;
}  // namespace clang
namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace jitrun::frontend {

/// Our headers and generated code live under this folder, which no message may show.
inline constexpr std::string_view internal_folder = "/jitrun/";

/// The language that a target's functions are written in. Each is precompiled once.
struct Dialect {
  const char* prelude;  ///< The header that every compile starts with.
  /// Numbers lambdas as NVRTC does, so that both give one name to a template's instantiation.
  bool pairs_with_nvrtc = false;
};

/// That of `__global__` source.
inline constexpr Dialect kernel_dialect{.prelude = "jitrun/grid.h"};

struct TranslationUnit {
  const Request& request;
  const Dialect& dialect;
  std::string preamble;
  std::string main;
  std::string appendix{};  ///< Generated code that follows the main file.
};

/// Follows a tolerant parse.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void attach(clang::Preprocessor& preprocessor) = 0;
  /// One that the parser is given: macros are expanded.
  virtual void saw_token(const clang::Token& token) = 0;
  virtual void saw_error(const clang::Diagnostic& error) = 0;
};

// These throw Rejection, with places in the user's files alone.

/// Calls `inspect` if the unit has no errors. Returns the warnings.
std::vector<Diagnostic> parse(const TranslationUnit& unit,
                              const std::function<void(clang::Sema&)>& inspect);
/// Goes on after any error, and takes a header that it cannot find for empty. Then calls `inspect`.
/// Returns the user's files that it read or looked for. Only passing a limit is a Rejection.
std::vector<Dependency> parse_tolerantly(const TranslationUnit& unit, Observer& observer,
                                         const std::function<void(clang::Sema&)>& inspect);
/// The main file and the user's headers as one text, with macros expanded and lines marked.
std::string flatten(const TranslationUnit& unit);
/// Unoptimised IR. With `with_lines`, instructions know their source lines.
std::unique_ptr<llvm::Module> generate_ir(const TranslationUnit& unit, llvm::LLVMContext& context,
                                          bool with_lines);

}  // namespace jitrun::frontend
