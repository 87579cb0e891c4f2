file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS prelude/*
     ${PROJECT_SOURCE_DIR}/targets/cpu/prelude/* ${PROJECT_SOURCE_DIR}/targets/cuda/prelude/*)
list(APPEND kernel_headers ${PROJECT_SOURCE_DIR}/runtime/abi.h)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake)
add_custom_command(
  OUTPUT embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_headers.cpp "-DFILES=${kernel_headers}" -P ${embed}
  DEPENDS ${kernel_headers} ${embed}
  VERBATIM)

add_library(jitrun_frontend OBJECT
  clang/ast.cpp
  clang/constant_divisors.cpp
  clang/file_system.cpp
  clang/host_cpu.cpp
  clang/messages.cpp
  clang/session.cpp
  embedded_headers.cpp
  frontend.cpp
  isolation.cpp
  loops/captures.cpp
  loops/counted_loop.cpp
  loops/dependence.cpp
  loops/effects.cpp
  loops/mutations.cpp
  loops/plan.cpp
  loops/points_to.cpp
  loops/polynomial.cpp
  loops/rewrite.cpp
  loops/tracer_calls.cpp
  loops/tracer_values.cpp
  loops/update.cpp
  loops/verdict.cpp
  prelude.cpp
  signature.cpp)
target_link_libraries(jitrun_frontend PUBLIC jitrun_common jitrun_llvm)
target_precompile_headers(jitrun_frontend PRIVATE
  <complex> <filesystem> <ranges> <stop_token> <fmt/format.h> <clang/AST/ASTContext.h>
  <clang/AST/DeclTemplate.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h>
  <clang/Basic/SourceManager.h>)
