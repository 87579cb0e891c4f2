// A pipeline is a list of named passes over a module.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace llvm {
class Module;
}

namespace jitrun::codegen {

struct Pass {
  std::string_view name;
  std::function<void(llvm::Module&)> run;
  bool is_enabled = true;  ///< For this compile. jitrun-opt can run any.
};

using Pipeline = std::vector<Pass>;

/// Runs the passes that are enabled. If JITRUN_DUMP_IR names a folder, the IR after each is written
/// there, to a file whose name starts with `label`.
void run_pipeline(std::span<const Pass> passes, llvm::Module& module, std::string_view label);

}  // namespace jitrun::codegen
