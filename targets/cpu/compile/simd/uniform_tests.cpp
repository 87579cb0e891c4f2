#include "targets/cpu/compile/simd/uniform_tests.h"

#include <llvm/IR/PatternMatch.h>

namespace jitrun::simd {
namespace {

using namespace PatternMatch;

constexpr int deepest = 3;

// Between the first lane and the last, an index that does not wrap crosses a bound at most once.
std::optional<UniformTest> test_comparison(const ICmpInst& comparison, Values& values) {
  const unsigned side = values.shapes[comparison.getOperand(0)].is_uniform() ? 1 : 0;
  Value* index = comparison.getOperand(side);
  Value* bound = comparison.getOperand(1 - side);
  const Shape shape = values.shapes[index];
  if (!shape.is_strided() || !values.shapes[bound].is_uniform() || !isUInt<16>(shape.stride) ||
      !index->getType()->isIntegerTy() || index->getType()->getIntegerBitWidth() < 32) {
    return std::nullopt;
  }
  GangBuilder& build = values.build;
  const auto predicate = side == 0 ? comparison.getPredicate() : comparison.getSwappedPredicate();
  Value* first = values.scalar(index);
  Value* span = ConstantInt::get(first->getType(), shape.stride * (build.lanes - 1));
  Value* sound = values.is_regular(index);
  if (comparison.isEquality()) {
    Value* misses = build.CreateICmpUGT(build.CreateSub(values.scalar(bound), first), span);
    const UniformTest equal{build.getFalse(), build.CreateAnd(misses, sound)};
    return predicate == CmpInst::ICMP_EQ ? equal : !equal;
  }
  Value* last = build.CreateAdd(first, span);
  sound = build.CreateAnd(
      build.CreateICmp(comparison.isSigned() ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, first, last),
      sound);
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) std::swap(first, last);
  const auto holds = [&](Value* v) { return build.CreateICmp(predicate, v, values.scalar(bound)); };
  return UniformTest{build.CreateAnd(holds(last), sound),
                     build.CreateAnd(build.CreateNot(holds(first)), sound)};
}

std::optional<UniformTest> test(Value* condition, Values& values, int depth) {
  GangBuilder& build = values.build;
  if (values.shapes[condition].is_uniform()) {
    return UniformTest{values.scalar(condition), build.CreateNot(values.scalar(condition))};
  }
  if (primitive_of(*condition) == Primitive::lane_below) {
    Value* count = values.scalar(cast<CallInst>(condition)->getArgOperand(0));
    return UniformTest{build.CreateICmpUGE(count, build.getInt64(build.lanes)), build.getFalse()};
  }
  if (const auto* comparison = dyn_cast<ICmpInst>(condition))
    return test_comparison(*comparison, values);

  Value* a = nullptr;
  Value* b = nullptr;
  if (depth == deepest || !match(condition, m_LogicalOp(m_Value(a), m_Value(b)))) return {};
  const auto left = test(a, values, depth + 1);
  const auto right = test(b, values, depth + 1);
  if (!left || !right) return std::nullopt;
  // The right side may be poison where no active lane gets to it.
  const auto both = [&](UniformTest x, UniformTest y) {
    return UniformTest{build.CreateLogicalAnd(x.all_true, y.all_true),
                       build.CreateOr(x.all_false, build.CreateFreeze(y.all_false))};
  };
  return match(condition, m_LogicalAnd()) ? both(*left, *right) : !both(!*left, !*right);
}

}  // namespace

std::optional<UniformTest> uniform_test(Value* condition, Values& values) {
  return test(condition, values, 0);
}

}  // namespace jitrun::simd
