// Matches each NAME=VALUE to a parameter or a variable, and reads it.
#pragma once

#include "cli/command_line.h"
#include "cli/data/elements.h"

namespace jitrun::cli {

using Overloads = std::vector<std::vector<Parameter>>;

struct Arguments {
  std::vector<Arg> list;
  std::vector<Named> arrays;   ///< Those of `list`, in order.
  std::vector<Array> written;  ///< Those of `arrays` that the kernel may change.
  std::vector<std::pair<std::string, Arg>> variables;
  /// The VALUE of an `out` that is no parameter. Only compiling tells its type.
  std::optional<std::string> out_text;
};

enum class Missing : std::uint8_t {
  refuse,
  invent,  ///< To compile, a parameter needs only a type.
};

Arguments read_arguments(const CommandLine& line, const Module& module, const Function& function,
                         const Overloads& overloads, Missing missing);

}  // namespace jitrun::cli
