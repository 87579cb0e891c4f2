// The jitrun command: reads the command line, and turns errors into exit statuses.
#include <CLI/CLI.hpp>

#include "cli/command_line.h"
#include "cli/commands/check.h"
#include "cli/data/numbers.h"
#include "cli/help.h"
#include "cli/interrupts.h"
#include "cli/source.h"
#include "cli/status.h"
#include "cli/terminal.h"

namespace jitrun::cli {
namespace {

void require_one_of(const Words& known, const std::string& word, std::string_view kind) {
  if (contains(known, word)) return;
  refuse("'{}' is not {}.{} They are: {}.", word, kind, suggestion(word, known), join(known));
}

std::optional<double> read_tolerance(const std::string& text, std::string_view flag) {
  if (text.empty()) return std::nullopt;
  const auto value = parse_exactly<double>(text);
  if (!(value >= 0.0)) refuse("{} must be a number from 0 up, not '{}'.", flag, text);
  return value;
}

class Parser {
 public:
  Parser() {
    app_.footer(help::overview);
    app_.set_version_flag("--version", fmt::format("jitrun {}", version()));
    app_.require_subcommand(0, 1);
    add_kernel_commands();
    add_other_commands();
  }

  Status execute(Words words) {
    if (words.empty()) {
      print_message(app_.help());
      return Status::bad_input;
    }
    if (words[0] == "help") words = words.size() > 1 ? Words{words[1], "--help"} : Words{"--help"};
    if (!words[0].starts_with('-')) require_command(words[0]);
    // As an unset variable of the shell leaves it. To take the default would hide that.
    if (const auto empty = std::ranges::find(words, ""); empty != words.end()) {
      refuse("the argument after '{}' is empty.", empty[-1]);
    }
    try {
      app_.parse(Words(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
      app_.exit(request);
    } catch (const CLI::ParseError& error) {
      explain(error);
    }
    return Status::success;
  }

 private:
  CLI::App& add_command(const char* name, const char* purpose, const char* footer,
                        std::function<void()> action) {
    return *app_.add_subcommand(name, purpose)->footer(footer)->callback(std::move(action));
  }

  // Numbers are taken as text too, to be read and refused in one way everywhere.
  static CLI::Option* add_flag(CLI::App& command, const char* name, std::string& into,
                               const char* form, const char* purpose) {
    return command.add_option(name, into, purpose)->type_name(form);
  }
  // Each use takes one value, so that NAME=VALUE may follow it.
  static void add_flag(CLI::App& command, const char* name, Words& into, const char* form,
                       const char* purpose) {
    command.add_option(name, into, purpose)->type_name(form)->allow_extra_args(false);
  }

  void add_source_flags(CLI::App& to) {
    const bool lists = to.get_name() == "bench";
    add_flag(to, "FILE", line_.file, "", "The kernel source, or - for standard input")->required();
    to.add_option("VALUES", line_.values,
                  "NAME=VALUE for each parameter, and any __constant__ or __device__ variable")
        ->type_name("");
    add_flag(to, "--entry", line_.entry, "NAME", "The function, where the source has several");
    const bool is_bundle = to.get_name() == "bundle";
    add_flag(to, "--target", line_.target, lists || is_bundle ? "T,..." : "T",
             lists ? "Of cpu, parallel, cuda and auto; by default the first three, if they can run"
             : is_bundle ? "Of cpu, parallel, cuda and auto"
                         : "cpu, parallel, cuda or auto");
    add_flag(to, "-o", line_.options, "KEY=VALUE", "An option; see 'jitrun options'");
    add_flag(to, "-D", line_.defines, lists ? "NAME=VALUE,..." : "NAME=VALUE", "Define a macro");
    add_flag(to, "-I", line_.include_dirs, "DIR", "Look here for headers");
    to.add_flag("--json", line_.json, "Print one JSON object");
  }

  void add_kernel_flags(CLI::App& to) {
    const bool lists = to.get_name() == "bench";
    add_source_flags(to);
    add_flag(to, "--grid", line_.grid, "X[,Y,Z]", "Blocks of a __global__ kernel");
    if (lists) {
      add_flag(to, "--block", bench_.blocks, "SIZE,...", "Blocks to try: 64,128 or 8x8,16x16");
    } else {
      add_flag(to, "--block", line_.block, "X[,Y,Z]", "Threads in each block");
    }
    add_flag(to, "--n", line_.threads, "X[,Y,Z]", "Threads in all, instead of --grid");
    add_flag(to, "--shared", line_.shared, "BYTES", "Dynamic shared memory: 1024, or 4xblock");
    add_flag(to, "--save", line_.saves, "NAME=PATH", "Write an array as .npy, .csv or .png");
    add_flag(to, "--expect", line_.expects, "NAME=FILE", "Exit with 5 unless the result is this");
    add_flag(to, "--rtol", rtol_, "R", "The relative error allowed");
    add_flag(to, "--atol", atol_, "A", "The absolute error allowed");
    add_flag(to, "--seed", seed_, "N", "Varies what rand generates");
  }

  const CommandLine& kernel_line() {
    line_.rtol = read_tolerance(rtol_, "--rtol");
    line_.atol = read_tolerance(atol_, "--atol");
    line_.seed = parse_exactly<std::uint64_t>(seed_).value_or(0);
    if (line_.seed == 0) line_.seed = read_count(seed_, "--seed");
    read_piped_source(line_);
    return line_;
  }

  void add_kernel_commands() {
    add_kernel_flags(add_command("run", "Compile a kernel and run it", help::run,
                                 [this] { run(kernel_line()); }));
    add_kernel_flags(add_command("check", "Validate and compile without running", help::check,
                                 [this] { check(kernel_line()); }));

    CLI::App& timing = add_command("bench", "Time a kernel on each target", help::bench, [this] {
      if (!repeat_.empty()) bench_.repeat = read_count(repeat_, "--repeat");
      if (bench_.repeat == 0) refuse("--repeat must be 1 or more.");
      bench(kernel_line(), bench_);
    });
    add_kernel_flags(timing);
    add_flag(timing, "--sweep", bench_.sweep, "N=SIZES", "Vary a size: N=1000,5000 or N=1e3..1e8");
    add_flag(timing, "--repeat", repeat_, "N", "Timed runs of each row; by default about 0.3 s");

    CLI::App& showing =
        add_command("inspect", "Show what the compiler makes of a kernel", help::inspect, [this] {
          Words names;
          for (const NamedListing& view : views) names.emplace_back(view.name);
          require_one_of(names, choice_, "a view");
          inspect(kernel_line(), choice_);
        });
    add_flag(showing, "--show", choice_, "VIEW", "What to show")->required();
    add_kernel_flags(showing);

    CLI::App& packing = add_command("bundle", "Compile ahead of time, into one file", help::bundle,
                                    [this] { bundle(kernel_line(), bundle_); });
    add_source_flags(packing);
    packing.get_option("FILE")->description("A kernel source, a record of calls or a bundle");
    packing.get_option("VALUES")->description("NAME=VALUE for a source; otherwise more such files");
    add_flag(packing, "--cpu", bundle_.cpus, "LEVEL,...",
             "By default x86-64-v2,x86-64-v3,x86-64-v4");
    add_flag(packing, "--arch", bundle_.archs, "ARCH,...", "By default sm_75,sm_80,sm_90");
    add_flag(packing, "--output", bundle_.output, "PATH", "The bundle to write");
    add_flag(packing, "--depfile", bundle_.depfile, "PATH",
             "Write a Makefile rule that lists the sources and headers");
    packing.add_flag("--list", bundle_.lists, "Check a bundle, and show what it holds");
  }

  void add_other_commands() {
    add_command("doctor", "Try each target, and say what is wrong with any", help::doctor, [this] {
      doctor(line_.json);
    }).add_flag("--json", line_.json, "Print one JSON object");
    add_command("options", "List the options that -o and decorators take", help::options,
                list_options);

    CLI::App& cache = add_command("cache", "Show or trim the disk cache", help::cache, [this] {
      require_one_of({"info", "list", "prune", "clear"}, choice_, "an action of 'jitrun cache'");
      std::optional<std::int64_t> max_mb;
      if (!max_mb_.empty())
        max_mb = std::min<std::int64_t>(read_count(max_mb_, "--max-mb"), 1 << 30);
      manage_cache(choice_, max_mb, line_.json);
    });
    add_flag(cache, "ACTION", choice_, "", "info, list, prune or clear")->required();
    add_flag(cache, "--max-mb", max_mb_, "MB",
             "For prune: the size to trim to, instead of the cap");
    cache.add_flag("--json", line_.json, "Print JSON");
  }

  void require_command(const std::string& word) const {
    if (word.ends_with(".cpp") || word.ends_with(".cu")) {
      refuse("a command comes first, as in 'jitrun run {}'.", word);
    }
    Words names;
    for (const CLI::App* command : app_.get_subcommands({})) names.push_back(command->get_name());
    require_one_of(names, word, "a command");
  }

  // A mistyped flag is the likely cause of whatever else went wrong.
  [[noreturn]] void explain(const CLI::ParseError& error) const {
    const CLI::App& command = app_.get_subcommands().empty() ? app_ : *app_.get_subcommands()[0];
    const std::string more =
        fmt::format("See 'jitrun help{}'.", &command == &app_ ? "" : " " + command.get_name());
    Words flags;
    for (const CLI::Option* option : command.get_options()) flags.push_back(option->get_name());
    for (const std::string& word : app_.remaining(true)) {
      if (!word.starts_with('-')) continue;
      const std::string flag = word.substr(0, word.find('='));
      // Any one letter is a slip away from any other.
      std::string hint = flag.size() > 3 ? suggestion(flag, flags) : "";
      if (hint.empty() && flag != word && contains(flags, "VALUES")) {
        hint = " A parameter is NAME=VALUE with no dashes, and an option is -o KEY=VALUE.";
      }
      refuse("there is no flag {}.{} {}", flag, hint, more);
    }
    refuse("{}. {}", error.what(), more);
  }

  CLI::App app_{"Compiles a C++ kernel and runs it where you ask: on cpu, parallel or cuda.",
                "jitrun"};
  CommandLine line_;
  BenchLine bench_;
  BundleLine bundle_;
  std::string choice_, rtol_, atol_, repeat_, max_mb_;
  std::string seed_ = "0";
};

Status execute(Words words) {
  try {
    const Status status = Parser().execute(std::move(words));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      refuse("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    print_error(error.what());
    return status_of(error);
  }
}

}  // namespace
}  // namespace jitrun::cli

int main(int argc, char** argv) {
  jitrun::cli::handle_interrupts();
  return static_cast<int>(jitrun::cli::execute({argv + 1, argv + argc}));
}
