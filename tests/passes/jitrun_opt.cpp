// The jitrun-opt command. It lives in the compiler plug-in, so that LLVM is linked only once.
#include <dlfcn.h>
#include <cstdio>

int main(int argc, char** argv) {
  void* plugin = ::dlopen("$ORIGIN/../lib/libjitrun-compiler.so", RTLD_LAZY);
  void* command = plugin != nullptr ? ::dlsym(plugin, "jitrun_opt") : nullptr;
  if (command != nullptr) return reinterpret_cast<int (*)(int, char**)>(command)(argc, argv);
  std::fprintf(stderr, "jitrun-opt: %s\n", ::dlerror());
  return 1;
}
