// The terms that all parts of the SIMD engine share.
//
// The engine takes a function written for one lane, and makes it run for a gang of lanes at once.
// The function learns its place in the gang from the primitives below.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "targets/host/arch/compile.h"

namespace jitrun::simd {

using host::Isa, host::isa_of;
using namespace llvm;
using llvm::Function;  // Not the public API's.
using llvm::Module;

/// The bits of a mask fit one 32-bit word.
inline constexpr unsigned most_lanes = 32;
/// Marks a function that the engine has widened.
inline constexpr StringLiteral gang_attribute = "jitrun-gang";

enum class Primitive {
  none,
  lane,         ///< `long ()`: from 0.
  lanes,        ///< `long ()`
  lane_below,   ///< `bool (long n)`, for an n of at least 1 that all lanes agree on.
  barrier,      ///< `int (int vote)`: for a CUDA block. The next three are for a warp.
  ballot,       ///< `unsigned (unsigned mask, int vote)`
  shuffle,      ///< `unsigned (unsigned mask, unsigned value, int source_lane)`
  active_mask,  ///< `unsigned ()`
};

Primitive primitive_of(const Value& value);
Value* call_primitive(IRBuilderBase& build, Primitive primitive, ArrayRef<Value*> arguments = {});
/// Tells the optimiser the ranges of `lane` and `lanes`.
void bound_primitives(Module& module);
/// Makes `function` plain scalar code, as for a gang of one. Returns whether that changed it.
bool use_one_lane(Function& function);

inline bool is_barrier(const Value& value) { return primitive_of(value) == Primitive::barrier; }
/// Whether lanes meet at it, to wait for each other or to exchange values.
inline bool is_collective(const Value& value) { return primitive_of(value) >= Primitive::barrier; }
/// Whether it is an atomic or volatile read whose result is used. A thread could be waiting on it
/// for another's write.
bool is_poll(const Instruction& instruction);
/// Whether it is an assumption, a lifetime marker, a prefetch or the like, which can be erased.
bool is_hint(const Instruction& instruction);
/// Whether one element of a vector can hold it.
bool is_element(const Type* type);
/// The size of `type` in bytes. 0 if a vector of it has another layout than an array, as for i1.
std::int64_t packed_size(const Type* type);

}  // namespace jitrun::simd
