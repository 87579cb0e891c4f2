# Checks what a host that is older than C++20 gets from each header.
# Run as: cmake -DCOMPILER=<c++> -DINCLUDES=<folders> -P older_standards.cmake

list(TRANSFORM INCLUDES PREPEND -I)

function(compile standard text)
  file(WRITE older_host.cpp "${text}")
  execute_process(COMMAND ${COMPILER} -std=${standard} -Wall -Wextra -pedantic -Werror -fsyntax-only
                          ${INCLUDES} older_host.cpp
                  RESULT_VARIABLE status ERROR_VARIABLE messages)
  set(status ${status} PARENT_SCOPE)
  set(messages "${messages}" PARENT_SCOPE)
endfunction()

foreach(standard c++11 c++17)
  compile(${standard} [[
    #include <jitrun/jitrun.hpp>
    int main() { return jitrun::jit("int f() { return 0; }")().value<int>(); }
  ]])
  string(REGEX MATCHALL "error:[^\n]*" errors "${messages}")
  list(LENGTH errors count)
  if(NOT count EQUAL 1 OR NOT errors MATCHES "needs C\\+\\+20.*<jitrun/jitrun\\.h>")
    message(SEND_ERROR "As ${standard}, jitrun.hpp should give one error that helps:\n${messages}")
  endif()

  compile(${standard} [[
    #include <jitrun/jitrun.h>
    int main() { return *jitrun_last_error(); }
  ]])
  if(NOT status EQUAL 0)
    message(SEND_ERROR "As ${standard}, jitrun.h does not compile:\n${messages}")
  endif()
endforeach()
