add_executable(jitrun-opt jitrun_opt.cpp)
target_link_libraries(jitrun-opt PRIVATE ${CMAKE_DL_LIBS})
# AddressSanitizer must find the C++ runtime at the start, for the exceptions of what is loaded later.
target_link_options(jitrun-opt PRIVATE LINKER:--no-as-needed)
add_dependencies(jitrun-opt jitrun-compiler)

# Each PASS.ll or PASS/NAME.ll is a test for LLVM's lit, which runs its RUN lines.
llvm_config(llvm_bin --bindir)
find_program(JITRUN_FILECHECK NAMES FileCheck-22 FileCheck NAMES_PER_DIR
             HINTS ${llvm_bin} ${llvm_bin}/../libexec/llvm)
find_program(JITRUN_LIT NAMES lit llvm-lit NAMES_PER_DIR HINTS ${llvm_bin})

file(GLOB_RECURSE pass_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.ll)
list(FILTER pass_tests EXCLUDE REGEX ^Inputs/)
foreach(file IN LISTS pass_tests)
  string(REGEX REPLACE "^(.*)\\.ll$" "pass/\\1" name ${file})
  add_test(NAME ${name}
           COMMAND ${JITRUN_LIT} --verbose --skip-test-time-recording
                   -Dopt=$<TARGET_FILE:jitrun-opt> -Dfilecheck=${JITRUN_FILECHECK}
                   -Dscratch=${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 60 LABELS passes)
  if(NOT JITRUN_FILECHECK OR NOT JITRUN_LIT)
    set_tests_properties(${name} PROPERTIES DISABLED TRUE)
  endif()
endforeach()
if(NOT JITRUN_FILECHECK OR NOT JITRUN_LIT)
  message(WARNING "The tests in tests/passes are disabled: they need LLVM's FileCheck and lit. "
                  "On Debian, both are in llvm-22-tools.")
endif()

add_test(NAME every-pass-is-tested
         COMMAND ${CMAKE_COMMAND} -DOPT=$<TARGET_FILE:jitrun-opt>
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/every_pass.cmake)
set_tests_properties(every-pass-is-tested PROPERTIES LABELS passes)
