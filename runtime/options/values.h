// Checking an option's value against its row in the table.
#pragma once

#include "runtime/options/table.h"

namespace jitrun {

/// Throws OptionError, which names the option as `written`, if the value is not allowed.
Words canonical(const OptionSpec& spec, std::string_view written, const OptionValue& value);
/// The default, in the same form.
Words fallback(const OptionSpec& spec);

/// The allowed values, for people, the default first.
std::string describe_values(const OptionSpec& spec);
/// A value as a decorator spells it.
std::string show(const OptionValue& value);

}  // namespace jitrun
