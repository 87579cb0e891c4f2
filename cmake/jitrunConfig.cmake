# What find_package(jitrun) reads. The library has no public dependency.
include(${CMAKE_CURRENT_LIST_DIR}/jitrunTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/JitrunBundle.cmake)
