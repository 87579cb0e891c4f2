# libFuzzer targets, which only fuzz/run builds. Each has its own instrumented copy of the code
# that it tests.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function
           -fno-sanitize-recover=all)

function(add_tested_code name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # It is linted elsewhere.
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${JITRUN_DLPACK_INCLUDE}
                             ${JITRUN_RAPIDJSON_INCLUDE})
  target_compile_definitions(${name} PUBLIC _GLIBCXX_ASSERTIONS)
  target_compile_options(${name} PUBLIC ${checks} -O1 -gline-tables-only)
  target_link_options(${name} PUBLIC ${checks})
  target_link_libraries(${name} PUBLIC jitrun jitrun_fmt)
endfunction()

function(add_fuzzer name tested)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE ${tested})
endfunction()

add_tested_code(fuzzed-readers cli/text.cpp cli/data/elements.cpp cli/data/guarded.cpp
                cli/data/headings.cpp cli/data/input_file.cpp cli/data/npy.cpp cli/data/numbers.cpp
                cli/data/npz.cpp cli/data/rows.cpp cli/data/table.cpp cli/data/zip.cpp
                runtime/support/text.cpp)
target_link_libraries(fuzzed-readers PRIVATE ${JITRUN_ZLIB_LIBRARY})
add_fuzzer(npy fuzzed-readers)
add_fuzzer(npz fuzzed-readers)
add_fuzzer(table fuzzed-readers)
add_fuzzer(decorator fuzzed-readers)  # For its flags: the source reader is in the plug-in.
