add_executable(jitrun-opt jitrun_opt.cpp)
target_link_libraries(jitrun-opt PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(jitrun-opt jitrun-compiler)
