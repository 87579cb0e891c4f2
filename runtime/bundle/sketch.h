// An argument, with all that decides which code it gets and none of its data.
#pragma once

#include <jitrun/arg.hpp>

#include <optional>
#include <string>

namespace jitrun::bundle {

struct Sketch {
  std::string kind;  ///< "value", "array" or "null".
  std::string dtype{};
  std::uint32_t size = 0;  ///< These two are for a struct.
  std::uint16_t alignment = 0;

  bool weak = false;
  std::vector<std::uint8_t> bytes{};  ///< Of a value that may be compiled in. Others count as 0.

  bool read_only = false;
  std::uint64_t address = 0;  ///< Made up, so that the arrays overlap where the real ones did.
  std::vector<std::int64_t> shape{}, strides{};

  bool operator==(const Sketch&) const = default;
};

/// No argument may be a struct of arrays.
std::vector<Sketch> sketch(std::span<const Arg> args, bool keeps_values);
/// Something to compile for, and never to run on. Throws ArgumentError for nonsense.
Arg stand_in(const Sketch& sketch);

/// The same call with arrays of other extents. There are none if an array has gaps.
std::vector<std::vector<Sketch>> other_shapes(const std::vector<Sketch>& sketches);

}  // namespace jitrun::bundle
