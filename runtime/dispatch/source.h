// A source that has been read: its entries and their decorators.
#pragma once

#include <memory>

#include "runtime/contract/compiler.h"
#include "runtime/dispatch/lookup.h"

namespace jitrun {

/// A function that the user can run.
struct Entry {
  std::string name;  ///< Qualified, with any template arguments that the user gave.
  const FunctionInfo* info = nullptr;

  /// What stands between `<` and `>` in the name.
  std::string_view template_arguments() const;
};

class Source {
 public:
  /// Reads the source for the target, defines and include_dirs of `settings`, unless the cache has
  /// the result. With no language, it is that of `__global__` kernels if there are any.
  Source(Access::RuntimeImpl& runtime, std::shared_ptr<const Files> files, const Settings& settings,
         std::optional<Language> language = {});

  const Files& files() const { return *files_; }
  const std::shared_ptr<const Files>& shared_files() const { return files_; }
  const ModuleInfo& info() const { return *info_; }
  /// Whether reading it for these would give the same.
  bool was_read_for(const Settings& settings, Language language) const;
  /// The source as the compiler will see it for `machine`. It is never a bundle's.
  std::shared_ptr<const ModuleInfo> info_for(const Settings& settings,
                                             const Machine& machine) const;

  /// The decorated and `__global__` functions or, with none, those that nothing else uses.
  std::vector<std::string> candidates() const;
  /// With no name, the one candidate. Throws OptionError if there is no such function.
  Entry entry(std::string_view name) const;

  /// A key that starts with the main file's text, as it is on any machine.
  CacheKey key(std::string_view kind, std::string_view description) const;
  /// A request with nothing selected from the source.
  Request request(const Settings& settings, const Machine& machine) const;

 private:
  /// `is_for_host` leaves the GPU's architecture a guess.
  void look_up(const Settings& settings, std::optional<Language> language, bool is_for_host);
  CacheKey reading_key(const Settings& settings, std::optional<Language> language) const;
  Obtained<ModuleInfo> read_here(const Settings& settings, const Machine& machine,
                                 std::optional<Language> language) const;
  ModuleInfo read(const Request& request, std::optional<Language> language) const;
  [[noreturn]] void refuse_as_empty() const;

  Access::RuntimeImpl& runtime_;
  std::shared_ptr<const Files> files_;
  std::string digest_;
  std::vector<std::string> options_;
  std::shared_ptr<const ModuleInfo> info_;
  bool is_bundled_ = false;
};

}  // namespace jitrun
