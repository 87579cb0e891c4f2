find_package(doctest REQUIRED)

# Each NAME_test.cpp holds the doctest suite NAME.
file(GLOB suites CONFIGURE_DEPENDS *_test.cpp)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_executable(jitrun-tests ${suites} ${support})
target_include_directories(jitrun-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(jitrun-tests PRIVATE jitrun jitrun_fmt doctest::doctest
                      nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
# A skip is an exception, which assertions must let through.
target_compile_definitions(jitrun-tests PRIVATE DOCTEST_CONFIG_NO_TRY_CATCH_IN_ASSERTS)
target_compile_options(jitrun-tests PRIVATE -O1)
target_precompile_headers(jitrun-tests PRIVATE <jitrun/jitrun.hpp> <fmt/format.h> <algorithm>
                          <numeric> <thread>)
add_dependencies(jitrun-tests jitrun-cli jitrun-test-data)

# The tests find their files beside their binary, so that they can run away from the checkout.
set(data ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/test-data)
add_custom_target(jitrun-test-data
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/kernels ${data}
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/samples/increment.cpp ${data})

foreach(file IN LISTS suites)
  string(REGEX REPLACE "^.*/(.*)_test.cpp$" "\\1" suite ${file})
  add_test(NAME ${suite} COMMAND jitrun-tests --test-suite=${suite})
  set_tests_properties(${suite} PROPERTIES TIMEOUT 900)
endforeach()

add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                               -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)

include(${CMAKE_CURRENT_SOURCE_DIR}/fixtures/fixtures.cmake OPTIONAL)
