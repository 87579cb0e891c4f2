# The Python package, which a build leaves in its folder `python/`.
#
# It is a client of the public API, so it also builds alone, with no LLVM. JITRUN_PREFIX is then
# an installed jitrun, or the build folder of this checkout:
#
#   cmake -S python -B build-python -DJITRUN_PREFIX=$PWD/build && cmake --build build-python

if(NOT TARGET jitrun::jitrun)
  cmake_minimum_required(VERSION 3.25)
  project(jitrun-python LANGUAGES CXX)
  include(${CMAKE_CURRENT_SOURCE_DIR}/../cmake/Baseline.cmake)
  include(${CMAKE_CURRENT_SOURCE_DIR}/../cmake/Prebuilt.cmake)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/jitrun)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(jitrun-python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(jitrun-python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH $ORIGIN/lib
                      LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(jitrun-python PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(jitrun-python PRIVATE jitrun::jitrun jitrun_baseline)
if(JITRUN_UNITY_BUILD OR NOT DEFINED JITRUN_UNITY_BUILD)
  set_target_properties(jitrun-python PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

add_custom_target(jitrun-python-files
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/jitrun ${package}
  COMMAND Python::Interpreter -m compileall -q ${package})
add_dependencies(jitrun-python jitrun-python-files)

# A wheel has its own bin/ and lib/ inside the package.
if(SKBUILD)
  add_dependencies(jitrun-python jitrun-cli)
  set(lib $<TARGET_FILE_DIR:jitrun::jitrun>)
  install(TARGETS jitrun-python LIBRARY DESTINATION jitrun)
  install(DIRECTORY jitrun/ DESTINATION jitrun PATTERN __pycache__ EXCLUDE)
  install(PROGRAMS $<TARGET_FILE:jitrun-cli> DESTINATION jitrun/bin)
  install(PROGRAMS $<TARGET_FILE:jitrun::jitrun> ${lib}/libjitrun-compiler.so ${lib}/jitrun-nvrtc
          DESTINATION jitrun/lib)
endif()
