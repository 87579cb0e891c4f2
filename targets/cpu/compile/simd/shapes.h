// How each value differs from one active lane to the next.
#pragma once

#include "targets/cpu/compile/simd/divergence.h"

namespace jitrun::simd {

struct Shape {
  enum Kind {
    unknown,
    /// Lane k holds lane 0's value plus k strides.
    exact,
    /// The same, unless something wraps within the gang, as a sign extension or a remainder can.
    /// One scalar test tells which, so an address of this kind seldom costs a gather.
    likely,
    varying,
  };
  Kind kind = unknown;
  std::int64_t stride = 0;  ///< For a pointer, in bytes.

  bool is_uniform() const { return kind == exact && stride == 0; }
  bool is_strided() const { return kind == exact || kind == likely; }
  bool operator==(const Shape&) const = default;
};

class Shapes {
 public:
  Shapes(const Flow& flow, unsigned lanes);

  /// An instruction with no result is uniform if doing it once serves all lanes.
  Shape operator[](const Value* value) const;
  const Divergence& divergence() const { return divergence_; }
  unsigned lanes() const { return lanes_; }

  /// For an operation that is linear only piecewise, such as `i % n` or a sign extension, the
  /// operand whose stride it depends on. Otherwise null.
  const Use* piecewise_operand(const Instruction& instruction) const;
  /// For the select with which define_division() handles a divisor of 0 or -1, the operand that is
  /// the ordinary quotient. Otherwise null.
  const Use* usual_quotient(const Instruction& instruction) const;

 private:
  Shape derive(const Instruction& instruction) const;
  Shape derive_primitive(const Instruction& call) const;
  Shape derive_linear(const Instruction& instruction) const;
  Shape derive_address(const GEPOperator& address, const DataLayout& layout) const;
  Shape derive_piecewise(const Instruction& instruction, const Use& operand) const;

  const Flow& flow_;
  unsigned lanes_;
  Divergence divergence_;
  DenseMap<const Value*, Shape> shapes_;
};

}  // namespace jitrun::simd
