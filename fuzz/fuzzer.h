// What the fuzzers share. Each defines test_input(), where any exception but the expected one, and
// any finding of a sanitizer, is a failure.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

void test_input(std::string_view input);

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
