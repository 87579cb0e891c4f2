#include "targets/host/shared_object.h"

#include <jitrun/error.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <atomic>
#include <mutex>

#include "runtime/cache/key.h"
#include "runtime/contract/abi.h"
#include "runtime/support/fork_guard.h"
#include "runtime/support/posix.h"
#include "runtime/support/text.h"
#include "targets/host/bad_index.h"

namespace jitrun::host {
namespace {

// dlopen returns the library that it already has for a path that it has seen, and our paths get
// reused. So each load makes its path unique, by spelling a serial number in binary with "./" and
// "/", which do not change the file that is meant.
void* open_anew(std::string folder, const std::string& name, const char* needs) {
  static std::atomic<std::uint64_t> loads = 0;
  for (std::uint64_t serial = ++loads; serial != 0; serial /= 2)
    folder += serial % 2 != 0 ? "./" : "/";
  void* handle = ::dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    raise<TargetError>("cannot load compiled code: {}. {}", ::dlerror(), needs);
  return handle;
}

void* load_from_memory(std::string_view bytes) {
  const Descriptor file = memory_file("jitrun-kernel", bytes);
  return open_anew("/proc/self/fd/", std::to_string(file.get()),
                   "jitrun needs /proc, and executable memory files.");
}

// Whoever can write there could have us run their code.
std::string private_folder() {
  const std::string folder =
      fmt::format("{}/jitrun-{}", environment("TMPDIR").value_or("/tmp"), ::geteuid());
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (::lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    raise<TargetError>(
        "debug and lineinfo keep code in {}, which must be a folder that only you can write to. "
        "Set TMPDIR to choose another place.",
        folder);
  }
  return folder + "/";
}

// The same code always has the same name, so files do not pile up. Yet each load writes a new file,
// because dlopen would give two loads of one file the same globals.
void* load_from_file(std::string_view bytes) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const std::string folder = private_folder();
  const std::string name = digest(bytes) + ".so";
  std::string draft = folder + "XXXXXX";
  const Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file || !write_all(file, bytes) || ::rename(draft.c_str(), (folder + name).c_str()) != 0) {
    const std::string cause = last_error();
    ::unlink(draft.c_str());
    raise<TargetError>("cannot write {}{}: {}", folder, name, cause);
  }
  return open_anew(folder, name, "For debug and lineinfo, set TMPDIR to where code may run.");
}

int unload(void* handle) {
  const ForkGuard guard;
  return ::dlclose(handle);
}

}  // namespace

SharedObject::SharedObject(std::string_view bytes, const abi::Services& services, bool for_tools)
    : handle_(for_tools ? load_from_file(bytes) : load_from_memory(bytes), unload),
      entry_(reinterpret_cast<abi::Entry>(find(abi::entry_symbol))),
      initializer_(reinterpret_cast<void (*)()>(find(abi::initializer_symbol))) {
  provide(abi::services_symbol, &services);
  provide(abi::bad_index_symbol, abi::BadIndex{bad_index});
}

void* SharedObject::find(const char* symbol) const { return ::dlsym(handle_.get(), symbol); }

}  // namespace jitrun::host
