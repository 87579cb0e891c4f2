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

void pause() { _mm_pause(); }

unsigned floating_point_mode() { return _mm_getcsr(); }
void set_floating_point_mode(unsigned mode) { _mm_setcsr(mode); }

}  // namespace jitrun::host
