# Most of a compile, and of clang-tidy's time, goes into the same headers and templates. So a target's
# sources in one folder are compiled as one file, and their private names must not clash.
function(jitrun_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${JITRUN_UNITY_BUILD}"
                                             UNITY_BUILD_MODE GROUP)
endfunction()
