// What the user asked to have done with a kernel's results: --save and --expect.
#pragma once

#include <list>

#include "cli/call.h"
#include "cli/data/output_file.h"

namespace jitrun::cli {

/// Throws ArgumentError, which tells of their `use`, if --save names a file in `assignments`.
void refuse_saving_over(const Words& assignments, const CommandLine& line, std::string_view use);

class Saves {
 public:
  /// Checks every name and destination. Throws ArgumentError.
  Saves(const CommandLine& line, Call& call);

  /// Replaces no file until all are written. Says so if a format has changed any values.
  void write(const Outcome& outcome);

 private:
  std::list<std::pair<std::string, OutputFile>> files_;
};

class Expectations {
 public:
  /// Checks every name and file. Throws ArgumentError.
  Expectations(const CommandLine& line, Call& call);

  /// A sentence for each that is not met.
  Words failures(const Outcome& outcome) const;

 private:
  const CommandLine& line_;
  std::vector<std::pair<std::string, std::string>> values_;
};

}  // namespace jitrun::cli
