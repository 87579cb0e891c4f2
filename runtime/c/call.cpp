// Calling and launching a function.
#include "runtime/c/boundary.h"
#include "runtime/c/handles.h"

using namespace jitrun;
using namespace jitrun::c;

namespace {

Dim3 to_dim3(const int64_t* extents) { return {extents[0], extents[1], extents[2]}; }

Result launch_with(const jitrun_function* function, LaunchConfig config, const jitrun_args* args) {
  const CallOptions& options = required(args, "args")->options;
  if (options.out) throw UsageError("'args' has an out, which only an array function takes.");
  config.stream = options.stream;
  config.stop = options.stop;
  return required(function, "function")->launch(config, std::span<const Arg>(args->list));
}

}  // namespace

void jitrun_function_free(jitrun_function* function) { delete function; }

jitrun_status jitrun_call(const jitrun_function* function, const jitrun_args* args,
                          jitrun_result** result) {
  return optional_handle(result, [&] {
    const auto& [list, options] = *required(args, "args");
    return required(function, "function")->call(list, options);
  });
}

jitrun_status jitrun_launch(const jitrun_function* function, const int64_t grid[3],
                            const int64_t block[3], int64_t shared, const jitrun_args* args,
                            jitrun_result** result) {
  return optional_handle(result, [&] {
    const LaunchConfig config{.grid = to_dim3(required(grid, "grid")),
                              .block = to_dim3(required(block, "block")),
                              .shared = shared};
    return launch_with(function, config, args);
  });
}

jitrun_status jitrun_launch_n(const jitrun_function* function, int64_t n, int64_t block,
                              int64_t shared, const jitrun_args* args, jitrun_result** result) {
  return optional_handle(result, [&] {
    const LaunchConfig config{.block = block != 0 ? Dim3(block) : Dim3(), .shared = shared, .n = n};
    return launch_with(function, config, args);
  });
}
