// What the runtime needs of the compiler plug-in, which it opens on the first cache miss.
#pragma once

#include <string>
#include <vector>

#include "runtime/contract/artifact.h"
#include "runtime/contract/backend.h"
#include "runtime/contract/files.h"

namespace jitrun {

/// Source as a compiler is to read it.
struct Request {
  /// The main file first, then the headers that the scanner found. Decorators and host code are
  /// blanked. Any other header comes from `files`.
  std::vector<SourceFile> texts;
  /// What those include besides: standard headers, and CUDA's.
  std::vector<std::string_view> library_headers;
  const Files& files;
  Settings settings;
  Machine machine;
  /// Where errors that have no line of their own are reported.
  Diagnostic anchor;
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

/// Bad source throws CompileError.
class Compiler {
 public:
  virtual ~Compiler() = default;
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
/// Differs between builds of this library and the plug-in, prelude included. Loads nothing.
const std::string& compiler_identity();

}  // namespace jitrun

/// The plug-in's way in.
extern "C" JITRUN_API const jitrun::Compiler* jitrun_compiler();
/// The whole of the jitrun-opt command, which needs the plug-in's LLVM.
extern "C" JITRUN_API int jitrun_opt(int argc, char** argv);
