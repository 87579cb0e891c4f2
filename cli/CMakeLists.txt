# Archives come first: with no more libraries to load, the command starts sooner.
find_path(JITRUN_PNG_INCLUDE png.h REQUIRED)
find_library(JITRUN_PNG_LIBRARY NAMES libpng.a png REQUIRED)
find_library(JITRUN_ZLIB_LIBRARY NAMES libz.a z REQUIRED)
add_library(jitrun_png INTERFACE)
target_include_directories(jitrun_png SYSTEM INTERFACE ${JITRUN_PNG_INCLUDE})
target_link_libraries(jitrun_png INTERFACE ${JITRUN_PNG_LIBRARY} ${JITRUN_ZLIB_LIBRARY})

find_path(JITRUN_RAPIDJSON_INCLUDE rapidjson/encodedstream.h REQUIRED)  # It decodes text files.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The library does not export its text helpers, so they are compiled in.
add_executable(jitrun-cli ${sources} ../runtime/support/text.cpp)
jitrun_compile_by_folder(jitrun-cli)
add_executable(jitrun::cli ALIAS jitrun-cli)
set_target_properties(jitrun-cli PROPERTIES OUTPUT_NAME jitrun EXPORT_NAME cli)
target_include_directories(jitrun-cli PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(jitrun-cli SYSTEM PRIVATE ${JITRUN_DLPACK_INCLUDE}
                           ${JITRUN_RAPIDJSON_INCLUDE})
target_link_libraries(jitrun-cli PRIVATE jitrun jitrun_fmt jitrun_png CLI11::CLI11
                      nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(jitrun-cli PRIVATE jitrun_baseline)
target_precompile_headers(jitrun-cli PRIVATE <jitrun/jitrun.hpp> <fmt/format.h> <algorithm>)
