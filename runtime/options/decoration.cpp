#include "runtime/options/decoration.h"

#include <jitrun/error.hpp>

#include <algorithm>

#include "runtime/options/core_layout.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

constexpr std::string_view names[] = {"jit", "vectorize", "guvectorize", "reduce", "stencil"};

std::optional<Decoration> decoration_of(const Option& option) {
  const std::string_view text = option.name;
  if (!text.starts_with("[[") || !text.ends_with("]]")) return std::nullopt;
  return find_decoration(text.substr(2, text.size() - 4));
}

std::string spell(const FormSettings& form) {
  return fmt::format("[[{}{}]]", name(form.decoration),
                     form.layout.empty() ? "" : fmt::format("(\"{}\")", form.layout));
}

}  // namespace

std::string_view name(Decoration decoration) { return names[static_cast<int>(decoration)]; }

std::optional<Decoration> find_decoration(std::string_view text) {
  const auto* found = std::ranges::find(names, text);
  if (found == std::end(names)) return std::nullopt;
  return static_cast<Decoration>(found - names);
}

Option decoration_option(Decoration decoration, std::string_view layout) {
  return {fmt::format("[[{}]]", name(decoration)), layout};
}

bool is_decoration(const Option& option) { return decoration_of(option).has_value(); }

FormSettings resolve_decoration(const Options& decorator, const Options& caller) {
  std::optional<FormSettings> chosen;
  for (const Options* layer : {&decorator, &caller}) {
    for (const Option& option : *layer) {
      const auto decoration = decoration_of(option);
      if (!decoration) continue;
      FormSettings form{.decoration = *decoration};
      if (const auto* layout = std::get_if<std::string>(&option.value.value)) form.layout = *layout;
      if (decoration == Decoration::guvectorize) form.layout = CoreLayout(form.layout).text();
      // A caller may give a form to a plain [[jit]] function, and another layout to a guvectorize.
      const bool overrides =
          layer == &caller && chosen &&
          (chosen->decoration == Decoration::jit || chosen->decoration == decoration);
      if (chosen && !overrides && spell(*chosen) != spell(form)) {
        raise<OptionError>("The entry cannot be both {} and {}.", spell(*chosen), spell(form));
      }
      chosen = std::move(form);
    }
  }
  return chosen.value_or(FormSettings{});
}

}  // namespace jitrun
