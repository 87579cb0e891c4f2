// What registering a source needs to know of it. The frontend finds it out, and the cache keeps it.
#pragma once

#include <jitrun/options.hpp>

#include <memory>

#include "runtime/contract/artifact.h"

namespace jitrun {

namespace frontend {
struct Outline;
}

/// Source is read as one or the other, with that one's prelude and macros.
enum class Language : std::uint8_t { jit_functions, global_kernels };

struct TemplateParameter {
  std::string name;
  bool has_default = false;
  /// The function parameter whose element type, or rank, it is; else -1.
  int decided_by = -1;
  bool is_rank = false;
};

/// About `operations`, in each iteration of `depth` nested loops whose counts are not constants.
struct Workload {
  double operations = 0;
  int depth = 0;
};

/// A free function, with all of its overloads.
struct FunctionInfo {
  std::string name;        ///< Qualified.
  std::string macro_name;  ///< The same, if the source spells it with a macro: `#define NAME blur`.
  Diagnostic place;
  Options decorator;
  bool is_candidate = false;  ///< For the entry, when the user names none.
  bool is_template = false;
  bool is_kernel = false;
  Workload workload{};

  /// As a plain jit function. Empty where it takes a Manifest to say.
  std::vector<Signature> overloads;

  // These are for a kernel.
  Signature parameters;
  std::vector<TemplateParameter> template_parameters;
  /// The type of its address, if the name alone is ambiguous.
  std::string pointer_type;
};

/// A file that was read, or looked for in vain.
struct Dependency {
  std::string path;
  std::string digest;  ///< Empty for a missing file.
  bool is_system = false;

  bool operator==(const Dependency&) const = default;
};

struct ModuleInfo {
  Language language = Language::jit_functions;
  std::vector<FunctionInfo> functions;
  /// The `__constant__` and `__device__` variables that the host can set.
  std::vector<std::string> variables;
  std::vector<Dependency> dependencies;
  /// The first few. They count only if they lie in code that is then compiled.
  std::vector<Diagnostic> errors;

  /// The source asks about the GPU's architecture or CUDA's version, which were guessed.
  bool code_depends_on_machine = false;
  /// With other answers, it might have other kernels.
  bool entries_depend_on_machine = false;

  /// Spares the compile that follows a second reading. The cache does not keep it.
  std::shared_ptr<const frontend::Outline> outline;
};

std::string serialize(const ModuleInfo& module);

}  // namespace jitrun
