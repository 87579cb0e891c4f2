// The arguments of one run of a random program.
#pragma once

#include "tests/random/program.h"
#include "tests/random/shim/abi.h"
#include "tests/support/fenced_memory.h"

namespace jitrun::test {

/// The values depend on the seed, the shape and each operand's name alone, so they stay the same
/// while a failing program loses its other operands.
class Operands {
 public:
  Operands(std::vector<Operand> operands, std::uint64_t seed, const LaunchConfig& shape);

  const std::vector<Arg>& args() const { return args_; }
  /// The same memory, as the reference takes it.
  const shim::Argument* shim_args() const { return shim_args_.data(); }
  /// Describes the first element that differs, or is empty. All NaNs count as the same.
  std::string difference_from(const Operands& expected, bool ignores_sign_of_zero) const;

 private:
  void add(const Operand& operand, std::uint64_t seed, const LaunchConfig& shape);

  std::vector<Operand> operands_;
  std::vector<FencedMemory> memory_;  // Empty for an operand that lies within another.
  std::vector<Arg> args_;
  std::vector<shim::Argument> shim_args_;
};

}  // namespace jitrun::test
