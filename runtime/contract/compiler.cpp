#include "runtime/contract/compiler.h"

#include <dlfcn.h>

#include "runtime/support/posix.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

// Found while the library loads: a relative path would not survive a change of working folder.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::filesystem::path& own_path =
    *new auto(library_of(reinterpret_cast<const void*>(&compiler_identity)));

std::filesystem::path plugin_path() { return own_path.parent_path() / JITRUN_PLUGIN_NAME; }

[[noreturn]] void missing_plugin(std::string_view cause) {
  raise<TargetError>("jitrun cannot open its compiler: {}. Keep {} beside {}.", cause,
                     JITRUN_PLUGIN_NAME, own_path.string());
}

}  // namespace

const Compiler& compiler() {
  static const Compiler* const instance = [] {
    void* library = ::dlopen(plugin_path().c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    void* symbol = library != nullptr ? ::dlsym(library, "jitrun_compiler") : nullptr;
    if (symbol == nullptr) missing_plugin(::dlerror());
    return reinterpret_cast<decltype(&jitrun_compiler)>(symbol)();
  }();
  return *instance;
}

const std::string& runtime_identity() {
  static const std::string& identity = *new std::string(library_identity(own_path).value_or(""));
  return identity;
}

const std::string& compiler_identity() {
  static const std::string& identity = *new std::string([] {
    const auto plugin = library_identity(plugin_path());
    if (!plugin) missing_plugin(last_error());
    return runtime_identity() + *plugin;
  }());
  return identity;
}

}  // namespace jitrun
