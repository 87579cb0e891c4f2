// Registers the kernel source that a command line names, with its options.
#pragma once

#include "cli/command_line.h"

namespace jitrun::cli {

/// Fills `line.source` if the file is standard input or a pipe.
void read_piped_source(CommandLine& line);

Module load_source(const CommandLine& line);
Module load_source(const CommandLine& line, const Runtime& runtime);
/// Shows warnings, unless JITRUN_LOG asks for the library's own log.
decltype(RuntimeOptions::log) command_log();

}  // namespace jitrun::cli
