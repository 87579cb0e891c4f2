#include "targets/llvm/debug_info.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Path.h>

#include "frontend/clang/session.h"
#include "targets/llvm/services.h"

namespace jitrun::codegen {
namespace {

using namespace llvm;

// Renames the function, so that a profiler shows `name`. The loader needs the old name, which goes
// to a new stub that calls it.
void move_behind_stub(llvm::Function& exported, const Twine& name) {
  llvm::Function* stub = llvm::Function::Create(exported.getFunctionType(), exported.getLinkage(),
                                                "", exported.getParent());
  stub->copyAttributesFrom(&exported);
  stub->takeName(&exported);
  exported.setName(name);
  exported.addFnAttr(Attribute::NoInline);
  IRBuilder<> build(BasicBlock::Create(stub->getContext(), "", stub));
  build.CreateCall(&exported, SmallVector<Value*>(make_pointer_range(stub->args())));
  build.CreateRetVoid();
}

}  // namespace

bool is_users_file(StringRef file) { return !file.starts_with(frontend::internal_folder); }

const DILocation* users_line(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc();
  while (place != nullptr && (place->getLine() == 0 || !is_users_file(place->getFilename())))
    place = place->getInlinedAt();
  return place;
}

llvm::Constant* file_constant(llvm::Module& module, StringRef file) {
  return text_constant(module, sys::path::remove_leading_dotslash(file));
}

void finish_debug_info(llvm::Module& module, const Settings& settings, const std::string& entry) {
  if (!settings.debug && !settings.lineinfo) {
    if (!module.debug_compile_units().empty()) StripDebugInfo(module);
    return;
  }
  for (llvm::Function& function : module) {
    const DISubprogram* source = function.getSubprogram();
    const bool holds_loop = source != nullptr && function.hasFnAttribute(Attribute::NoInline) &&
                            source->getFilename().ends_with("jitrun/cpu.h");
    if (holds_loop) function.setName(entry + ".loop");
  }
  if (llvm::Function* exported = module.getFunction(abi::entry_symbol))
    move_behind_stub(*exported, entry + ".entry");
}

}  // namespace jitrun::codegen
