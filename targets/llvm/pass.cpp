#include "targets/llvm/pass.h"

#include <jitrun/error.hpp>

#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>

#include "runtime/support/text.h"

namespace jitrun::codegen {
namespace {

void dump(const llvm::Module& module, const std::string& folder, const std::string& name) {
  std::error_code error = llvm::sys::fs::create_directories(folder);
  if (!error) {
    llvm::raw_fd_ostream out(fmt::format("{}/{}.ll", folder, name), error);
    if (!error) out << module;
    if (!error && (out.close(), out.has_error())) error = out.error();
    out.clear_error();
  }
  if (error) raise<OptionError>("JITRUN_DUMP_IR: cannot write to {}: {}", folder, error.message());
}

}  // namespace

void run_pipeline(std::span<const Pass> passes, llvm::Module& module, std::string_view label) {
  const std::optional<std::string> folder = environment("JITRUN_DUMP_IR");
  if (folder) dump(module, *folder, fmt::format("{}.00-clang", label));
  int position = 0;
  for (const Pass& pass : passes) {
    if (!pass.is_enabled) continue;
    pass.run(module);
    if (folder) dump(module, *folder, fmt::format("{}.{:02}-{}", label, ++position, pass.name));
  }
}

}  // namespace jitrun::codegen
