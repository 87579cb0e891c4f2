// The jitrun command: reads the command line, and turns errors into exit statuses.
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cli/command_line.h"

namespace jitrun::cli {
namespace {

constexpr const char* value_help =
    R"(A VALUE is a number (2.5), a list (1,2,3), a .npy file, or a generator: zeros:1024x1536,
ones:1000, arange:100 or rand:1000, each with an optional type such as :float32.

Example:
  jitrun run samples/increment.cpp a=ones:10000000 --target parallel)";

void add_kernel_flags(CLI::App& command, CommandLine& line) {
  // Each of these takes one value, so that NAME=VALUE may follow it.
  const auto repeatable = [&](const char* name, std::vector<std::string>& into, const char* form,
                              const char* help) {
    command.add_option(name, into, help)->type_name(form)->allow_extra_args(false);
  };
  command.add_option("FILE", line.file, "The kernel source")->required();
  command.add_option("NAME=VALUE", line.values,
                     "A parameter, or a __constant__ or __device__ variable");
  command.add_option("--entry", line.entry, "The function, where the source has several");
  command.add_option("--target", line.target, "cpu, parallel or cuda");
  repeatable("-o", line.options, "KEY=VALUE", "An option; see 'jitrun options'");
  repeatable("-D", line.defines, "NAME=VALUE", "Define a macro");
  repeatable("-I", line.include_dirs, "DIR", "Look here for headers");
  command.add_option("--grid", line.grid, "Blocks of a __global__ kernel")->type_name("X[,Y,Z]");
  command.add_option("--block", line.block, "Threads in each block")->type_name("X[,Y,Z]");
  command.add_option("--shared", line.shared, "Dynamic shared memory of each block")
      ->type_name("BYTES");
  command.add_option("--n", line.threads, "Threads in all, instead of --grid")
      ->type_name("THREADS");
  repeatable("--save", line.saves, "NAME=PATH", "Write an array to a .npy file after running");
  command.add_option("--seed", line.seed, "Varies what rand generates")
      ->check(CLI::NonNegativeNumber);
  command.add_flag("--json", line.json, "Print one JSON object");
  command.footer(value_help);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Compiles a C++ kernel and runs it where you ask: on cpu, parallel or cuda.",
               "jitrun");
  app.require_subcommand(1);
  CommandLine line;
  add_kernel_flags(
      *app.add_subcommand("run", "Compile a kernel and run it")->callback([&] { run(line); }),
      line);
  add_kernel_flags(
      *app.add_subcommand("check", "Validate and compile without running")->callback([&] {
        check(line);
      }),
      line);
  CLI::App* inspecting =
      app.add_subcommand("inspect", "Show what the compiler makes of a kernel")->callback([&] {
        inspect(line);
      });
  add_kernel_flags(*inspecting, line);
  inspecting->add_option("--show", line.show, "What to show")
      ->required()
      ->check(CLI::IsMember({"loops", "cuda", "ptx"}));
  app.add_subcommand("options", "List the options that -o and decorators take")
      ->callback(list_options);

  std::string action;
  std::int64_t max_mb = -1;
  CLI::App* cache = app.add_subcommand("cache", "Show or trim the disk cache")->callback([&] {
    manage_cache(action, max_mb >= 0 ? std::optional(max_mb) : std::nullopt, line.json);
  });
  cache->add_option("ACTION", action)
      ->required()
      ->check(CLI::IsMember({"info", "list", "prune", "clear"}));
  cache->add_option("--max-mb", max_mb, "For prune: the size to trim to, instead of the cap")
      ->check(CLI::Range(0, 1 << 30));
  cache->add_flag("--json", line.json, "Print JSON");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    const bool unknown_command = argc > 1 && argv[1][0] != '-' && app.get_subcommands().empty();
    if (unknown_command) {
      throw ArgumentError(fmt::format(
          "'{}' is not a command. They are: run, check, inspect, options, cache.", argv[1]));
    }
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (std::fflush(stdout) != 0) throw ArgumentError("cannot write to standard output");
  return 0;
}

int fail(const std::exception& error, int status) {
  // A message about a place in the source says "error" itself.
  const std::string_view text = error.what();
  const bool is_placed =
      text.substr(0, text.find('\n')).find(": error: ") != std::string_view::npos;
  std::fprintf(stderr, "%s%s\n", is_placed ? "" : "jitrun: ", error.what());
  return status;
}

}  // namespace
}  // namespace jitrun::cli

int main(int argc, char** argv) {
  using jitrun::cli::fail;
  try {
    return jitrun::cli::dispatch(argc, argv);
  } catch (const jitrun::KernelError& error) {
    return fail(error, 1);
  } catch (const jitrun::CompileError& error) {
    return fail(error, 3);
  } catch (const jitrun::TargetError& error) {
    return fail(error, 4);
  } catch (const jitrun::Cancelled& error) {
    return fail(error, 130);
  } catch (const std::exception& error) {
    return fail(error, 2);
  }
}
