// Matches each NAME=VALUE to a parameter or a variable, and reads it.
#pragma once

#include "cli/command_line.h"
#include "cli/data/elements.h"

namespace jitrun::cli {

using Overloads = std::vector<std::vector<Parameter>>;

struct Arguments {
  std::vector<Arg> list;
  std::optional<Array> out;    ///< Where an array form is to write, if the user said.
  std::vector<Named> arrays;   ///< Those of `list`, in order, and then `out`.
  std::vector<Array> written;  ///< Those of `arrays` that the kernel may change.
  std::vector<std::pair<std::string, Arg>> variables;
};

enum class Missing : std::uint8_t {
  refuse,
  invent,  ///< To compile, a parameter needs only a type.
};

Arguments read_arguments(const CommandLine& line, const Module& module, const Function& function,
                         const Overloads& overloads, Missing missing);

}  // namespace jitrun::cli
