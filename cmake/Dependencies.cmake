# The libraries that jitrun builds on. None needs the CUDA toolkit: that is opened at run time.

# An active conda environment that has LLVM has the rest too, and must not be mixed with the system.
if(EXISTS "$ENV{CONDA_PREFIX}/include/clang")
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

function(is_llvm_22 result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "^22\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(JITRUN_LLVM_CONFIG NAMES llvm-config-22 llvm-config NAMES_PER_DIR VALIDATOR is_llvm_22)
set(llvm_found TRUE)
is_llvm_22(llvm_found ${JITRUN_LLVM_CONFIG})
if(NOT llvm_found)
  message(FATAL_ERROR
    "jitrun needs LLVM 22, with Clang's and LLD's static libraries. On Debian, scripts/build "
    "installs them. On any Linux, conda-forge has them:\n"
    "  conda env create -f environment.yml && conda activate jitrun\n"
    "For an LLVM of your own, set JITRUN_LLVM_CONFIG to its llvm-config.")
endif()

find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(JITRUN_SPDLOG_INCLUDE spdlog/logger.h REQUIRED)
find_path(JITRUN_XXHASH_INCLUDE xxhash.h REQUIRED)
find_path(JITRUN_DLPACK_INCLUDE dlpack/dlpack.h REQUIRED)

# spdlog, fmt and xxHash are compiled in and hidden, so that a host may have its own.
add_library(jitrun_fmt INTERFACE)
target_compile_definitions(jitrun_fmt INTERFACE SPDLOG_FMT_EXTERNAL)
target_include_directories(jitrun_fmt SYSTEM INTERFACE ${JITRUN_SPDLOG_INCLUDE})
# Version 11, the first with a base.h, moved fmt::join out of format.h.
if(EXISTS ${JITRUN_SPDLOG_INCLUDE}/fmt/base.h)
  target_compile_options(jitrun_fmt INTERFACE "SHELL:-include fmt/ranges.h")
endif()

# As headers alone, fmt doubles the time that most files take to compile. What must be instantiated
# to compile it once depends on its version.
find_file(JITRUN_FMT_HEADER NAMES fmt/base.h fmt/core.h HINTS ${JITRUN_SPDLOG_INCLUDE} REQUIRED)
file(STRINGS ${JITRUN_FMT_HEADER} is_fmt_9 REGEX "define FMT_VERSION 9[0-9]+$")
if(is_fmt_9)
  add_library(jitrun_compiled_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/compiled_fmt.cpp)
  target_include_directories(jitrun_compiled_fmt SYSTEM PRIVATE ${JITRUN_SPDLOG_INCLUDE})
  target_link_libraries(jitrun_fmt INTERFACE jitrun_compiled_fmt)
else()
  target_compile_definitions(jitrun_fmt INTERFACE FMT_HEADER_ONLY)
endif()

function(llvm_config result)
  execute_process(COMMAND ${JITRUN_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE text
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(text UNIX_COMMAND "${text}")
  set(${result} ${text} PARENT_SCOPE)
endfunction()

# Static archives: they load faster than libLLVM.so, and cannot clash with a host's own LLVM.
llvm_config(llvm_version --version)
llvm_config(llvm_include --includedir)
llvm_config(llvm_lib --libdir)
llvm_config(llvm_archives --link-static --libnames x86codegen x86asmparser passes lto dtlto option
            coverage frontenddriver windowsdriver)
list(FILTER llvm_archives EXCLUDE REGEX Polly)
foreach(part CodeGen Frontend Driver Options Parse Serialization Sema Analysis
             AnalysisLifetimeSafety ASTMatchers APINotes Edit AST Lex Basic Support)
  list(PREPEND llvm_archives libclang${part}.a)
endforeach()
list(PREPEND llvm_archives liblldELF.a liblldCommon.a)
list(TRANSFORM llvm_archives PREPEND ${llvm_lib}/)
list(JOIN llvm_archives "," llvm_group)

# Not every system has zstd, or one as new as ours, so its archive comes first.
find_library(JITRUN_ZSTD_LIBRARY NAMES libzstd.a zstd NAMES_PER_DIR REQUIRED)

add_library(jitrun_llvm INTERFACE)
target_include_directories(jitrun_llvm SYSTEM INTERFACE ${llvm_include})
target_link_libraries(jitrun_llvm INTERFACE "$<LINK_GROUP:RESCAN,${llvm_group}>" z
                      ${JITRUN_ZSTD_LIBRARY})

llvm_config(back_ends --targets-built)
list(REMOVE_ITEM back_ends X86)
foreach(back_end IN LISTS back_ends)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    target_link_options(jitrun_llvm INTERFACE
                        LINKER:--defsym=LLVMInitialize${back_end}${part}=jitrun_no_back_end)
  endforeach()
endforeach()
