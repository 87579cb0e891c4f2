// The environment variable JITRUN_SIMD, with which to try the code that other processors get.
#pragma once

#include <jitrun/error.hpp>

#include "runtime/support/text.h"

namespace jitrun::host {

enum class SimdCap : std::uint8_t { sse4, avx2, avx512 };

struct SimdRequest {
  SimdCap cap = SimdCap::avx512;
  bool always = false;  ///< Widen every loop that can be, whatever it costs.
};

/// Throws OptionError.
inline SimdRequest read_simd_request() {
  SimdRequest request;
  const std::string words = environment("JITRUN_SIMD").value_or("avx512");
  for (const std::string_view word : split(words, ',')) {
    if (word == "always") {
      request.always = true;
    } else if (word == "sse4" || word == "avx2" || word == "avx512") {
      request.cap = word == "sse4"   ? SimdCap::sse4
                    : word == "avx2" ? SimdCap::avx2
                                     : SimdCap::avx512;
    } else {
      raise<OptionError>(
          "JITRUN_SIMD holds '{}', but its words are sse4, avx2, avx512 and always, between "
          "commas.",
          word);
    }
  }
  return request;
}

}  // namespace jitrun::host
