// What the host and the kernels share.
#pragma once

inline constexpr int window = 8;
