// How a decorator's name, or a call such as Runtime::reduce, says which form an entry has.
//
// It travels among the options, so that it layers as they do. Its name there is "[[reduce]]", which
// no row of the table has, and its value is guvectorize's layout.
#pragma once

#include "runtime/options/settings.h"

namespace jitrun {

std::string_view name(Decoration decoration);
std::optional<Decoration> find_decoration(std::string_view text);

Option decoration_option(Decoration decoration, std::string_view layout = {});
bool is_decoration(const Option& option);

/// The decoration and the layout. Throws OptionError if the layout is malformed, or if an entry is
/// given two forms.
FormSettings resolve_decoration(const Options& decorator, const Options& caller);

}  // namespace jitrun
