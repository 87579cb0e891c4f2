// A host built with GCC passes a one-byte enumeration with leftovers in the rest of its register.
#include "tests/support/support.h"

namespace jitrun::test {
namespace {

template <class Enum, class Value>
Value call_with_leftovers(Value (*function)(Enum), Enum value) {
  const auto untyped = reinterpret_cast<void (*)()>(function);
  return reinterpret_cast<Value (*)(unsigned)>(untyped)(0x7a5a5a00U | static_cast<unsigned>(value));
}

}  // namespace

TEST_SUITE("calling_convention") {
  TEST_CASE("only the low byte of an enumeration counts") {
    CHECK(call_with_leftovers<DType, std::string_view>(name, DType::float64) == "float64");
    CHECK(call_with_leftovers<Target, std::string_view>(name, Target::parallel) == "parallel");
    CHECK(call_with_leftovers<Cache, std::string_view>(name, Cache::disk) == "disk");
    CHECK(call_with_leftovers(available, Target::cpu));
    CHECK(call_with_leftovers(survey, Target::cpu).at(0).name == survey(Target::cpu).at(0).name);
  }
}

}  // namespace jitrun::test
