#include "targets/cuda/run/toolkit_search.h"

#include <link.h>
#include <algorithm>

#include "runtime/support/posix.h"
#include "runtime/support/text.h"
#include "targets/cuda/run/toolkit.h"

namespace jitrun::cuda {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

Paths search_path(const char* variable) {
  Paths folders;
  const std::string text = environment(variable).value_or("");
  for (const std::string_view folder : split(text, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

// Strings, because a process may have hundreds, and most are passed over.
std::vector<std::string> loaded_libraries() {
  std::vector<std::string> names;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &names);
  return names;
}

// The folders that pip may have put NVIDIA's wheels in. There may be no interpreter to ask.
Paths python_package_folders(const std::vector<std::string>& loaded) {
  Paths folders;
  const auto add = [&](const fs::path& folder) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  };
  std::error_code ignored;

  for (const fs::path& folder : search_path("PYTHONPATH")) add(folder);

  // Our own wheel has this library in jitrun/lib.
  const fs::path package =
      library_of(reinterpret_cast<const void*>(&nvrtc_folders)).parent_path().parent_path();
  if (fs::exists(package / "__init__.py", ignored)) add(package.parent_path());

  // Wherever Python has loaded NumPy, PyTorch or any other extension from.
  for (const std::string& library : loaded) {
    for (const std::string_view name : {"/site-packages/", "/dist-packages/"}) {
      const std::size_t start = library.find(name);
      if (start != std::string::npos) add(library.substr(0, start + name.size() - 1));
    }
  }

  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const auto prefix = environment(variable);
    if (!prefix) continue;
    for (const fs::path& entry : fs::directory_iterator(fs::path(*prefix) / "lib", ignored)) {
      if (entry.filename().string().starts_with("python3")) add(entry / "site-packages");
    }
  }
  return folders;
}

void add_toolkit(Paths& folders, const fs::path& root) {
  for (const char* folder : {"lib64", "lib", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"})
    folders.push_back(root / folder);
}

// CUDA 12's wheels each have a folder of their own. From CUDA 13, those of a version share one.
void add_wheels(Paths& folders, const fs::path& nvidia) {
  std::error_code ignored;
  if (!fs::is_directory(nvidia, ignored)) return;
  for (int version = newest_nvrtc_version; version >= 13; --version)
    folders.push_back(nvidia / fmt::format("cu{}/lib", version));
  folders.push_back(nvidia / "cuda_nvrtc/lib");
}

}  // namespace

Paths nvrtc_folders() {
  Paths folders;
  if (const auto home = environment("CUDA_HOME")) {
    add_toolkit(folders, *home);
    return folders;
  }
  const std::vector<std::string> loaded = loaded_libraries();
  folders = search_path("LD_LIBRARY_PATH");
  for (const fs::path& packages : python_package_folders(loaded))
    add_wheels(folders, packages / "nvidia");
  if (const auto conda = environment("CONDA_PREFIX")) add_toolkit(folders, *conda);
  for (const char* root : {"/usr/local/cuda", "/opt/cuda", "/usr"}) add_toolkit(folders, root);
  // Last, so that loading another library seldom changes the compiler, and with it the cache's
  // keys.
  for (const std::string& library : loaded) {
    if (library.find("/libnvrtc.so") != std::string::npos)
      folders.push_back(fs::path(library).parent_path());
  }
  return folders;
}

}  // namespace jitrun::cuda
