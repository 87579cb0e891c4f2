add_library(jitrun_run OBJECT
  backends.cpp
  cpu/run/cpu_backend.cpp
  cpu/run/loop_runner.cpp
  cuda/run/cuda_backend.cpp
  cuda/run/cubin.cpp
  cuda/run/device.cpp
  cuda/run/driver.cpp
  cuda/run/gpu_function.cpp
  cuda/run/gpu_kernels.cpp
  cuda/run/host_window.cpp
  cuda/run/resident_arguments.cpp
  cuda/run/toolkit.cpp
  cuda/run/transfer.cpp
  native/run/call_scope.cpp
  native/run/processor.cpp
  native/run/shared_object.cpp
  native/run/thread_pool.cpp)
target_link_libraries(jitrun_run PUBLIC jitrun_common)
target_precompile_headers(jitrun_run PRIVATE
  <algorithm> <complex> <filesystem> <functional> <mutex> <ranges> <stop_token> <fmt/format.h>)

# Its threads may outlive a dlclose, so it is never unloaded.
add_library(jitrun SHARED)
add_library(jitrun::jitrun ALIAS jitrun)
target_link_libraries(jitrun PRIVATE jitrun_common jitrun_runtime jitrun_run)
target_include_directories(jitrun PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_features(jitrun PUBLIC cxx_std_20)
target_link_options(jitrun PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/library.map)

# The plug-in, which the library opens on its first cache miss.
add_library(jitrun-compiler MODULE
  cpu/compile/cpu_compiler.cpp
  cuda/compile/cuda_compiler.cpp
  cuda/compile/host_half.cpp
  cuda/compile/kernel_compiler.cpp
  cuda/compile/nvrtc.cpp
  cuda/compile/nvrtc_log.cpp
  cuda/compile/ptx.cpp
  native/compile/codegen.cpp
  native/compile/linker.cpp
  native/compile/lowering.cpp
  native/compile/unused_llvm.cpp
  plugin.cpp)
target_link_libraries(jitrun-compiler PRIVATE jitrun_common jitrun_frontend)
target_link_options(jitrun-compiler PRIVATE LINKER:-z,pack-relative-relocs
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/plugin.map)
target_precompile_headers(jitrun-compiler PRIVATE
  <complex> <filesystem> <ranges> <stop_token> <fmt/format.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/Module.h>)
add_dependencies(jitrun jitrun-compiler)
