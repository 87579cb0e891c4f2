// Options after validation: what applies to one entry on its target.
#pragma once

#include <jitrun/options.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/contract/traits.h"

namespace jitrun {

enum class Inlining : std::uint8_t { automatic, always, never };

/// How an entry is applied to a call's arguments.
enum class Decoration : std::uint8_t { jit, vectorize, guvectorize, reduce, stencil };

/// What the array forms add to the options.
struct FormSettings {
  Decoration decoration = Decoration::jit;
  std::string layout;
  std::string identity;
  std::optional<int> axis;
  std::string border = "constant";
  std::string cval;
  std::vector<std::string> neighborhood;
};

struct Settings {
  Target target = Target::cpu;
  bool is_automatic = false;  ///< `target` is one of those that "auto" chooses among.
  std::string entry;
  bool cache = true;
  int opt = 3;
  std::vector<std::string> fastmath;  ///< LLVM's flags, sorted.
  bool fma = true;
  bool reorder = true;
  bool check_division = false;
  bool boundscheck = false;
  bool racecheck = false;
  bool debug = false;
  bool lineinfo = false;
  Inlining inlining = Inlining::automatic;
  std::vector<std::string> defines;
  std::vector<std::string> include_dirs;  ///< Absolute, or relative to the source's folder.
  bool system_headers = false;
  std::vector<std::string> specialize;
  std::optional<int> threads;
  int device = 0;
  std::string arch;
  std::optional<int> max_registers;
  FormSettings form;

  /// The options that change code and differ from their defaults, as text for a cache key.
  std::string code_key;
};

/// Throws OptionError for any unknown name or bad value, whatever the target.
void validate(const Options& options);

/// A caller's `include_dirs` are relative to the one, and a decorator's to the other.
struct Folders {
  std::filesystem::path working, source;
};

/// Merges the caller's options over a decorator's. Also throws
/// OptionError for an option that cannot take effect on the target. Under "auto", the target is
/// `candidate`.
Settings resolve(const Options& decorator, const Options& caller, const Folders& folders,
                 Target candidate = Target::cpu);

/// What reading the source needs of the caller's options, before any decorator is known.
Settings resolve_for_reading(const Options& caller, const Folders& folders);

}  // namespace jitrun
