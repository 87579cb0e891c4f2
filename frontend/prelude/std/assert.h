// assert. There is no include guard, because each inclusion looks at NDEBUG anew.

#include <jitrun/fault.h>
