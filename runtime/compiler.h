// What the runtime needs of the compiler plug-in, which it opens on the first cache miss.
#pragma once

#include <string>
#include <vector>

#include "runtime/artifact.h"
#include "runtime/backend.h"
#include "runtime/source/files.h"

namespace jitrun {

/// Source as a compiler is to read it.
struct Request {
  /// The main file first, then the headers that the scanner found. Decorators and host code are
  /// blanked. Any other header comes from `files`.
  std::vector<SourceFile> texts;
  /// What those include besides: standard headers, and CUDA's.
  std::vector<std::string_view> library_headers;
  const Files& files;
  const Settings& settings;
  const Machine& machine;
  /// Where errors that have no line of their own are reported.
  Diagnostic anchor;
};

/// Fails a compile for a reason that has no line of its own.
[[noreturn]] inline void reject(const Request& request, std::string message) {
  Diagnostic error = request.anchor;
  error.message = std::move(message);
  throw Rejection(std::move(error));
}

/// What one compiled form of a jit function assumes of its arguments.
struct Variant {
  Signature arguments;      ///< With every element type and rank decided.
  bool unit_stride = true;  ///< Every array's last axis is contiguous.
  std::vector<bool>
      overlapping;  ///< Which arrays may share memory, with a writable one among them.
};

/// The kernels and variables wanted from `__global__` source.
struct KernelSet {
  struct Kernel {
    std::string name;   ///< With all its template arguments.
    Signature written;  ///< What the scanner saw: the names, and the types as text.
  };
  std::vector<Kernel> kernels;
  std::vector<std::string> variables;
};

/// A listing, for inspect(). Compiling stops once its text is known.
struct Inspection {
  Listing listing;
  std::string text;
};

/// Bad source throws CompileError.
class Compiler {
 public:
  virtual ~Compiler() = default;
  virtual Manifest describe(const Request& request, const std::string& entry) const = 0;
  virtual Artifact compile_function(const Request& request, const std::string& entry,
                                    const Variant& variant, Inspection* inspection) const = 0;
  virtual Artifact compile_kernels(const Request& request, const KernelSet& kernels,
                                   Inspection* inspection) const = 0;
};

/// Opens the plug-in. Throws TargetError if it cannot.
const Compiler& compiler();
/// Differs between builds of this library and the plug-in, prelude included. Loads nothing.
const std::string& compiler_identity();

}  // namespace jitrun

/// The plug-in's one exported symbol.
extern "C" JITRUN_API const jitrun::Compiler* jitrun_compiler();
