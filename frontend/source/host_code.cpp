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
    for (bool grew = true; grew;) {
      grew = false;
      for (const auto& [index, declaration] : llvm::enumerate(all_)) {
        if (kept_[index] || (declaration.parent && !kept_[*declaration.parent])) continue;
        if (!used_[index] && !stays_unused(declaration)) continue;
        kept_[index] = grew = true;
        for (const int other : declaration.uses) used_[other] = true;
      }
    }
    return std::move(kept_);
  }

 private:
  void use_entry(const ModuleInfo& module, const std::string& entry) {
    const std::string function = function_of(module, entry);
    const auto is_sound = [&](const Declaration& d) {
      return d.function == function && !d.is_host;
    };
    const bool has_sound_overload = llvm::any_of(all_, is_sound);
    for (const auto& [index, d] : llvm::enumerate(all_)) {
      const bool is_hosts = d.is_host && d.has_bad_head && has_sound_overload;
      if (d.function == function && d.is_kernel == for_kernels_ && !is_hosts) used_[index] = true;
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

  bool stays_unused(const Declaration& d) const {
    if (d.is_kernel) return false;
    // Clang refuses inline PTX and the like even in a function that nothing calls.
    if (!outline_.has_host_program)
      return has_gpu_ || !for_kernels_ || !d.needs_gpu || d.is_implicit;
    if (!llvm::all_of(d.head_types, [&](int type) { return kept_[type]; })) return false;
    if (!for_kernels_ || !d.on_device) return d.is_implicit && !d.is_host;
    // Our own templates may call a device function that the source never names.
    return d.is_implicit ? has_gpu_ || !d.has_bad_head : !d.is_broken;
  }

  const Outline& outline_;
  const std::vector<Declaration>& all_;
  bool for_kernels_;
  bool has_gpu_;
  std::vector<bool> used_, kept_;
};

}  // namespace

std::vector<bool> choose_declarations(const Outline& outline, const Request& request) {
  return Separator(outline, request).run();
}

std::string function_of(const ModuleInfo& module, std::string_view entry) {
  const std::string_view name = trim(entry.substr(0, entry.find('<')));
  const auto respelled = std::ranges::find(module.functions, name, &FunctionInfo::macro_name);
  return respelled != module.functions.end() ? respelled->name : std::string(name);
}

}  // namespace jitrun::frontend
