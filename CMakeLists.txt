cmake_minimum_required(VERSION 3.25)
project(jitrun VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "A JIT runtime for C++ kernels, on CPUs and NVIDIA GPUs")

option(JITRUN_BUILD_CLI "Build the jitrun command" ${PROJECT_IS_TOP_LEVEL})
option(JITRUN_BUILD_EXTRAS "Build the tests, samples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(JITRUN_BUILD_PYTHON "Build the Python module, for Python_EXECUTABLE" OFF)
option(JITRUN_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(JITRUN_UNITY_BUILD "Compile each folder as one file: faster whole, slower after an edit" ON)
option(JITRUN_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# `JITRUN_PREFIX=... pip install .` wraps a library that is already built.
if(JITRUN_PREFIX)
  add_subdirectory(python)
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections
                    $<$<BOOL:${JITRUN_WARNINGS_AS_ERRORS}>:-Werror>)
add_link_options(LINKER:--gc-sections,--as-needed,--build-id)

include(cmake/Baseline.cmake)
include(cmake/Dependencies.cmake)
include(cmake/JitrunBundle.cmake)
include(cmake/Unity.cmake)

add_subdirectory(runtime)
add_subdirectory(frontend)
add_subdirectory(targets)

if(JITRUN_BUILD_CLI OR JITRUN_BUILD_EXTRAS)
  find_package(CLI11 REQUIRED)
  add_subdirectory(cli)
endif()

if(JITRUN_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(JITRUN_INSTALL)
  include(cmake/Install.cmake)
endif()

if(JITRUN_BUILD_EXTRAS)
  enable_testing()
  add_subdirectory(samples)
  add_subdirectory(tests)
  add_subdirectory(bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/fuzz/CMakeLists.txt)
    add_subdirectory(fuzz)
  endif()
endif()
