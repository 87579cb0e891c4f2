#include "targets/cpu/compile/simd/vector_math.h"

#include <dlfcn.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/VFABIDemangler.h>

namespace jitrun::simd {
namespace {

constexpr StringLiteral unary[] = {"acos",  "acosh", "asin",  "asinh", "atan",  "atanh",
                                   "cbrt",  "cos",   "cosh",  "erf",   "erfc",  "exp",
                                   "exp10", "exp2",  "expm1", "log",   "log10", "log1p",
                                   "log2",  "sin",   "sinh",  "tan",   "tanh"};
constexpr StringLiteral binary[] = {"atan2", "hypot", "pow"};

struct MathFunction {
  StringRef family;  // "exp", for float too.
  Type* type;

  unsigned arity() const { return is_contained(binary, family) ? 2 : 1; }
  unsigned lanes_in(unsigned bytes) const { return 8 * bytes / type->getScalarSizeInBits(); }
  // The vector ABI's "N4vv" and the like.
  std::string parameters(unsigned bytes) const {
    return "N" + std::to_string(lanes_in(bytes)) + std::string(arity(), 'v');
  }
  std::string symbol(unsigned bytes) const {
    return (Twine(host::vector_abi_prefix(bytes)) + parameters(bytes) + "_" + family +
            (type->isFloatTy() ? "f" : ""))
        .str();
  }

  // Older versions of glibc have fewer.
  bool exists() const {
    static void* const library = ::dlopen("libmvec.so.1", RTLD_LAZY);
    return library != nullptr && ::dlsym(library, symbol(16).c_str()) != nullptr;
  }

  FunctionCallee declare(Module& module, unsigned bytes) const {
    Type* vector = FixedVectorType::get(type, lanes_in(bytes));
    FunctionCallee callee = module.getOrInsertFunction(
        symbol(bytes), FunctionType::get(vector, SmallVector<Type*>(arity(), vector), false));
    auto* function = cast<Function>(callee.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    return callee;
  }
};

// Two functions for sincos, whose result is a pair.
SmallVector<MathFunction, 2> functions_for(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->isDeclaration() || call->arg_empty()) return {};
  Type* type = call->getArgOperand(0)->getType();
  if (!type->isFloatTy() && !type->isDoubleTy()) return {};

  StringRef name = callee->getName();
  if (name.consume_front("llvm.")) {
    name = name.split('.').first;
  } else if (type->isFloatTy() && !name.consume_back("f")) {
    return {};
  }
  SmallVector<MathFunction, 2> found;
  if (callee->getIntrinsicID() == Intrinsic::sincos) {
    found = {{"sin", type}, {"cos", type}};
  } else if (is_contained(unary, name) || is_contained(binary, name)) {
    found = {{name, type}};
  }
  if (!found.empty() && !found[0].exists()) found.clear();
  return found;
}

Value* call_in_pieces(GangBuilder& build, const MathFunction& math, ArrayRef<Value*> arguments) {
  const unsigned bytes =
      std::min(build.isa.vector_bytes, build.lanes * math.type->getScalarSizeInBits() / 8);
  const FunctionCallee callee = math.declare(*build.function.getParent(), bytes);
  const unsigned width = math.lanes_in(bytes);
  SmallVector<Value*> results;
  for (unsigned first = 0; first < build.lanes; first += width) {
    SmallVector<Value*, 2> pieces;
    for (Value* argument : arguments) {
      pieces.push_back(build.CreateShuffleVector(argument, createSequentialMask(first, width, 0)));
    }
    results.push_back(build.CreateCall(callee, pieces));
  }
  return results.size() == 1 ? results[0] : concatenateVectors(build, results);
}

}  // namespace

bool has_vector_math(const Instruction& instruction) { return !functions_for(instruction).empty(); }

Value* widen_math(CallInst& call, Values& values, Value* mask) {
  GangBuilder& build = values.build;
  const SmallVector<MathFunction, 2> functions = functions_for(call);
  // A special value in any lane sends libmvec down a slow path, so inactive lanes get a tame one.
  const double tame = functions[0].family == "acosh" ? 2 : 0.5;
  SmallVector<Value*, 2> arguments;
  for (Value* argument : call.args()) {
    Value* all = values.vector(argument);
    arguments.push_back(build.blend(mask, all, ConstantFP::get(all->getType(), tame)));
  }
  if (functions.size() == 1) return call_in_pieces(build, functions[0], arguments);
  Value* pair = PoisonValue::get(build.wide(call.getType()));
  for (const auto& [k, function] : enumerate(functions)) {
    pair = build.CreateInsertValue(pair, call_in_pieces(build, function, arguments), k);
  }
  return pair;
}

void offer_vector_math(Function& function, unsigned vector_bytes) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Instruction& instruction : instructions(function)) {
    const SmallVector<MathFunction, 2> functions = functions_for(instruction);
    if (functions.size() != 1 || loops.getLoopFor(instruction.getParent()) == nullptr) continue;
    auto& call = cast<CallInst>(instruction);
    SmallVector<std::string> variants;
    for (unsigned bytes = 16; bytes <= vector_bytes; bytes *= 2) {
      functions[0].declare(*function.getParent(), bytes);
      variants.push_back(("_ZGV_LLVM_" + functions[0].parameters(bytes) + "_" +
                          call.getCalledFunction()->getName() + "(" + functions[0].symbol(bytes) +
                          ")")
                             .str());
    }
    VFABI::setVectorVariantNames(&call, variants);
  }
}

}  // namespace jitrun::simd
