# jitrun_add_bundle(<target> OUTPUT <file>
#                   [CPU <level>...] [ARCH <architecture>...]
#                   [RECORDS <file>...]
#                   [KERNEL <source> <argument>...]...)
#
# Adds a target, built by default, that bundles kernels. What follows each KERNEL is the command
# line of one `jitrun bundle`. RECORDS are files that JITRUN_RECORD wrote. Inputs are relative to the
# current source folder, and OUTPUT to the current binary folder. The bundle is made again when a
# source, one of its headers, or jitrun itself changes.
function(jitrun_add_bundle target)
  if(NOT TARGET jitrun::cli)
    message(FATAL_ERROR "jitrun_add_bundle needs the jitrun command. Set JITRUN_BUILD_CLI=ON.")
  endif()

  # CMake would run the lists of a repeated keyword together, so each KERNEL is taken out first.
  set(kernels)
  set(others)
  set(list others)
  foreach(word IN LISTS ARGN)
    if(word STREQUAL "KERNEL")
      list(LENGTH kernels count)
      set(list kernel_${count})
      set(${list})
      list(APPEND kernels ${list})
      continue()
    elseif(word MATCHES "^(OUTPUT|CPU|ARCH|RECORDS)$")
      set(list others)
    endif()
    list(APPEND ${list} "${word}")
  endforeach()
  cmake_parse_arguments(arg "" OUTPUT "CPU;ARCH;RECORDS" ${others})
  if(NOT arg_OUTPUT OR arg_UNPARSED_ARGUMENTS OR (NOT kernels AND NOT arg_RECORDS))
    message(FATAL_ERROR "jitrun_add_bundle(${target}) takes an OUTPUT, and a KERNEL or RECORDS.")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  # The parts' cache makes joining them cost no compile.
  set(work ${CMAKE_CURRENT_BINARY_DIR}/${target}.parts)
  cmake_path(GET arg_OUTPUT PARENT_PATH folder)
  file(MAKE_DIRECTORY ${work} ${folder})
  set(bundle ${CMAKE_COMMAND} -E env JITRUN_CACHE_DIR=${work}/cache $<TARGET_FILE:jitrun::cli> bundle)
  set(platforms)
  foreach(keyword CPU ARCH)
    if(arg_${keyword})
      string(TOLOWER --${keyword} flag)
      list(JOIN arg_${keyword} "," names)
      list(APPEND platforms ${flag} ${names})
    endif()
  endforeach()

  set(inputs)
  foreach(kernel IN LISTS kernels)
    set(part ${work}/${kernel}.jrb)
    list(GET ${kernel} 0 source)
    add_custom_command(OUTPUT ${part}
      COMMAND ${bundle} ${${kernel}} ${platforms} --output ${part} --depfile ${part}.d
      DEPENDS jitrun::cli jitrun::jitrun
      DEPFILE ${part}.d
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMENT "Bundling ${source}"
      VERBATIM)
    list(APPEND inputs ${part})
  endforeach()
  foreach(record IN LISTS arg_RECORDS)
    cmake_path(ABSOLUTE_PATH record)
    list(APPEND inputs ${record})
  endforeach()

  add_custom_command(OUTPUT ${arg_OUTPUT}
    COMMAND ${bundle} ${inputs} ${platforms} --output ${arg_OUTPUT} --depfile ${work}/whole.d
    DEPENDS jitrun::cli jitrun::jitrun ${inputs}
    DEPFILE ${work}/whole.d
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${arg_OUTPUT})
endfunction()
