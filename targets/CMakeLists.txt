file(GLOB_RECURSE run CONFIGURE_DEPENDS cpu/run/*.cpp cuda/run/*.cpp host/*.cpp)
list(FILTER run EXCLUDE REGEX /host/arch/.*/compile/)
add_library(jitrun_run OBJECT ${run} backends.cpp platforms.cpp)
jitrun_compile_by_folder(jitrun_run)
target_link_libraries(jitrun_run PUBLIC jitrun_common)
target_compile_definitions(jitrun_run PRIVATE JITRUN_LLVM_VERSION="${llvm_version}")
target_precompile_headers(jitrun_run PRIVATE
  <algorithm> <complex> <filesystem> <functional> <mutex> <ranges> <stop_token> <fmt/format.h>)

# Its threads may outlive a dlclose, so it is never unloaded.
add_library(jitrun SHARED)
add_library(jitrun::jitrun ALIAS jitrun)
# The number goes up whenever the layout of a public struct changes.
set_target_properties(jitrun PROPERTIES SOVERSION 2)
target_link_libraries(jitrun PRIVATE jitrun_common jitrun_runtime jitrun_run jitrun_baseline)
target_include_directories(jitrun PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>)
target_compile_features(jitrun PUBLIC cxx_std_20)
target_link_options(jitrun PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/library.map)

# The same library, for a host that includes jitrun.h and so needs no C++20.
add_library(jitrun-c INTERFACE)
add_library(jitrun::c ALIAS jitrun-c)
set_target_properties(jitrun-c PROPERTIES EXPORT_NAME c)
target_link_libraries(jitrun-c INTERFACE $<LINK_ONLY:jitrun>)
target_include_directories(jitrun-c INTERFACE
                           "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include;${JITRUN_DLPACK_INCLUDE}>")

# The plug-in, which the library opens on its first cache miss.
file(GLOB_RECURSE compile CONFIGURE_DEPENDS cpu/compile/*.cpp cuda/compile/*.cpp
     llvm/*.cpp host/arch/x86_64/compile/*.cpp)
add_library(jitrun-compiler MODULE ${compile} plugin.cpp)
jitrun_compile_by_folder(jitrun-compiler)
target_link_libraries(jitrun-compiler PRIVATE jitrun_common jitrun_frontend jitrun_baseline)
# Packed relocations (DT_RELR) would make it smaller, but need glibc 2.36.
target_link_options(jitrun-compiler PRIVATE LINKER:--wrap=__cxa_atexit
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/plugin.map)
target_precompile_headers(jitrun-compiler PRIVATE
  <complex> <filesystem> <ranges> <stop_token> <fmt/format.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/Module.h>)
add_dependencies(jitrun jitrun-compiler)
add_subdirectory(cuda/nvrtc)
