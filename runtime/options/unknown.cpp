#include "runtime/options/unknown.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/options/values.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

struct NumbaOption {
  std::string_view names;
  std::string_view advice;
};

constexpr NumbaOption numba_options[] = {
    {"forceobj", "kernels are C++, so there is no Python object mode"},
    {"looplift", "the whole function is always compiled, so there are no loops to lift"},
    {"no_rewrites", "there are no array expressions to rewrite; opt=0 turns optimisation off"},
    {"_nrt nrt", "kernels borrow their arrays, so there is no reference counting"},
    {"_dbg_optnone _dbg_extend_lifetimes", "use opt=0"},
    {"no_cpython_wrapper no_cfunc_wrapper", "no wrappers are generated"},
    {"locals", "declare the types of locals in the C++ source"},
    {"signature signature_or_function sig", "the C++ parameter types are the signature"},
    {"pipeline_class extensions", "the compiler pipeline is fixed"},
    {"link lto", "a kernel is one translation unit; #include the other source"},
    {"writable_args", "a parameter is writable unless its element type is const"},
};

std::vector<std::string_view> known_names() {
  std::vector<std::string_view> names;
  for (const OptionSpec& spec : option_table()) names.push_back(spec.name);
  std::ranges::sort(names);
  return names;
}

// The value that `target` would need in order to do what `value` asks.
std::string as_target(const OptionValue& value) {
  try {
    return show(canonical(*find_option("target"), "target", value)[0]);
  } catch (const OptionError&) {
    return show("cuda");
  }
}

std::optional<std::string> suggestion(const Option& option) {
  const std::size_t dot = option.name.find('.');
  std::string scope;
  if (dot != std::string::npos) {
    const auto target = closest(option.name.substr(0, dot), {"cpu", "parallel", "cuda"});
    scope = fmt::format("{}.", target.value_or("cuda"));
  }
  const std::string name = option.name.substr(dot + 1);
  if (is_one_of(name, "target_backend _target backend")) return "target=" + as_target(option.value);
  if (is_one_of(name, "num_threads n_threads")) return scope + "threads=" + show(option.value);
  const auto meant = closest(name, known_names());
  if (!meant) return std::nullopt;
  return fmt::format("{}{}={}", scope, *meant, show(option.value));
}

}  // namespace

void refuse_unknown(const Options& unknown) {
  std::vector<std::string> names;
  std::vector<std::string> suggestions;
  std::string notes;
  for (const Option& option : unknown) {
    std::string quoted = fmt::format("'{}'", option.name);
    if (std::ranges::find(names, quoted) != names.end()) continue;
    names.push_back(std::move(quoted));
    const auto* numba = std::ranges::find_if(
        numba_options, [&](const NumbaOption& row) { return is_one_of(option.name, row.names); });
    if (numba != std::end(numba_options)) {
      notes += fmt::format("Numba's {} means nothing here: {}.\n", option.name, numba->advice);
    } else if (auto meant = suggestion(option)) {
      suggestions.push_back(*std::move(meant));
    }
    if (option.name == "target_backend") {
      notes +=
          "Numba 0.54 to 0.59 accepted target_backend but still ran on the CPU; dropping the "
          "option runs on the CPU too.\n";
    }
  }
  raise<OptionError>("Unrecognized options: {{{}}}.{}\n{}Known options are: {}", join(names),
                     suggestions.empty() ? "" : fmt::format(" Did you mean {}?", join(suggestions)),
                     notes, join(known_names()));
}

}  // namespace jitrun
