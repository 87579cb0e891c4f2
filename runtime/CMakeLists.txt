# The parts that hold no state, of which the compiler plug-in has a copy too.
add_library(jitrun_common OBJECT
  arrays/types.cpp
  cache/key.cpp
  source/files.cpp
  source/lexer.cpp
  support/posix.cpp
  support/text.cpp
  target.cpp)
target_include_directories(jitrun_common PUBLIC include ${PROJECT_SOURCE_DIR})
target_include_directories(jitrun_common SYSTEM PRIVATE ${JITRUN_XXHASH_INCLUDE})
target_link_libraries(jitrun_common PUBLIC jitrun_fmt Threads::Threads ${CMAKE_DL_LIBS})

add_library(jitrun_runtime OBJECT
  arrays/array.cpp
  arrays/copy.cpp
  arrays/dlpack.cpp
  arrays/layout.cpp
  arrays/stream.cpp
  arrays/view.cpp
  artifact.cpp
  cache/disk_cache.cpp
  cache/entry.cpp
  cache/store.cpp
  compiler.cpp
  dispatch/binding.cpp
  dispatch/builder.cpp
  dispatch/call_key.cpp
  dispatch/frame.cpp
  dispatch/function.cpp
  dispatch/jit_function.cpp
  dispatch/kernel_function.cpp
  dispatch/kernel_library.cpp
  dispatch/module.cpp
  dispatch/result.cpp
  dispatch/runtime.cpp
  options/settings.cpp
  options/table.cpp
  options/unknown.cpp
  options/values.cpp
  source/decorator.cpp
  source/diagnostic.cpp
  source/expansion.cpp
  source/host_code.cpp
  source/kernel_signature.cpp
  source/macros.cpp
  source/outline.cpp
  source/prepare.cpp
  source/scan.cpp
  source/source.cpp
  support/fork_guard.cpp
  support/log.cpp)
target_include_directories(jitrun_runtime SYSTEM PRIVATE ${JITRUN_DLPACK_INCLUDE})
target_link_libraries(jitrun_runtime PUBLIC jitrun_common PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(jitrun_runtime PRIVATE JITRUN_PLUGIN_NAME="libjitrun-compiler.so")
target_precompile_headers(jitrun_runtime PRIVATE
  <algorithm> <complex> <filesystem> <functional> <map> <mutex> <ranges> <stop_token> <fmt/format.h>)
