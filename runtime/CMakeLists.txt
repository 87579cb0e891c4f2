# The parts that hold no state, of which the compiler plug-in has a copy too.
set(common
  arrays/types.cpp
  cache/key.cpp
  contract/files.cpp
  contract/diagnostic.cpp
  options/core_layout.cpp
  options/decoration.cpp
  support/posix.cpp
  support/text.cpp
  contract/target.cpp
  ../targets/traits.cpp)
add_library(jitrun_common OBJECT ${common})
jitrun_compile_by_folder(jitrun_common)
target_include_directories(jitrun_common PUBLIC include ${PROJECT_SOURCE_DIR})
target_include_directories(jitrun_common SYSTEM PRIVATE ${JITRUN_XXHASH_INCLUDE})
target_link_libraries(jitrun_common PUBLIC jitrun_fmt Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${common})
add_library(jitrun_runtime OBJECT ${sources})
jitrun_compile_by_folder(jitrun_runtime)
target_include_directories(jitrun_runtime SYSTEM PRIVATE ${JITRUN_DLPACK_INCLUDE})
target_link_libraries(jitrun_runtime PUBLIC jitrun_common PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(jitrun_runtime PRIVATE JITRUN_PLUGIN_NAME="libjitrun-compiler.so"
                           JITRUN_VERSION="${PROJECT_VERSION}")
target_precompile_headers(jitrun_runtime PRIVATE
  <algorithm> <complex> <filesystem> <functional> <map> <mutex> <ranges> <stop_token> <fmt/format.h>)
