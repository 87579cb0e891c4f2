// What the C interface's handles point to. Most are just the C++ object.
#pragma once

#include <jitrun/jitrun.h>
#include <jitrun/jitrun.hpp>

// NOLINTBEGIN(readability-identifier-naming): jitrun.h names these

struct jitrun_runtime : jitrun::Runtime {};
struct jitrun_module : jitrun::Module {};
struct jitrun_function : jitrun::Function {};
struct jitrun_stream : jitrun::Stream {};
struct jitrun_future : std::shared_future<jitrun::Cache> {};

struct jitrun_stop {
  mutable std::stop_source source;  // It is safe to use from any thread.
};

struct jitrun_args {
  std::vector<jitrun::Arg> list;
  jitrun::CallOptions options;
};

struct jitrun_result : jitrun::Result {
  explicit jitrun_result(Result result)
      : Result(std::move(result)), device(report().device), reason(report().reason) {}

  std::string device, reason;  // For the report's functions to point into.
};

struct jitrun_array : jitrun::Array {
  explicit jitrun_array(Array array);
  jitrun_array(const jitrun_array&) = delete;
  jitrun_array& operator=(const jitrun_array&) = delete;

  jitrun::Dims extents;
  jitrun::Dims strides;  // In elements.
  DLTensor tensor;       // It points into both.
};

// NOLINTEND(readability-identifier-naming)
