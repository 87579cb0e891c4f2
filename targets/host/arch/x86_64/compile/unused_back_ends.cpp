// LLVM's archives refer to every back end, and Debian's to Polly. Only x86 is linked in, which
// leaves out half of the plug-in's size.
#include <llvm/Plugins/PassPlugin.h>

// NOLINTBEGIN(misc-use-internal-linkage,readability-identifier-naming): LLVM's names
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder&) {}};
}

// The build makes each other back end's initialisers aliases of this.
extern "C" void jitrun_no_back_end() {}
// NOLINTEND(misc-use-internal-linkage,readability-identifier-naming)
