// What loops and kernels have in common: arguments, private variables and helpers.
//
// The body has `n` iterations or threads, each with its own `k` from 0 to n - 1. None reads what
// another writes. A program takes only some of the features, so that each gets room to matter.
#pragma once

#include "tests/random/program.h"
#include "tests/random/writer.h"

namespace jitrun::test {

class Draft {
 public:
  Draft(std::uint64_t seed, Target target, bool is_kernel, std::vector<Rule> warp_rules = {});

  /// Returns its name. An array's form is chosen at random unless it is a matrix.
  std::string add_array(const char* stem, Operand operand);
  /// The declarations, about `count` random statements, and the stores that show the outcome.
  std::vector<Code> body(int count);

  Program program;
  Writer writer;
  Dice& dice = writer.dice;
  Scope scope;

 private:
  void add_input();
  void add_table();
  /// Returns the element that is this iteration's own.
  std::string add_output(Type type);
  void add_atomics();
  void add_helper();
  void add_scalar(Type type);
  void add_private_array();
  void add_exchange();
  void add_structs();
  void add_pointer();

  int stride_ = 1;
  std::vector<Rule> changers_;  // Calls of helpers that take a variable by reference.
  std::vector<Code> declarations_;
  std::vector<Rule> last_stores_;
};

}  // namespace jitrun::test
