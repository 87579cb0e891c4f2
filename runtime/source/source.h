// A scanned source: its entries, their decorators, and the text that a compiler is given.
#pragma once

#include <memory>

#include "runtime/source/decorator.h"

namespace jitrun {

/// A function that the user can run.
struct Entry {
  std::string name;  ///< Qualified, with any template arguments that the user gave.
  /// Null if the scanner cannot see it, as when a macro makes it.
  const Declaration* declaration = nullptr;
  bool is_kernel = false;
  Options decorator;

  std::string_view plain_name() const;
  /// What stands between `<` and `>` in the name.
  std::string_view template_arguments() const;
};

/// A parameter's value that `specialize` compiles in.
struct Constant {
  std::string parameter;
  std::string literal;
};

struct PreparedSource {
  std::vector<SourceFile> texts;
  std::vector<std::string_view> library_headers;
  std::vector<const Declaration*> host_declarations;
  std::vector<const Scan::Include*> host_includes;
};

class Source {
 public:
  /// Only `defines` and `include_dirs` are read from `settings`.
  Source(std::shared_ptr<const Files> files, const Settings& settings);

  const Files& files() const { return *files_; }
  const std::shared_ptr<const Files>& shared_files() const { return files_; }
  const std::vector<Decorator>& decorators() const { return decorators_; }
  /// Whether scanning with `settings` would see the same.
  bool was_scanned_with(const Settings& settings) const;

  /// The decorated and `__global__` functions or, with none, those that nothing else uses.
  std::vector<std::string> candidates() const;
  /// With no name, the one candidate. Throws OptionError if there is no such function.
  Entry entry(std::string_view name) const;
  /// The qualified names of the `__constant__` and `__device__` variables.
  std::vector<std::string> device_variables() const;
  /// Where errors about the entry as a whole are reported.
  Diagnostic anchor(const Entry& entry) const;

  /// Lines keep their numbers. `constants` apply to the first entry.
  PreparedSource prepare(const std::vector<Entry>& entries, const Settings& settings,
                         const std::vector<Constant>& constants) const;
  /// Throws a CompileError, with a note where an error comes of leaving the host's code out.
  [[noreturn]] void reject(const Rejection& rejection, const PreparedSource& prepared) const;

 private:
  std::vector<const Declaration*> functions_named(std::string_view name) const;
  std::vector<std::string> unused_functions() const;

  std::shared_ptr<const Files> files_;
  std::vector<std::string> defines_;
  std::vector<std::string> include_dirs_;
  Scan scan_;
  std::vector<Declaration> outline_;
  std::vector<Decorator> decorators_;
};

/// Scans, turning a Rejection into a CompileError.
std::shared_ptr<const Source> scan_source(const std::shared_ptr<const Files>& files,
                                          const Settings& settings);

}  // namespace jitrun
