// The commands that take a kernel, and `options`.
#include <unistd.h>
#include <algorithm>
#include <chrono>
#include <list>

#include "cli/arguments.h"
#include "cli/output_file.h"
#include "cli/report.h"

namespace jitrun::cli {
namespace {

Module load_source(const CommandLine& line) {
  RuntimeOptions options;
  const char* level = std::getenv("JITRUN_LOG");
  if (level == nullptr || *level == '\0') {
    options.log = [](LogLevel severity, std::string_view message) {
      if (severity >= LogLevel::warning) fmt::print(stderr, "{}\n", message);
    };
  }
  return Runtime(options).load_file(line.file, options_of(line));
}

// Runs `work`, and adds the time that it takes to `milliseconds`.
template <class Work>
auto timed(double& milliseconds, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  milliseconds +=
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return result;
}

// While it lives, what a kernel prints goes to standard error.
class DivertedOutput {
 public:
  DivertedOutput() : saved_(::dup(STDOUT_FILENO)) { ::dup2(STDERR_FILENO, STDOUT_FILENO); }
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput() {
    std::fflush(stdout);
    ::dup2(saved_, STDOUT_FILENO);
    ::close(saved_);
  }

 private:
  int saved_;
};

void check_launch(const Function& function, const std::optional<LaunchConfig>& launch) {
  if (launch && !function.is_global()) {
    refuse("{} is not a __global__ kernel, so it takes no --grid, --block, --shared or --n.",
           function.entry());
  }
}

// The arrays to show and to save: the parameters, and the variables that the user named.
class Outputs {
 public:
  Outputs(const CommandLine& line, const Module& module, const Arguments& arguments)
      : module_(module), arrays_(arguments.arrays) {
    for (const auto& [name, value] : arguments.variables) include(name);
    for (const std::string& text : line.saves) {
      const auto [name, path] = split_assignment(text, "--save NAME=PATH");
      const OutputFile& file = files_.emplace_back(include(name), path).second;
      if (std::ranges::count_if(files_, [&](auto& other) {
            return other.second.destination() == file.destination();
          }) > 1) {
        refuse("--save names {} twice.", path);
      }
    }
  }

  std::vector<std::pair<std::string, Array>> collect_and_save() {
    for (const std::size_t index : variables_)
      module_.get(arrays_[index].first, arrays_[index].second.view);
    std::vector<std::pair<std::string, Array>> collected;
    collected.reserve(arrays_.size());
    for (const auto& [name, data] : arrays_) collected.emplace_back(name, data.in_c_order());
    for (auto& [index, file] : files_) file.stage(collected[index].second);
    for (auto& [index, file] : files_) file.publish();
    return collected;
  }

 private:
  std::size_t include(const std::string& name) {
    std::vector<std::string> names;
    names.reserve(arrays_.size());
    for (const auto& array : arrays_) names.push_back(array.first);
    if (const auto known = std::ranges::find(names, name); known != names.end())
      return known - names.begin();
    for (const Variable& variable : module_.variables()) {
      if (variable.name != name || variable.element.dtype == DType::record) continue;
      variables_.push_back(arrays_.size());
      arrays_.emplace_back(name, Array::empty(variable.element, {variable.size}));
      return variables_.back();
    }
    refuse("--save: there is no array '{}'. The arrays are: {}.", name, fmt::join(names, ", "));
  }

  const Module& module_;
  std::vector<std::pair<std::string, Data>> arrays_;
  std::vector<std::size_t> variables_;
  std::list<std::pair<std::size_t, OutputFile>> files_;
};

// For the commands that only compile.
void check_unused_flags(const CommandLine& line, const Function& function) {
  check_launch(function, launch_of(line));
  if (!line.saves.empty()) fmt::print(stderr, "warning: nothing runs, so --save writes nothing\n");
}

bool is_template(const std::vector<Parameter>& parameters) {
  return std::ranges::any_of(parameters, [](const Parameter& p) {
    return !p.element || (p.kind == Parameter::Kind::array && !p.rank);
  });
}

}  // namespace

void run(const CommandLine& line) {
  const std::optional<LaunchConfig> launch = launch_of(line);
  const Module module = load_source(line);
  const Function function = module.function();
  check_launch(function, launch);
  if (function.is_global() && !launch) {
    refuse("{} is a __global__ kernel. Give --grid and --block, or --n.", function.entry());
  }
  function.device();  // Starting a GPU is no part of the compile's time.

  double compile_ms = 0;
  double call_ms = 0;
  const auto overloads = timed(compile_ms, [&] { return function.signatures(); });
  const Arguments arguments =
      read_arguments(line, module, function.entry(), overloads, Missing::refuse);
  Outputs outputs(line, module, arguments);

  std::optional<DivertedOutput> diverted;
  if (line.json) diverted.emplace();
  const Cache cache = timed(compile_ms, [&] { return function.compile(arguments.list); });
  for (const auto& [name, value] : arguments.variables) module.set(name, value);
  const Result result = timed(call_ms, [&] {
    return (launch ? function.launch(*launch, arguments.list) : function.call(arguments.list))
        .wait();
  });
  diverted.reset();

  Report report = result.report();
  report.cache = cache;
  const Outcome outcome{function.entry(),
                        report,
                        compile_ms,
                        call_ms - report.transfer_ms,
                        result,
                        function.result_fields(arguments.list),
                        outputs.collect_and_save()};
  fmt::print("{}", line.json ? as_json(outcome) : as_text(outcome));
}

void check(const CommandLine& line) {
  const Module module = load_source(line);
  const bool is_specific = !line.values.empty() || !line.entry.empty() || module.entries().empty();
  std::vector<Checked> checked;
  for (const std::string& entry : is_specific ? std::vector<std::string>{""} : module.entries()) {
    auto& [function, cache] = checked.emplace_back(Checked{module.function(entry), std::nullopt});
    check_unused_flags(line, function);
    const auto compile = [&](const std::vector<std::vector<Parameter>>& overloads) {
      cache = function.compile(
          read_arguments(line, module, function.entry(), overloads, Missing::invent).list);
    };
    if (is_specific) compile(function.signatures());
    for (const auto& parameters : function.signatures()) {
      const bool is_open =
          is_template(parameters) || (function.is_template() && function.signatures().size() == 1);
      if (!is_specific && !is_open) compile({parameters});
    }
  }
  fmt::print("{}", line.json ? as_json(checked) : as_text(checked));
}

void inspect(const CommandLine& line) {
  const Module module = load_source(line);
  const Function function = module.function();
  check_unused_flags(line, function);
  const Arguments arguments =
      read_arguments(line, module, function.entry(), function.signatures(), Missing::invent);
  const Listing listing = line.show == "loops"  ? Listing::loops
                          : line.show == "cuda" ? Listing::cuda
                                                : Listing::ptx;
  const std::string text = function.inspect(listing, arguments.list);
  fmt::print("{}", line.json ? as_json(function, line.show, text) : text);
}

void list_options() {
  for (const OptionInfo& option : known_options()) {
    fmt::print("{}\n    {}\n    values:  {}\n    targets: {}\n", option.name, option.help,
               option.values, option.targets);
  }
  fmt::print(
      "\nWrite TARGET.NAME, as in cuda.max_registers=64, for an option to hold on one target "
      "only.\n");
}

}  // namespace jitrun::cli
