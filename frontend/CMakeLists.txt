file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS prelude/*
     ${PROJECT_SOURCE_DIR}/targets/cpu/prelude/* ${PROJECT_SOURCE_DIR}/targets/cuda/prelude/*)
list(APPEND kernel_headers ${PROJECT_SOURCE_DIR}/runtime/contract/abi.h)

set(pattern ${llvm_lib}/clang/22/include/*.h)
file(GLOB clang_headers ${pattern})
if(NOT clang_headers)
  message(FATAL_ERROR "Clang's own headers are not in ${pattern}")
endif()
set(other_machines altivec amdgpu andes arm __clang_ gpu hexagon htm hvx lasx larch lsx msa nvptx
    opencl riscv s390 sifive spirv vec velintrin wasm)
list(JOIN other_machines "|" other_machines)
list(FILTER clang_headers EXCLUDE REGEX "/(${other_machines})[^/]*$")

function(embed name)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake)
  add_custom_command(
    OUTPUT ${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${name}.cpp -DNAME=${name} "-DFILES=${ARGN}" -P ${script}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
  target_sources(jitrun_frontend PRIVATE ${name}.cpp)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(jitrun_frontend OBJECT ${sources})
jitrun_compile_by_folder(jitrun_frontend)
embed(embedded_headers ${kernel_headers})
embed(builtin_headers ${clang_headers})
set_source_files_properties(embedded_headers.cpp builtin_headers.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(jitrun_frontend PUBLIC jitrun_common jitrun_llvm)
target_precompile_headers(jitrun_frontend PRIVATE
  <complex> <filesystem> <ranges> <stop_token> <fmt/format.h> <clang/AST/ASTContext.h>
  <clang/AST/DeclTemplate.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h>
  <clang/Basic/SourceManager.h>)
