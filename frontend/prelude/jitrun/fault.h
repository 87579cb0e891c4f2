// Failing with a KernelError, and `assert`. As with <cassert>, each inclusion reads NDEBUG anew.
#include <jitrun/fail.h>

#undef assert
#ifdef NDEBUG
#define assert(...) void(0)
#else
#define assert(...)        \
  ((__VA_ARGS__) ? void(0) \
                 : ::jitrun::detail::fail("assertion failed: " #__VA_ARGS__, __FILE__, __LINE__))
#endif
