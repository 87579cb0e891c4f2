find_package(doctest REQUIRED)

# Each AREA/NAME_test.cpp holds the doctest suite NAME, which has the CTest label AREA.
file(GLOB suites CONFIGURE_DEPENDS */*_test.cpp)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_executable(jitrun-tests ${suites} ${support})
jitrun_compile_by_folder(jitrun-tests)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(jitrun-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(jitrun-tests PRIVATE jitrun jitrun::c jitrun_fmt doctest::doctest
                      nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
# A skip is an exception, which assertions must let through.
target_compile_definitions(jitrun-tests PRIVATE DOCTEST_CONFIG_NO_TRY_CATCH_IN_ASSERTS)
target_compile_options(jitrun-tests PRIVATE -O0)
target_precompile_headers(jitrun-tests PRIVATE <jitrun/jitrun.hpp> <fmt/format.h> <algorithm>
                          <numeric> <thread>)
# What `jitrun bench` says of a GPU is tested on made-up times, with no GPU.
target_sources(jitrun-tests PRIVATE ../cli/bench/findings.cpp)
# So is how a loop is laid onto a grid.
target_sources(jitrun-tests PRIVATE ../targets/cuda/run/loop_layout.cpp)
# The search for NVRTC is not exported.
target_sources(jitrun-tests PRIVATE ../targets/cuda/run/toolkit.cpp
               ../targets/cuda/run/toolkit_search.cpp)
add_dependencies(jitrun-tests jitrun-cli jitrun-test-data sample-network sample-shipped
                 sample-shipped-kernels)

# The tests find their files beside their binary, so that they can run away from the checkout.
set(data ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/test-data)
add_custom_target(jitrun-test-data
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/kernels ${data}
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/samples/increment.cpp ${data})

# A suite that leaves something out exits with 77, which CTest reports as skipped. So that a missing
# GPU does not hide what passed on the CPU, a suite whose `file` matches `cuda_pattern` lists its
# skipped cuda runs in a report instead. The test NAME-cuda runs nothing again: it shows that report,
# and is skipped unless the report is empty.
function(add_suite name label file cuda_pattern)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS ${label} SKIP_RETURN_CODE 77)
  file(READ ${file} text)
  if(text MATCHES "${cuda_pattern}" AND NOT label STREQUAL "cuda")
    set(report ${CMAKE_CURRENT_BINARY_DIR}/${name}-cuda.txt)
    set_tests_properties(${name} PROPERTIES FIXTURES_SETUP ${name}
                         ENVIRONMENT JITRUN_TEST_CUDA_REPORT=${report})
    add_test(NAME ${name}-cuda COMMAND ${CMAKE_COMMAND} -E cat ${report})
    set_tests_properties(${name}-cuda PROPERTIES FIXTURES_REQUIRED ${name} LABELS "${label};cuda"
                         SKIP_REGULAR_EXPRESSION "cuda runs skipped")
  endif()
endfunction()

foreach(file IN LISTS suites)
  string(REGEX REPLACE "^.*/(.*)_test.cpp$" "\\1" suite ${file})
  string(REGEX REPLACE "^.*/([^/]+)/[^/]+$" "\\1" area ${file})
  add_suite(${suite} ${area} ${file}
            "on_every_target|on_cuda|on_targets[^}]*cuda|_with_nvrtc|/conformance.h"
            jitrun-tests --test-suite=${suite})
endforeach()

# One measures the GPU's free memory, and the other times calls to choose their targets.
set_tests_properties(neighbour auto_target PROPERTIES RUN_SERIAL ON)

if(TARGET jitrun-python)
  get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/python DEFINITION Python_EXECUTABLE)
  file(GLOB python_suites CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_suites)
    string(REGEX REPLACE "^.*/test_(.*).py$" "python-\\1" suite ${file})
    add_suite(${suite} python ${file} "def [a-z0-9_]+\\(([^)]* )?(arrays|gpu|target)[,)]"
              ${python} -m pytest -q -rs --report-skips ${file})
    set_property(TEST ${suite} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()

add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                               -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)

add_test(NAME older_standards COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
         "-DINCLUDES=${PROJECT_SOURCE_DIR}/runtime/include;${JITRUN_DLPACK_INCLUDE}"
         -P ${CMAKE_CURRENT_SOURCE_DIR}/c/older_standards.cmake)
set_tests_properties(older_standards PROPERTIES LABELS c)

add_subdirectory(passes)

# The .txt file is what the program printed under that release.
add_executable(written-for-1.0 releases/written_for_1_0.cpp)
target_link_libraries(written-for-1.0 PRIVATE jitrun)
add_test(NAME written-for-1.0 COMMAND sh -c [["$0" "$1" | diff - "$2"]]
         ${PROJECT_SOURCE_DIR}/samples/with-fresh-cache $<TARGET_FILE:written-for-1.0>
         ${CMAKE_CURRENT_SOURCE_DIR}/releases/written_for_1_0.txt)

include(${CMAKE_CURRENT_SOURCE_DIR}/fixtures/fixtures.cmake OPTIONAL)

# jitrun-random: compares jitrun with g++, on random programs.
file(GLOB generator CONFIGURE_DEPENDS random/*.cpp)
list(FILTER generator EXCLUDE REGEX _test.cpp$)
add_executable(jitrun-random ${generator})
jitrun_compile_by_folder(jitrun-random)
target_include_directories(jitrun-random PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(jitrun-random PRIVATE jitrun jitrun_fmt ${CMAKE_DL_LIBS})
target_compile_options(jitrun-random PRIVATE -O0)
target_precompile_headers(jitrun-random PRIVATE <jitrun/jitrun.hpp> <fmt/format.h> <algorithm>)
add_custom_target(jitrun-random-shim
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/random/shim ${data}/shim)
add_dependencies(jitrun-random jitrun-random-shim)
add_dependencies(jitrun-tests jitrun-random)
