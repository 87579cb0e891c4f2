# Imports the library and the command from JITRUN_PREFIX: an installed tree, or this checkout's
# build folder.

set(checkout ${CMAKE_CURRENT_LIST_DIR}/..)
cmake_path(ABSOLUTE_PATH JITRUN_PREFIX BASE_DIRECTORY ${checkout} NORMALIZE)

find_library(library jitrun PATHS ${JITRUN_PREFIX} PATH_SUFFIXES lib lib64
             lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH NO_CACHE)
if(NOT library)
  message(FATAL_ERROR "Set JITRUN_PREFIX to a folder that has lib/libjitrun.so, such as an "
                      "installed jitrun or a build folder. It is '${JITRUN_PREFIX}'.")
endif()
file(REAL_PATH ${library} library)
find_path(headers jitrun/jitrun.hpp PATHS ${JITRUN_PREFIX}/include ${checkout}/runtime/include
          NO_DEFAULT_PATH NO_CACHE REQUIRED)

add_library(jitrun::jitrun SHARED IMPORTED)
set_target_properties(jitrun::jitrun PROPERTIES IMPORTED_LOCATION ${library}
                      INTERFACE_INCLUDE_DIRECTORIES ${headers}
                      INTERFACE_COMPILE_FEATURES cxx_std_20)

find_program(command jitrun PATHS ${JITRUN_PREFIX}/bin NO_DEFAULT_PATH NO_CACHE)
if(command)
  add_executable(jitrun-cli IMPORTED)
  set_target_properties(jitrun-cli PROPERTIES IMPORTED_LOCATION ${command})
elseif(SKBUILD)
  message(FATAL_ERROR "A wheel holds the command, but ${JITRUN_PREFIX} has no bin/jitrun. Build it "
                      "with JITRUN_BUILD_CLI=ON.")
endif()
