// From a jit function's source to C++ that a target can compile as it stands.
#pragma once

#include "frontend/clang/session.h"

namespace jitrun::frontend {

Manifest describe(const Request& request, const Dialect& dialect, const std::string& entry);

/// What became of one loop of the source.
struct LoopNote {
  Diagnostic verdict;
  /// The `Id` of its parallel_for, if it is parallel. The loops of a nest share one.
  std::optional<int> id{};
};

/// The listing of loops.
std::string list_loops(std::span<const LoopNote> loops, const Files& files);

/// One specialisation, with its parallel loops rewritten.
struct Program {
  EntryPoint entry;
  std::vector<Diagnostic> warnings;
  std::string preamble;
  std::string text;      ///< For cuda, it includes no header of the user's.
  std::string probe;     ///< A call of the entry, which instantiates it.
  std::string appendix;  ///< The exported entry point, for the host's compiler.
  bool arguments_overlap = false;
  bool unit_stride = false;  ///< The last axis of every view is contiguous.
  std::vector<LoopNote> loops;
  std::vector<HostFunction> host_functions;
};

Program translate(const Request& request, const Dialect& dialect, const Specialization& function);
/// What would become of each loop, even if none is parallel.
std::vector<LoopNote> plan(const Request& request, const Dialect& dialect,
                           const Specialization& function);

}  // namespace jitrun::frontend
