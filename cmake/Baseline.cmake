# jitrun_baseline: whatever is shipped links this, so that it runs on an older system than the one
# that built it. The oldest is manylinux_2_34: glibc 2.34, and the libstdc++ and libgcc of GCC 11.
# scripts/check-packages holds every package to that.

add_library(jitrun_baseline STATIC ${CMAKE_CURRENT_LIST_DIR}/baseline.cpp)
set_target_properties(jitrun_baseline PROPERTIES POSITION_INDEPENDENT_CODE ON)
# libgcc_s has the conversions of _Float16 only from GCC 12, so they come from libgcc.a.
target_link_libraries(jitrun_baseline INTERFACE gcc)
