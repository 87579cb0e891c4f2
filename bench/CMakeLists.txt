# The C++ half of the benchmarks. bench/run starts these programs.

add_library(jitrun_bench_harness OBJECT probes/harness.cpp)
target_include_directories(jitrun_bench_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(jitrun_bench_harness PUBLIC jitrun_fmt)

file(GLOB probes CONFIGURE_DEPENDS probes/*.cpp)
list(FILTER probes EXCLUDE REGEX "/(harness|spawn)\\.cpp$")
add_executable(jitrun-bench ${probes})
jitrun_compile_by_folder(jitrun-bench)
target_link_libraries(jitrun-bench PRIVATE jitrun::jitrun jitrun_bench_harness ${CMAKE_DL_LIBS})

add_executable(jitrun-bench-spawn probes/spawn.cpp)

# A program of its own, because one that links the driver cannot even start without it.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cuda_driver AND TARGET CUDA::nvrtc)
  file(GLOB cuda_probes CONFIGURE_DEPENDS probes/cuda/*.cpp)
  add_executable(jitrun-bench-cuda ${cuda_probes})
  jitrun_compile_by_folder(jitrun-bench-cuda)
  target_link_libraries(jitrun-bench-cuda PRIVATE jitrun::jitrun jitrun_bench_harness
                        CUDA::cuda_driver CUDA::nvrtc)
  # Toolkits differ in the name of this folder, and the program may be copied to another's machine.
  set_target_properties(jitrun-bench-cuda PROPERTIES BUILD_RPATH ${CUDAToolkit_BIN_DIR}/../lib64)
endif()
