#include "runtime/options/settings.h"

#include <jitrun/error.hpp>

#include <map>

#include "runtime/options/decoration.h"
#include "runtime/options/unknown.h"
#include "runtime/options/values.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

namespace fs = std::filesystem;

struct Choices {
  std::map<std::string_view, Words> everywhere;
  std::map<Target, std::map<std::string_view, Words>> scoped;

  const Words* find(std::string_view name) const {
    const auto found = everywhere.find(name);
    return found != everywhere.end() ? &found->second : nullptr;
  }
};

void check_target(const OptionSpec& spec, const Words& words, Target target) {
  if (words != fallback(spec) && !spec.targets.has(target)) {
    std::vector<std::string> scoped;
    for (const Target home : all_targets) {
      if (spec.targets.has(home))
        scoped.push_back(fmt::format("{}.{}={}", name(home), spec.name, join(words)));
    }
    raise<OptionError>(
        "Option {}={} cannot take effect on target \"{}\". To keep it for where it can, write {}.",
        spec.name, join(words), name(target), join(scoped, " and "));
  }
  const auto* flags = std::get_if<Subset>(&spec.values);
  if (flags != nullptr && !traits(target).has_fastmath_flags && !words.empty() &&
      join(words, " ") != flags->words) {
    raise<OptionError>(
        "On target \"{2}\", {0} is true or false only, not [{1}]. To keep the list for the CPU, "
        "write cpu.{0} or parallel.{0}.",
        spec.name, join(words), name(target));
  }
}

void check_form(const OptionSpec& spec, const Words& words, Decoration form) {
  if (spec.form && spec.form != form) {
    raise<OptionError>("Option {}={} is for [[{}]], and cannot take effect on a [[{}]] function.",
                       spec.name, join(words, ","), name(*spec.form), name(form));
  }
  if (spec.name == "specialize" && form == Decoration::reduce && !words.empty()) {
    throw OptionError(
        "Option specialize cannot take effect: a [[reduce]] function is given no scalars.");
  }
}

void refuse_any_unknown(std::initializer_list<const Options*> layers) {
  Options unknown;
  for (const Options* layer : layers) {
    for (const Option& option : *layer) {
      if (is_decoration(option)) continue;
      const std::size_t dot = option.name.find('.');
      const bool scope_known = dot == std::string::npos || find_target(option.name.substr(0, dot));
      if (!scope_known || find_option(option.name.substr(dot + 1)) == nullptr) {
        unknown.push_back(option);
      }
    }
  }
  if (!unknown.empty()) refuse_unknown(unknown);
}

void translate_forceinline(std::map<std::string_view, Words>& chosen) {
  const auto forced = chosen.extract("forceinline");
  if (!forced) return;
  const bool on = forced.mapped()[0] == "true";
  const auto [stated, added] = chosen.try_emplace("inline", Words{on ? "always" : "auto"});
  if (!added && on && stated->second[0] != "always") {
    raise<OptionError>("Options forceinline=true and inline=\"{}\" contradict each other.",
                       stated->second[0]);
  }
}

// The names must be known already.
Choices read(const Options& options) {
  Choices choices;
  for (const Option& option : options) {
    if (is_decoration(option)) continue;
    const std::size_t dot = option.name.find('.');
    const OptionSpec& spec = *find_option(option.name.substr(dot + 1));
    Words words = canonical(spec, option.name, option.value);
    if (!spec.refusal.empty() && words != fallback(spec)) {
      raise<OptionError>("Option {}={} is refused: {}.", option.name, show(option.value),
                         spec.refusal);
    }
    const auto scope = find_target(option.name.substr(0, dot));
    if (dot == std::string::npos || !scope) {
      choices.everywhere[spec.name] = std::move(words);
      continue;
    }
    if (!spec.scopable) {
      raise<OptionError>("Option '{}' cannot be scoped to a target. Write '{}'.", option.name,
                         spec.name);
    }
    check_target(spec, words, *scope);
    choices.scoped[*scope][spec.name] = std::move(words);
  }
  translate_forceinline(choices.everywhere);
  for (auto& [target, chosen] : choices.scoped) translate_forceinline(chosen);
  return choices;
}

Target target_after(const Choices& choices, Target before) {
  if (const Words* target = choices.find("target"))
    return find_target((*target)[0]).value_or(Target::automatic);
  const Words* parallel = choices.find("parallel");
  if (parallel == nullptr) return before;
  if ((*parallel)[0] == "true") return Target::parallel;
  return before == Target::parallel ? Target::cpu : before;
}

void check_agreement(const Choices& decorator) {
  const Words* target = decorator.find("target");
  const Words* parallel = decorator.find("parallel");
  if (target != nullptr && parallel != nullptr && (*target)[0] != name(Target::automatic) &&
      ((*parallel)[0] == "true") != ((*target)[0] == "parallel")) {
    raise<OptionError>("Options parallel={} and target=\"{}\" contradict each other. Keep target.",
                       (*parallel)[0], (*target)[0]);
  }
}

// The options of one layer that hold on `target`.
std::map<std::string_view, Words> on_target(Choices choices, Target target) {
  auto chosen = std::move(choices.scoped[target]);
  chosen.merge(choices.everywhere);
  return chosen;
}

// A caller's folders are relative to the working folder. Restating them relative to the source
// keeps the working folder out of the cache key.
void rebase_include_dirs(std::map<std::string_view, Words>& chosen, const Folders& folders) {
  const auto dirs = chosen.find("include_dirs");
  if (dirs == chosen.end()) return;
  std::error_code ignored;
  for (std::string& dir : dirs->second) {
    if (fs::path(dir).is_relative())
      dir = fs::proximate(folders.working / dir, folders.source, ignored).string();
  }
}

Settings to_settings(const std::map<std::string_view, Words>& chosen, Target target,
                     FormSettings form) {
  Settings settings;
  settings.target = target;
  settings.code_key = name(target);
  // The form's own options need no place in the key: they are in the text of its wrappers.
  if (form.decoration != Decoration::jit)
    settings.code_key += fmt::format("\n[[{}]]", name(form.decoration));
  settings.form = std::move(form);
  for (const auto& [option, words] : chosen) {
    const OptionSpec& spec = *find_option(option);
    if (spec.apply == nullptr || words == fallback(spec)) continue;
    spec.apply(settings, words);
    if (spec.changes_code) settings.code_key += fmt::format("\n{}={}", option, join(words, "\t"));
  }
  return settings;
}

}  // namespace

void validate(const Options& options) {
  refuse_any_unknown({&options});
  read(options);
}

Settings resolve(const Options& decorator, const Options& caller, const Folders& folders,
                 Target candidate) {
  refuse_any_unknown({&decorator, &caller});
  const Choices below = read(decorator);
  const Choices above = read(caller);
  check_agreement(below);
  const Target asked = target_after(above, target_after(below, Target::cpu));
  const Target target = asked == Target::automatic ? candidate : asked;
  auto chosen = on_target(above, target);
  rebase_include_dirs(chosen, folders);
  chosen.merge(on_target(below, target));
  // An option of one target only tunes it. Any other that cannot take effect rules a target out.
  std::erase_if(chosen, [&](const auto& option) {
    const TargetSet homes = find_option(option.first)->targets;
    return asked == Target::automatic && homes.is_single() && !homes.has(target);
  });
  // An optimised build has few variables left for a debugger to show.
  if (const auto debug = chosen.find("debug");
      debug != chosen.end() && debug->second[0] == "true") {
    chosen.try_emplace("opt", Words{"0"});
  }
  // Without fma, a source gives the same bits on every target, which another order would spoil.
  if (const auto fma = chosen.find("fma"); fma != chosen.end())
    chosen.try_emplace("reorder", fma->second);
  FormSettings form = resolve_decoration(decorator, caller);
  for (const auto& [option, words] : chosen) {
    check_target(*find_option(option), words, target);
    check_form(*find_option(option), words, form.decoration);
  }
  Settings settings = to_settings(chosen, target, std::move(form));
  settings.is_automatic = asked == Target::automatic;
  if (!settings.form.cval.empty() && settings.form.border != "constant") {
    raise<OptionError>(
        "Option cval={} cannot take effect with border=\"{}\", which has no constant outputs.",
        settings.form.cval, settings.form.border);
  }
  return settings;
}

Settings resolve_for_reading(const Options& caller, const Folders& folders) {
  // Unknown names wait, to be reported together with the decorator's.
  const auto resolve_only = [&](std::string_view names) {
    Options relevant;
    for (const Option& option : caller) {
      const std::size_t dot = option.name.find('.');
      if (is_one_of(option.name.substr(dot + 1), names) &&
          (dot == std::string::npos || find_target(option.name.substr(0, dot)))) {
        relevant.push_back(option);
      }
    }
    return resolve({}, relevant, folders);
  };
  const std::string names = "target parallel entry defines include_dirs system_headers cache";
  const Settings settings = resolve_only(names);
  return traits(settings.target).is_device ? resolve_only(names + " arch device") : settings;
}

}  // namespace jitrun
