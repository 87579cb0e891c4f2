// The whole public interface of jitrun.
#pragma once

#include <jitrun/arg.hpp>
#include <jitrun/array.hpp>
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
