// NVRTC has a global function `all`, an old warp vote, with which `using jitrun::all` would clash.
// So for NVRTC that word is spelt another way, throughout the source.
#pragma once

#include <jitrun/views.h>

#ifdef __CUDACC_RTC__
namespace jitrun {
inline constexpr views::All all_of_an_axis{};
}
#define all all_of_an_axis
#endif
