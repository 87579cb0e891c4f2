#include "targets/llvm/linker.h"

#include <jitrun/error.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <lld/Common/CommonLinkerContext.h>
#include <lld/Common/Driver.h>
#include <llvm/Object/ELFObjectFile.h>
#include <unistd.h>
#include <future>
#include <mutex>

#include "runtime/support/posix.h"
#include "runtime/support/text.h"

LLD_HAS_DRIVER(elf)

namespace jitrun::codegen {
namespace {

constexpr std::array system_libraries{"libm.so.6", "libc.so.6", "libmvec.so.1", "libgcc_s.so.1",
                                      "libstdc++.so.6"};
using Library = std::unique_ptr<void, int (*)(void*)>;

// The libraries, as this process has them, that define what `object` lacks. Linking against them
// binds each symbol to its newest version, and makes a missing one an error now.
std::vector<std::string> libraries_for(std::string_view object) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({object, ""}));
  std::vector<std::string> wanted;
  for (const llvm::object::SymbolRef& symbol : file->symbols()) {
    const std::uint32_t flags = llvm::cantFail(symbol.getFlags());
    if ((flags & llvm::object::SymbolRef::SF_Undefined) != 0)
      wanted.emplace_back(llvm::cantFail(symbol.getName()));
  }
  std::vector<std::string> paths;
  for (const char* name : system_libraries) {
    if (wanted.empty()) break;
    const Library library(::dlopen(name, RTLD_LAZY), ::dlclose);
    if (!library) continue;
    std::erase_if(wanted, [&](const std::string& symbol) {
      const auto home_of = [&](const char* wanted_symbol) -> std::string {
        Dl_info info{};
        return ::dladdr(::dlsym(library.get(), wanted_symbol), &info) != 0 ? info.dli_fname : "";
      };
      std::string home = home_of(symbol.c_str());
      if (home.empty()) return false;
      // time() and the like resolve to the kernel's own image, which is no file.
      if (!home.starts_with('/')) home = home_of("abort");
      if (!llvm::is_contained(paths, home)) paths.push_back(home);
      return true;
    });
  }
  return paths;
}

// Reduces LLD's "ld.lld: error: undefined symbol: f\n>>> referenced by..." to "undefined symbol:
// f".
std::string tidy(std::string_view messages) {
  constexpr std::string_view marker = "error: ";
  const std::size_t start = messages.find(marker);
  if (start != std::string_view::npos) messages.remove_prefix(start + marker.size());
  return std::string(messages.substr(0, messages.find('\n')));
}

}  // namespace

bool is_in_system_libraries(const std::string& symbol) {
  return llvm::any_of(system_libraries, [&](const char* name) {
    const Library library(::dlopen(name, RTLD_LAZY), ::dlclose);
    return library && ::dlsym(library.get(), symbol.c_str()) != nullptr;
  });
}

std::string link(std::string_view object, std::string& error) {
  // LLD installs signal handlers when it writes a regular file, but not when it writes a pipe.
  int ends[2] = {};
  if (::pipe2(ends, O_CLOEXEC) != 0)
    raise<TargetError>("cannot make a pipe for the linker: {}", last_error());
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const Descriptor input = memory_file("jitrun-object", object);

  std::vector<std::string> arguments = libraries_for(object);
  arguments.insert(arguments.begin(), {"ld.lld", "-shared", "--threads=1", "--eh-frame-hdr",
                                       "--hash-style=gnu", "--no-undefined", "--no-rosegment", "-o",
                                       writing.path(), input.path(), "--as-needed"});
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  auto output = std::async(std::launch::async, [&] { return read_all(reading).value_or(""); });
  std::string messages;
  llvm::raw_string_ostream log(messages);
  static std::mutex one_link_at_a_time;  // LLD's state is global.
  std::unique_lock lock(one_link_at_a_time);
  const bool linked = lld::elf::link(pointers, log, log, false, false);
  lld::CommonLinkerContext::destroy();
  lock.unlock();
  writing = Descriptor();
  if (!linked) error = tidy(messages);
  return output.get();
}

}  // namespace jitrun::codegen
