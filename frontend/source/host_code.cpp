#include "frontend/source/host_code.h"

#include <llvm/ADT/STLExtras.h>

#include "frontend/source/raw_tokens.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

class Separator {
 public:
  Separator(const Outline& outline, const Request& request)
      : outline_(outline),
        machine_(request.machine),
        all_(outline.declarations),
        for_kernels_(request.selection.module->language == Language::global_kernels),
        has_gpu_(traits(request.settings.target).is_device),
        used_(all_.size()),
        kept_(all_.size()) {
    const ModuleInfo& module = *request.selection.module;
    for (const std::string& entry : request.selection.entries) use_entry(module, entry);
    if (!for_kernels_) return;
    for (const std::string& variable : module.variables)
      use_named(std::string_view(variable).substr(variable.rfind(':') + 1), /*on_device=*/true);
  }

  std::vector<bool> run() && {
    keep([](const Declaration&) { return false; });
    const std::vector<bool> rivals = find_rivals();
    keep([&](const Declaration& d) {
      return !rivals[&d - all_.data()] && is_kept_though_unused(d);
    });
    return std::move(kept_);
  }

 private:
  // What is used, what passes the test, and what those use.
  void keep(llvm::function_ref<bool(const Declaration&)> test) {
    for (bool grew = true; grew;) {
      grew = false;
      for (const auto& [index, declaration] : llvm::enumerate(all_)) {
        if (kept_[index] || (declaration.parent && !kept_[*declaration.parent])) continue;
        if (!used_[index] && !test(declaration)) continue;
        kept_[index] = grew = true;
        for (const int other : declaration.uses) used_[other] = true;
      }
    }
  }

  // The unused functions that lead to a template of the entry's. Its loops will be rewritten for
  // the entry's types, and might not compile for theirs.
  std::vector<bool> find_rivals() const {
    std::vector<bool> rivals(all_.size());
    const auto is_contested = [&](int used) {
      return kept_[used] ? all_[used].is_template : static_cast<bool>(rivals[used]);
    };
    for (bool grew = !for_kernels_; std::exchange(grew, false);) {
      for (const auto& [index, d] : llvm::enumerate(all_)) {
        if (!rivals[index] && !kept_[index] && d.kind == Declaration::Kind::function &&
            !d.is_implicit && !d.is_specialization && !d.is_broken && !d.parent &&
            llvm::any_of(d.uses, is_contested))
          rivals[index] = grew = true;
      }
    }
    return rivals;
  }

  void use_entry(const ModuleInfo& module, const std::string& entry) {
    const std::string function = function_of(module, entry);
    const auto is_usable = [&](const Declaration& d) {
      return d.function == function && !d.is_host;
    };
    const bool has_usable_overload = llvm::any_of(all_, is_usable);
    for (const auto& [index, d] : llvm::enumerate(all_)) {
      const bool is_host_overload = d.is_host && d.has_bad_head && has_usable_overload;
      if (d.function == function && d.is_kernel == for_kernels_ && !is_host_overload)
        used_[index] = true;
    }
    const std::string arguments = entry.substr(std::min(entry.find('<'), entry.size()));
    for (const RawToken& word : raw_tokens(arguments)) use_named(word.text, /*on_device=*/false);
  }

  void use_named(std::string_view name, bool on_device) {
    for (const auto& [index, d] : llvm::enumerate(all_)) {
      if (llvm::is_contained(d.names, name) && (!on_device || d.on_device) && !d.is_kernel)
        used_[index] = true;
    }
  }

  bool is_host_variable(const Declaration& d) const {
    return std::ranges::count(outline_.host_variables, &d - all_.data(),
                              &HostVariable::declaration) > 0;
  }

  bool is_kept_though_unused(const Declaration& d) const {
    if (d.is_kernel) return false;
    // Clang refuses inline PTX and the like even in a function that nothing calls.
    if (!outline_.has_host_program)
      return has_gpu_ || !for_kernels_ || !d.needs_gpu || d.is_implicit;
    if (!llvm::all_of(d.head_types, [&](int type) { return kept_[type]; })) return false;
    if (for_kernels_ && has_gpu_) {
      if (!d.library.empty() && is_in_toolkit(machine_, d.library)) return true;
      // The toolkit's headers define macros that Clang has not seen, so NVRTC may take those
      // branches.
      const auto is_skipped = [&](const std::string& name) {
        return outline_.skipped_words.contains(name);
      };
      if (!d.is_host && !d.is_broken && d.function != "main" && !is_host_variable(d) &&
          llvm::any_of(d.names, is_skipped))
        return true;
    }
    if (!for_kernels_ || !d.on_device) return d.is_implicit && !d.is_host;
    // A device operator stays, unless it takes types that the CPU lacks.
    if (d.is_implicit) return has_gpu_ || !d.has_bad_head;
    // Our own templates may call a device function that the source never names.
    return !d.is_broken;
  }

  const Outline& outline_;
  const Machine& machine_;
  const std::vector<Declaration>& all_;
  bool for_kernels_;
  bool has_gpu_;
  std::vector<bool> used_, kept_;
};

}  // namespace

std::vector<bool> choose_declarations(const Outline& outline, const Request& request) {
  return Separator(outline, request).run();
}

bool is_in_toolkit(const Machine& machine, const std::string& name) {
  return llvm::any_of(machine.toolkit_folders, [&](const std::filesystem::path& folder) {
    std::error_code ignored;
    return std::filesystem::exists(folder / name, ignored);
  });
}

std::string function_of(const ModuleInfo& module, std::string_view entry) {
  const std::string_view name = trim(entry.substr(0, entry.find('<')));
  const auto respelled = std::ranges::find(module.functions, name, &FunctionInfo::macro_name);
  return respelled != module.functions.end() ? respelled->name : std::string(name);
}

}  // namespace jitrun::frontend
