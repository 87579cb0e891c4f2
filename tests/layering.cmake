# Checks that includes point one way. Run as: cmake -DROOT=<checkout> -P layering.cmake

# Pairs of patterns: files that match the first include nothing that matches the second.
set(rules
  "^runtime/"                    "^(frontend|targets|cli|llvm|clang|lld)/"
  "^runtime/include/"            "^(runtime|spdlog|fmt)/|cuda"
  "^frontend/"                   "^(targets|cli)/"
  "^targets/(host|llvm)/"        "^targets/(cpu|cuda)/"
  "^targets/host/[^/]+$"         "^(frontend|llvm|clang|lld|targets/llvm)/"
  "^targets/cpu/"                "^targets/cuda/"
  "^targets/cuda/"               "^targets/cpu/"
  "^targets/[a-z]+/run/"         "^(frontend|llvm|clang|lld|targets/llvm)/|/compile[/.]"
  "^(cli|python|samples|bench)/" "^(runtime|frontend|targets)/")

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/*.h ${ROOT}/*.hpp ${ROOT}/*.cpp)
list(FILTER files INCLUDE REGEX "^(runtime|frontend|targets|cli|python|samples|bench)/")
list(LENGTH files count)
if(count EQUAL 0)
  message(FATAL_ERROR "There are no sources under ${ROOT}")
endif()

foreach(file IN LISTS files)
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include [<\"]")
  list(TRANSFORM includes REPLACE "^#include .([^>\"]*).*$" "\\1")
  if(file STREQUAL "cli/text.h")  # These helpers hold no state, and the command compiles them in.
    list(REMOVE_ITEM includes runtime/support/text.h)
  endif()
  set(pending ${rules})
  while(pending)
    list(POP_FRONT pending where forbidden)
    set(found ${includes})
    list(FILTER found INCLUDE REGEX ${forbidden})
    if(file MATCHES ${where} AND found)
      message(SEND_ERROR "${file} must not include ${found}")
    endif()
  endwhile()
endforeach()
