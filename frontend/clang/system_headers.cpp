#include "frontend/clang/system_headers.h"

#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

// Clang's driver knows where each distribution keeps them.
std::vector<std::string> ask_driver(const std::string& triple) {
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options,
                                  new clang::IgnoringDiagConsumer);
  clang::driver::Driver driver("/usr/bin/clang++", triple, engine);
  driver.setCheckInputsExist(false);
  const std::unique_ptr<clang::driver::Compilation> compilation(
      driver.BuildCompilation({"clang++", "--driver-mode=g++", "--no-default-config",
                               "-nobuiltininc", "-fsyntax-only", "kernel.cpp"}));
  std::vector<std::string> path;
  for (const clang::driver::Command& job : compilation->getJobs()) {
    for (const auto [flag, value] :
         llvm::zip(job.getArguments(), llvm::drop_begin(job.getArguments()))) {
      if (is_one_of(flag, "-internal-isystem -internal-externc-isystem"))
        path.push_back(fmt::format("{}{}", system_folder, Files::identity(value)));
    }
  }
  // C++'s headers wrap Clang's, which wrap C's.
  const auto is_cxx = [](llvm::StringRef folder) { return folder.contains("/c++/"); };
  path.emplace(llvm::find_if_not(path, is_cxx), builtin_folder);
  return path;
}

}  // namespace

const std::vector<std::string>& system_include_path(const Processor& processor) {
  static const auto& path = *new std::vector(ask_driver(processor.triple));
  return path;
}

bool is_system_directory(const std::string& folder, const Processor& processor) {
  const std::string seen_as = fmt::format("{}{}/", system_folder, Files::identity(folder));
  return llvm::any_of(system_include_path(processor),
                      [&](const std::string& system) { return seen_as.starts_with(system + "/"); });
}

// The system's `assert` would end the process, so ours stays.
bool is_standard_subset(std::string_view name) {
  const auto starts_it = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return llvm::none_of(split("jitrun/ cu vector_ device_ cassert assert.h", ' '), starts_it);
}

std::optional<std::string_view> system_prelude(std::string_view name) {
  constexpr std::string_view replaced =
      "jitrun/classify.h jitrun/integers.h jitrun/language.h jitrun/libc.h jitrun/math.h "
      "jitrun/traits.h";
  if (is_one_of(name, replaced)) return "#include <jitrun/system.h>";
  return std::nullopt;
}

}  // namespace jitrun::frontend
