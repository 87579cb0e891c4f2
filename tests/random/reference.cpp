#include "tests/random/reference.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <filesystem>
#include <fstream>

namespace jitrun::test {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() : path_(fs::temp_directory_path() / "jitrun-random-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string file(const char* name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

fs::path shim_header() {
  fs::path header = fs::canonical("/proc/self/exe").parent_path() / "test-data/shim/kernel.h";
  if (!fs::exists(header)) throw std::runtime_error(header.string() + " is missing");
  return header;
}

std::string argument_for(const Operand& operand, std::size_t position) {
  std::string data = fmt::format("({}*)a[{}].data", operand.type.name, position);
  switch (operand.form) {
    case Operand::Form::scalar: return '*' + data;
    case Operand::Form::pointer: return data;
    default: return fmt::format("{{{0}, a[{1}].shape, a[{1}].strides}}", data, position);
  }
}

// The program in a namespace of its own, and a shim::Entry that calls it.
std::string with_entry(const Program& program, std::size_t number) {
  std::string arguments;
  std::size_t position = 0;
  for (const Operand& operand : program.used_operands()) {
    if (position != 0) arguments += ", ";
    arguments += argument_for(operand, position++);
  }
  return fmt::format(R"(namespace program{0} {{
{1}
#line 1 "seed {2}"
{3}
extern "C" [[gnu::visibility("default")]]
void entry{0}(const shim::Argument* a, const shim::Thread* const* running) {{
  shim::running = running;
  run({4});
}}
}}
)",
                     number, program.dynamic_shared, program.seed, program.source(), arguments);
}

// Returns whether it succeeded. Its messages go to the file `log`.
bool run_gxx(const std::string& source, const std::string& library, const std::string& log) {
  const std::string header = shim_header();
  const char* command[] = {"g++",
                           "-std=c++20",
                           "-O0",
                           "-ffp-contract=off",
                           "-frounding-math",  // Or else 0.0f - float(0u) is folded to -0.0f.
                           "-fno-exceptions",
                           "-fno-rtti",
                           "-fno-asynchronous-unwind-tables",
                           "-fvisibility=hidden",
                           "-w",
                           "-fPIC",
                           "-shared",
                           "-include",
                           header.c_str(),
                           source.c_str(),
                           "-o",
                           library.c_str(),
                           nullptr};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                     0600);
  pid_t child = 0;
  const int error =
      ::posix_spawnp(&child, command[0], &actions, nullptr, const_cast<char**>(command), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run g++");
  int status = 0;
  ::waitpid(child, &status, 0);
  return status == 0;
}

void build_into(std::vector<Reference>& references, std::span<const Program> programs) {
  const ScratchFolder folder;
  const std::string source = folder.file("programs.cpp"), library = folder.file("programs.so"),
                    log = folder.file("log");
  std::ofstream text(source);
  for (std::size_t k = 0; k < programs.size(); ++k) text << with_entry(programs[k], k);
  text.close();

  if (run_gxx(source, library, log)) {
    void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) throw std::runtime_error(::dlerror());
    const std::shared_ptr<void> loaded(handle, ::dlclose);
    for (std::size_t k = 0; k < programs.size(); ++k) {
      void* entry = ::dlsym(handle, fmt::format("entry{}", k).c_str());
      references.push_back({.entry = reinterpret_cast<shim::Entry>(entry), .library = loaded});
    }
  } else if (programs.size() > 1) {
    build_into(references, programs.first(programs.size() / 2));
    build_into(references, programs.subspan(programs.size() / 2));
  } else {
    std::ifstream messages(log);
    std::getline(messages, references.emplace_back().error, '\0');
  }
}

}  // namespace

std::vector<Reference> build_references(std::span<const Program> programs) {
  std::vector<Reference> references;
  build_into(references, programs);
  return references;
}

}  // namespace jitrun::test
