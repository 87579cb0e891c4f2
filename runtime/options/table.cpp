#include "runtime/options/table.h"

#include <jitrun/view.hpp>

#include <algorithm>

#include "runtime/options/decoration.h"
#include "runtime/options/values.h"
#include "runtime/support/characters.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_char);
}

bool is_one_line(std::string_view text) {
  return !text.empty() && std::ranges::none_of(text, [](char c) { return c >= 0 && c < ' '; });
}

bool is_define(std::string_view text) {
  return is_one_line(text) && is_identifier(text.substr(0, text.find_first_of("=(")));
}

bool is_entry(std::string_view text) {
  const std::string_view name = trim(text.substr(0, text.find('<')));
  return is_one_line(text) && text.find_first_of(";#") == std::string_view::npos && !name.empty() &&
         !is_digit(name[0]) && (name.size() == text.size() || text.back() == '>') &&
         std::ranges::all_of(name, [](char c) { return is_word_char(c) || c == ':'; });
}

bool is_arch(std::string_view text) {
  if (!text.starts_with("sm_")) return false;
  text.remove_prefix(3);
  // The features of one GPU came with sm_90a, and those of a family with sm_100f.
  const int first = text.ends_with('a') ? 90 : text.ends_with('f') ? 100 : 10;
  if (first != 10) text.remove_suffix(1);
  return text.size() >= 2 && text.size() <= 3 && std::ranges::all_of(text, is_digit) &&
         std::stoi(std::string(text)) >= first;
}

bool on(const Words& words) { return words[0] == "true"; }
int number(const Words& words) { return std::stoi(words[0]); }

constexpr TargetSet cpu_targets = {Target::cpu, Target::parallel};

constexpr OptionSpec table[] = {
    {.name = "target",
     .values = Choice{"cpu parallel cuda auto"},
     .fallback = "cpu",
     .scopable = false,
     .help = "Where the function runs; with auto, wherever each call is expected to be fastest"},
    {.name = "parallel",
     .values = Flag{},
     .fallback = "false",
     .scopable = false,
     .help = "Numba's spelling of target=\"parallel\"; a caller's target overrides it"},
    {.name = "entry",
     .values = Text{"name, ns::name or name<float, 16>", is_entry},
     .scopable = false,
     .help = "The function to run, where the source has several",
     .apply = [](Settings& s, const Words& w) { s.entry = w[0]; }},
    {.name = "cache",
     .values = Flag{},
     .fallback = "true",
     .help = "Keep machine code in the cache, and look for it there",
     .apply = [](Settings& s, const Words& w) { s.cache = on(w); }},
    {.name = "opt",
     .values = Range{0, 3},
     .fallback = "3",
     .changes_code = true,
     .help = "Optimisation level; by default 0 with debug. For GPU code, that of ptxas",
     .apply = [](Settings& s, const Words& w) { s.opt = number(w); }},
    {.name = "fastmath",
     .values = Subset{"afn arcp contract ninf nnan nsz reassoc"},
     .changes_code = true,
     .help = "Relax IEEE rules for speed; on cuda true or false only",
     .apply = [](Settings& s, const Words& w) { s.fastmath = w; }},
    {.name = "fma",
     .values = Flag{},
     .fallback = "true",
     .changes_code = true,
     .help = "Fuse a * b + c; with false, + - * / and sqrt give the same bits on every target, "
             "reductions aside",
     .apply = [](Settings& s, const Words& w) { s.fma = on(w); }},
    {.name = "reorder",
     .values = Flag{},
     .fallback = "true",
     .changes_code = true,
     .help = "Let an inner loop's floating-point sums be reordered; by default, as fma",
     .apply = [](Settings& s, const Words& w) { s.reorder = on(w); }},
    {.name = "error_model",
     .values = Choice{"numpy python"},
     .fallback = "numpy",
     .targets = cpu_targets,
     .changes_code = true,
     .help = "numpy: division never traps. python: division by zero is a KernelError",
     .apply = [](Settings& s, const Words& w) { s.check_division = w[0] == "python"; }},
    {.name = "boundscheck",
     .values = Flag{},
     .fallback = "false",
     .changes_code = true,
     .help = "A bad index is a KernelError",
     .apply = [](Settings& s, const Words& w) { s.boundscheck = on(w); }},
    {.name = "racecheck",
     .values = Flag{},
     .fallback = "false",
     .targets = cpu_targets,
     .changes_code = true,
     .help = "A data race or a misused barrier is a KernelError",
     .apply = [](Settings& s, const Words& w) { s.racecheck = on(w); }},
    {.name = "debug",
     .values = Flag{},
     .fallback = "false",
     .changes_code = true,
     .help = "Debug information",
     .apply = [](Settings& s, const Words& w) { s.debug = on(w); }},
    {.name = "lineinfo",
     .values = Flag{},
     .fallback = "false",
     .changes_code = true,
     .help = "Source lines for profilers",
     .apply = [](Settings& s, const Words& w) { s.lineinfo = on(w); }},
    {.name = "inline",
     .values = Choice{"auto always never"},
     .fallback = "auto",
     .changes_code = true,
     .help = "Inlining of helpers",
     .apply =
         [](Settings& s, const Words& w) {
           s.inlining = w[0] == "always" ? Inlining::always : Inlining::never;
         }},
    {.name = "forceinline",
     .values = Flag{},
     .fallback = "false",
     .help = "Numba's spelling of inline=\"always\""},
    {.name = "defines",
     .values = TextList{{"NAME or NAME=VALUE", is_define}},
     .changes_code = true,
     .help = "Macros, as -D defines them",
     .apply = [](Settings& s, const Words& w) { s.defines = w; }},
    {.name = "include_dirs",
     .values = TextList{{"folder", is_one_line}},
     .changes_code = true,
     .help = "Where #include looks, as with -I; in a decorator, relative to the source",
     .apply = [](Settings& s, const Words& w) { s.include_dirs = w; }},
    {.name = "system_headers",
     .values = Flag{},
     .fallback = "false",
     .targets = cpu_targets,
     .changes_code = true,
     .help = "The machine's own C and C++ headers, in place of jitrun's subsets",
     .apply = [](Settings& s, const Words& w) { s.system_headers = on(w); }},
    {.name = "specialize",
     .values = TextList{{"parameter name", is_identifier}},
     .changes_code = true,
     .help = "Compile the values of these scalar parameters in; each new value is a new compile",
     .apply = [](Settings& s, const Words& w) { s.specialize = w; }},
    {.name = "threads",
     .values = Range{1, 1024},
     .targets = {Target::parallel},
     .help = "Threads to use; by default JITRUN_NUM_THREADS, or all usable cores",
     .apply = [](Settings& s, const Words& w) { s.threads = number(w); }},
    {.name = "device",
     .values = Range{0, 255},
     .targets = {Target::cuda},
     .help = "The GPU's ordinal; by default 0",
     .apply = [](Settings& s, const Words& w) { s.device = number(w); }},
    {.name = "arch",
     .values =
         Text{"a name such as sm_90; from there on also sm_90a, and from sm_100 on also sm_100f",
              is_arch},
     .targets = {Target::cuda},
     .help = "The architecture to compile for; by default the GPU's own",
     .apply = [](Settings& s, const Words& w) { s.arch = w[0]; }},
    {.name = "max_registers",
     .values = Range{16, 255},
     .targets = {Target::cuda},
     .changes_code = true,
     .help = "Most registers that one thread may use",
     .apply = [](Settings& s, const Words& w) { s.max_registers = number(w); }},
    {.name = "nopython",
     .values = Flag{},
     .fallback = "true",
     .refusal = "kernels are C++, so there is no Python object mode to fall back to",
     .help = "Always so"},
    {.name = "nogil",
     .values = Flag{},
     .fallback = "true",
     .refusal = "kernels never touch Python objects, so they never hold the GIL",
     .help = "Always so"},
    {.name = "identity",
     .values = Numbers{},
     .form = Decoration::reduce,
     .help = "The result of reducing no elements",
     .apply = [](Settings& s, const Words& w) { s.form.identity = join(w, ","); }},
    {.name = "axis",
     .values = Range{-max_rank, max_rank - 1},
     .form = Decoration::reduce,
     .help = "The axis to reduce along; by default all",
     .apply = [](Settings& s, const Words& w) { s.form.axis = number(w); }},
    {.name = "border",
     .values = Choice{"constant wrap reflect nearest"},
     .form = Decoration::stencil,
     .help = "constant sets the border's outputs to cval; the others extend the input",
     .apply = [](Settings& s, const Words& w) { s.form.border = w[0]; }},
    {.name = "cval",
     .values = Numbers{},
     .form = Decoration::stencil,
     .help = "The value of a constant border; by default 0",
     .apply = [](Settings& s, const Words& w) { s.form.cval = join(w, ","); }},
    {.name = "neighborhood",
     .values = Intervals{},
     .form = Decoration::stencil,
     .help = "The offsets that are read; by default inferred",
     .apply = [](Settings& s, const Words& w) { s.form.neighborhood = w; }},
};

}  // namespace

std::span<const OptionSpec> option_table() { return table; }

const OptionSpec* find_option(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &OptionSpec::name);
  return found != std::end(table) ? found : nullptr;
}

std::optional<Target> find_target(std::string_view text) {
  for (const Target target : all_targets) {
    if (name(target) == text) return target;
  }
  return std::nullopt;
}

std::string target_names(const OptionSpec& spec) {
  std::vector<std::string_view> names;
  for (const Target target : all_targets) {
    if (spec.targets.has(target)) names.push_back(name(target));
  }
  return join(names);
}

std::vector<OptionInfo> known_options() {
  std::vector<OptionInfo> rows;
  for (const OptionSpec& spec : table) {
    std::string help(spec.help);
    if (spec.form) help = fmt::format("For [[{}]]. {}", name(*spec.form), help);
    if (!spec.refusal.empty()) help += fmt::format(": {}", spec.refusal);
    rows.push_back({std::string(spec.name), describe_values(spec), target_names(spec), help});
  }
  return rows;
}

}  // namespace jitrun
