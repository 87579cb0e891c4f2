// What the runtime needs of the compiler plug-in, which it opens on the first cache miss.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/cache/key.h"
#include "runtime/contract/backend.h"
#include "runtime/contract/files.h"
#include "runtime/contract/module_info.h"

namespace jitrun {

/// A parameter's value that `specialize` compiles in.
struct FixedValue {
  std::string parameter;
  std::string literal;
};

/// The part of a source that one compile is about.
struct Selection {
  std::shared_ptr<const ModuleInfo> module;
  std::vector<std::string> entries;
  std::vector<FixedValue> constants;      ///< For the first entry.
  std::string appendix;                   ///< Generated code that follows the main file.
  std::vector<std::string_view> headers;  ///< Those of ours that the appendix needs.
};

/// That part as text, in which every line keeps its number.
struct PreparedSource {
  /// The main file first, then the user's headers. Decorators and host code are blanked.
  std::vector<SourceFile> texts;
  /// What those include besides: standard headers, and CUDA's.
  std::vector<std::string> library_headers;
  /// Those of them that only the GPU's toolkit has. Some may be for its host side alone.
  std::vector<std::string> toolkit_headers;
};

struct Request {
  const Files& files;
  Settings settings;
  Machine machine;
  /// Where errors that have no line of their own are reported.
  Diagnostic anchor;
  /// Gives what is stored under a key, or else stores what the function makes. May be empty.
  std::function<std::string(const CacheKey&, const std::function<std::string()>&)> disk_cache{};
  Selection selection{};
  PreparedSource source{};  ///< The plug-in makes it from the selection.
};

/// Fails a compile for a reason that has no line of its own.
[[noreturn]] inline void reject(const Request& request, std::string message) {
  throw Rejection(request.anchor, std::move(message));
}

/// A jit function, with what one compile of it assumes of its arguments.
struct Specialization {
  std::string entry;
  Signature arguments;      ///< With every element type and rank decided.
  bool unit_stride = true;  ///< Every array's last axis is contiguous.
  std::vector<bool>
      overlapping;           ///< Which arrays may share memory, with a writable one among them.
  bool has_pointer = false;  ///< The code is to export abi::pointer_symbol too.
};

/// The kernels and variables wanted from `__global__` source.
struct KernelSet {
  struct Kernel {
    std::string name;  ///< With all its template arguments.
    Signature declared;
    std::string pointer_type;  ///< As in FunctionInfo.

    /// The expression for its address.
    std::string address() const {
      return pointer_type.empty() ? "&::" + name
                                  : "static_cast<" + pointer_type + ">(&::" + name + ")";
    }
  };
  std::vector<Kernel> kernels;
  std::vector<std::string> variables;
};

/// Bad source throws CompileError.
class Compiler {
 public:
  virtual ~Compiler() = default;
  /// Throws OptionError for a malformed decorator. Most errors in the source are only recorded.
  virtual ModuleInfo read(const Request& request, Language language) const = 0;
  virtual Manifest describe(const Request& request, const std::string& entry) const = 0;
  virtual Artifact compile(const Request& request, const Specialization& function) const = 0;
  virtual Artifact compile(const Request& request, const KernelSet& kernels) const = 0;
  virtual std::string inspect(const Request& request, const Specialization& function,
                              Listing listing) const = 0;
  virtual std::string inspect(const Request& request, const KernelSet& kernels,
                              Listing listing) const = 0;
};

/// Opens the plug-in. Throws TargetError if it cannot.
const Compiler& compiler();
/// Differs between builds of this library.
const std::string& runtime_identity();
/// Differs between builds of this library and the plug-in, prelude included. Loads nothing.
const std::string& compiler_identity();

}  // namespace jitrun

/// The plug-in's way in.
extern "C" JITRUN_API const jitrun::Compiler* jitrun_compiler();
/// The whole of the jitrun-opt command, which needs the plug-in's LLVM.
extern "C" JITRUN_API int jitrun_opt(int argc, char** argv);
