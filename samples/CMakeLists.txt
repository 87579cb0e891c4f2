# Host programs that use jitrun. Those that check their own answer are tests here; the rest, and the
# kernel files, are checked by the suites `samples` and `network`.

# Copies beside the binaries, so that those can run away from the checkout.
foreach(kernel jacobi.cpp mandelbrot.cpp matmul.cu option_price.cpp network/kernels.cpp)
  configure_file(${kernel} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sample-kernels/${kernel} COPYONLY)
endforeach()

function(add_sample name source)
  add_executable(sample-${name} ${source})
  target_link_libraries(sample-${name} PRIVATE jitrun::jitrun ${ARGN})
endfunction()

function(add_sample_test name)
  add_test(NAME sample-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-fresh-cache ${ARGN})
  set_tests_properties(sample-${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

add_sample(tutorial tutorial.cpp)
add_sample_test(tutorial $<TARGET_FILE:sample-tutorial> 100000)

# These two are linked as C++ only so that they get a sanitizer's runtime in a build that has one.
add_executable(sample-c host.c)
target_link_libraries(sample-c PRIVATE jitrun::c)
target_compile_options(sample-c PRIVATE -pedantic)
set_target_properties(sample-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX
                      EXPORT_COMPILE_COMMANDS OFF)  # The lint's checks are for C++.
add_sample_test(c $<TARGET_FILE:sample-c>)

# Enabling the language would give gfortran the project's flags, which are Clang's.
find_program(JITRUN_GFORTRAN gfortran)
if(JITRUN_GFORTRAN)
  execute_process(COMMAND ${JITRUN_GFORTRAN} -print-file-name=libgfortran.so
                  OUTPUT_VARIABLE fortran_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_custom_command(OUTPUT host.o DEPENDS host.f90 COMMAND ${JITRUN_GFORTRAN} -std=f2018 -Wall -fPIC
                     -c ${CMAKE_CURRENT_SOURCE_DIR}/host.f90)
  add_sample(fortran host.o ${fortran_runtime})
  set_target_properties(sample-fortran PROPERTIES LINKER_LANGUAGE CXX)
  add_sample_test(fortran $<TARGET_FILE:sample-fortran>)
else()
  add_sample_test(fortran sh -c "echo There is no gfortran. && exit 77")
endif()

find_package(ZLIB REQUIRED)
add_sample(network network/main.cpp ZLIB::ZLIB)
target_sources(sample-network PRIVATE network/check.cpp network/dataset.cpp network/network.cpp
                                      network/settings.cpp)
jitrun_compile_by_folder(sample-network)

find_package(CUDAToolkit QUIET)

# The suite `shipping` runs this one.
set(targets cpu,parallel)
if(TARGET CUDA::nvrtc)
  string(APPEND targets ,cuda)
endif()
add_sample(shipped shipped/main.cpp)
set_target_properties(sample-shipped PROPERTIES BUILD_RPATH $ORIGIN)
jitrun_add_bundle(sample-shipped-kernels OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/shipped.jrb
  ARCH sm_80 sm_90
  KERNEL shipped/signal.cpp --target ${targets}
  KERNEL shipped/gain.cu --target ${targets})

if(TARGET CUDA::cudart AND TARGET CUDA::cublas AND TARGET CUDA::cufft)
  add_sample(libraries libraries.cpp CUDA::cudart CUDA::cublas CUDA::cufft)
  # Toolkits differ in the name of this folder, and the program may be copied to another's machine.
  set_target_properties(sample-libraries PROPERTIES BUILD_RPATH ${CUDAToolkit_BIN_DIR}/../lib64)
  add_sample_test(libraries $<TARGET_FILE:sample-libraries>)
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_sample(heat-mpi heat_mpi.cpp MPI::MPI_C)
  # Read as C++, mpi.h would also declare the C++ bindings, which need a library of their own.
  target_compile_definitions(sample-heat-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

  # Open MPI's flags for running in any container, over shared memory and loopback alone.
  # Three ranks do not divide 50 rows evenly.
  set(launcher ${MPIEXEC_EXECUTABLE} -n 3 --allow-run-as-root --oversubscribe --bind-to none
               --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none
               --mca oob_tcp_if_include lo)
  foreach(target cpu parallel cuda)
    add_sample_test(heat-mpi-${target} ${launcher} $<TARGET_FILE:sample-heat-mpi> ${target} 50 20)
  endforeach()
endif()
