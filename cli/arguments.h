// Turns a command line into options, arguments and a launch.
#pragma once

#include "cli/command_line.h"
#include "cli/elements.h"

namespace jitrun::cli {

Options options_of(const CommandLine& line);
/// Nothing if no flag asks for a launch.
std::optional<LaunchConfig> launch_of(const CommandLine& line);

/// Splits at the first '='. `form` shows the user what was expected.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view form);

struct Arguments {
  std::vector<Arg> list;
  std::vector<std::pair<std::string, Data>> arrays;  ///< The array parameters, in order.
  std::vector<std::pair<std::string, Arg>> variables;
};

enum class Missing : std::uint8_t {
  refuse,
  invent,  ///< To compile, a parameter needs only a type.
};

/// Matches each NAME=VALUE to a parameter of one of `overloads`, or to a variable of `module`.
Arguments read_arguments(const CommandLine& line, const Module& module, const std::string& entry,
                         const std::vector<std::vector<Parameter>>& overloads, Missing missing);

}  // namespace jitrun::cli
