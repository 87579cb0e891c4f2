add_executable(jitrun-cli
  arguments.cpp
  cache_command.cpp
  commands.cpp
  main.cpp
  npy.cpp
  output_file.cpp
  report.cpp
  values.cpp)
set_target_properties(jitrun-cli PROPERTIES OUTPUT_NAME jitrun)
target_include_directories(jitrun-cli PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(jitrun-cli PRIVATE jitrun jitrun_fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
target_precompile_headers(jitrun-cli PRIVATE <jitrun/jitrun.hpp> <fmt/format.h>)
