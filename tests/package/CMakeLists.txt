# An outside project that uses jitrun. scripts/check-packages copies it out, with two samples.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES C CXX)

if(JITRUN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(jitrun GIT_REPOSITORY ${JITRUN_GIT_URL} GIT_TAG ${JITRUN_GIT_TAG})
  FetchContent_MakeAvailable(jitrun)
else()
  find_package(jitrun 1.0 REQUIRED)
endif()

add_executable(tutorial tutorial.cpp)
target_link_libraries(tutorial PRIVATE jitrun::jitrun)

add_executable(c-host host.c)
target_link_libraries(c-host PRIVATE jitrun::c)

if(TARGET jitrun::cli)
  jitrun_add_bundle(kernels OUTPUT kernels.jrb CPU x86-64-v2 KERNEL increment.cpp --target parallel)
endif()
