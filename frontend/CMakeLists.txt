file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS prelude/*
     ${PROJECT_SOURCE_DIR}/targets/cpu/prelude/* ${PROJECT_SOURCE_DIR}/targets/cuda/prelude/*)
list(APPEND kernel_headers ${PROJECT_SOURCE_DIR}/runtime/contract/abi.h)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake)
add_custom_command(
  OUTPUT embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_headers.cpp "-DFILES=${kernel_headers}" -P ${embed}
  DEPENDS ${kernel_headers} ${embed}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(jitrun_frontend OBJECT ${sources})
jitrun_compile_by_folder(jitrun_frontend)
target_sources(jitrun_frontend PRIVATE embedded_headers.cpp)
target_link_libraries(jitrun_frontend PUBLIC jitrun_common jitrun_llvm)
target_precompile_headers(jitrun_frontend PRIVATE
  <complex> <filesystem> <ranges> <stop_token> <fmt/format.h> <clang/AST/ASTContext.h>
  <clang/AST/DeclTemplate.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h>
  <clang/Basic/SourceManager.h>)
