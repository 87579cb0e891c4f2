// The whole public interface of jitrun.
#pragma once

#if __cplusplus <= 201703L
// A missing file ends the compile. After an #error, each use of the API would be an error too.
#include "jitrun.hpp needs C++20: compile with -std=c++20, or use the C API in <jitrun/jitrun.h>"
#endif

#include <jitrun/arg.hpp>
#include <jitrun/array.hpp>
#include <jitrun/bundle.hpp>
#include <jitrun/cache.hpp>
#include <jitrun/dtype.hpp>
#include <jitrun/error.hpp>
#include <jitrun/function.hpp>
#include <jitrun/module.hpp>
#include <jitrun/options.hpp>
#include <jitrun/result.hpp>
#include <jitrun/runtime.hpp>
#include <jitrun/stream.hpp>
#include <jitrun/target.hpp>
#include <jitrun/view.hpp>
