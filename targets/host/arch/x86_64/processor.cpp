// Asks the processor what it is, and sets its modes.
#include <cpuid.h>
#include <gnu/libc-version.h>
#include <xmmintrin.h>
#include <array>
#include <cstring>

#include "targets/host/arch/arch.h"
#include "targets/host/arch/x86_64/simd_request.h"

namespace jitrun::host {
namespace {

std::array<unsigned, 4> cpuid(unsigned leaf, unsigned subleaf = 0) {
  std::array<unsigned, 4> r{};
  __get_cpuid_count(leaf, subleaf, r.data(), &r[1], &r[2], &r[3]);
  return r;
}

// The register state that the operating system saves, without which a feature is unusable.
unsigned saved_state() {
  unsigned low = 0;
  unsigned high = 0;
  if ((cpuid(1)[2] & bit_OSXSAVE) != 0) asm("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

}  // namespace

const std::string& processor_name() {
  static const std::string& name = *new std::string([] {
    char text[49] = {};
    for (std::size_t k = 0; k < 3; ++k)
      std::memcpy(text + (16 * k), cpuid(0x80000002 + k).data(), 16);
    return std::string(trim(text).empty() ? "x86-64" : trim(text));
  }());
  return name;
}

const std::string& processor_identity() {
  static const std::string& identity = *new std::string([] {
    const auto basic = cpuid(1);  // Its second word names the core that answered.
    const auto extended = cpuid(7);
    const auto amd = cpuid(0x80000001);
    const std::array words{cpuid(0)[1],    basic[0],    basic[2],    basic[3],
                           extended[1],    extended[2], extended[3], cpuid(7, 1)[0],
                           cpuid(7, 1)[3], amd[2],      amd[3],      saved_state()};
    const SimdRequest simd = read_simd_request();
    // The C library decides which math functions there are for vectors.
    return fmt::format("{:x} simd {} {} glibc {}", fmt::join(words, "-"),
                       static_cast<int>(simd.cap), simd.always, gnu_get_libc_version());
  }());
  return identity;
}

std::span<const std::string_view> processor_levels() {
  static constexpr std::string_view levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
  return levels;
}

std::string_view own_level() {
  static const std::string_view level = [] {
    const auto has = [](unsigned word, unsigned bits) { return (word & bits) == bits; };
    const unsigned basic = cpuid(1)[2], extended = cpuid(7)[1], amd = cpuid(0x80000001)[2];
    const unsigned state = saved_state();
    constexpr unsigned avx_state = 0x06, avx512_state = 0xe6;
    const SimdCap cap = read_simd_request().cap;
    const bool steps[] = {
        has(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) &&
            has(amd, bit_LAHF_LM),
        has(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) &&
            has(extended, bit_AVX2 | bit_BMI | bit_BMI2) && has(amd, bit_LZCNT) &&
            has(state, avx_state) && cap >= SimdCap::avx2,
        has(extended, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL) &&
            has(state, avx512_state) && cap >= SimdCap::avx512};
    return processor_levels()[std::ranges::find(steps, false) - steps];
  }();
  return level;
}

Machine machine_of_level(const std::string& level) {
  return {.identity = fmt::format("{} glibc {}", level, gnu_get_libc_version()),
          .processor = {"x86_64-unknown-linux-gnu", level, {}},
          .platform = {level}};
}

void pause() { _mm_pause(); }

unsigned floating_point_mode() { return _mm_getcsr(); }
void set_floating_point_mode(unsigned mode) { _mm_setcsr(mode); }

}  // namespace jitrun::host
