# The installed tree and its packages. Every path in it is relative, so that it can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The library looks for its compilers in its own folder.
install(TARGETS jitrun jitrun-c EXPORT jitrun INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS jitrun-compiler jitrun-nvrtc DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY runtime/include/jitrun TYPE INCLUDE)
# jitrun.h falls back on this copy where the host has no DLPack.
install(FILES ${JITRUN_DLPACK_INCLUDE}/dlpack/dlpack.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/jitrun/dlpack)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md LICENSE NOTICE TYPE DOC)

if(TARGET jitrun-cli)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  # One search path serves the build folder, the installed tree and a wheel made from either.
  set_property(TARGET jitrun-cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib} $ORIGIN/../lib)
  set_property(TARGET jitrun-cli PROPERTY BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS jitrun-cli EXPORT jitrun)
endif()

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/jitrun)
install(EXPORT jitrun NAMESPACE jitrun:: FILE jitrunTargets.cmake DESTINATION ${config_dir})
write_basic_package_version_file(jitrunConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/jitrunConfig.cmake cmake/JitrunBundle.cmake
              ${PROJECT_BINARY_DIR}/jitrunConfigVersion.cmake DESTINATION ${config_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/jitrun.pc.in jitrun.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/jitrun.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The jitrun project")
  set(CPACK_PACKAGE_FILE_NAME jitrun-${PROJECT_VERSION}-linux-x86_64)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "Compiles a C++ function or a CUDA kernel at run time, and runs it on one\n"
      "core, on all cores or on a GPU. Has the library, its headers and the command.")
  list(JOIN CPACK_DEBIAN_PACKAGE_DESCRIPTION "" CPACK_DEBIAN_PACKAGE_DESCRIPTION)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
