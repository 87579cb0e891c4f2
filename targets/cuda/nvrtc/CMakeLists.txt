# The process that NVRTC runs in. The plug-in looks for it in its own folder.
add_executable(jitrun-nvrtc library.cpp main.cpp)
target_link_libraries(jitrun-nvrtc PRIVATE jitrun_baseline Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(jitrun-nvrtc PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(jitrun-nvrtc PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(jitrun-compiler jitrun-nvrtc)
