# The installed package. Nothing in it depends on where it was built or put.

include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Mgb)
set(MGB_INSTALL_CMAKEDIR ${CMAKE_INSTALL_LIBDIR}/cmake/Mgb)
set(MGB_INSTALL_UPSTREAMDIR ${CMAKE_INSTALL_LIBDIR}/mgb)

# The package's config file sets this too.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(Mgb_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include PARENT_SCOPE)
endif()

# mgb_install_target(<target>): exports MgbDialect as Mgb::Dialect, and mgb-opt
# as Mgb::mgb-opt.
function(mgb_install_target target)
  string(REGEX REPLACE "^Mgb" "" name ${target})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(Mgb::${name} ALIAS ${target})
    set(origin ${CMAKE_INSTALL_BINDIR})
  else()
    add_library(Mgb::${name} ALIAS ${target})
    set(origin ${CMAKE_INSTALL_LIBDIR})
  endif()

  foreach(folder ${CMAKE_INSTALL_LIBDIR} ${MGB_INSTALL_UPSTREAMDIR})
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${origin})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${folder})
  endforeach()
  set_property(TARGET ${target} PROPERTY EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT MgbTargets
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

# mgb_install_generated_header(<path>)
function(mgb_install_generated_header path)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
endfunction()

install(DIRECTORY include/Mgb TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.td)
install(FILES LICENSE TYPE DOC)

# libMLIR is not on the loader's path, even in Debian, so the tools bring their
# own. The files are copied by hand because Debian's libLLVM is a relative link.
if(TARGET MLIR)
  foreach(library MLIR LLVM)
    get_target_property(location ${library} LOCATION)
    file(REAL_PATH ${location} location)
    install(PROGRAMS ${location} RENAME $<TARGET_SONAME_FILE_NAME:${library}>
      DESTINATION ${MGB_INSTALL_UPSTREAMDIR} COMPONENT Upstream)
  endforeach()
endif()

configure_package_config_file(cmake/MgbConfig.cmake.in cmake/MgbConfig.cmake
  INSTALL_DESTINATION ${MGB_INSTALL_CMAKEDIR}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(cmake/MgbConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/cmake/MgbConfig.cmake
  ${PROJECT_BINARY_DIR}/cmake/MgbConfigVersion.cmake
  cmake/Upstream.cmake
  DESTINATION ${MGB_INSTALL_CMAKEDIR})
install(EXPORT MgbTargets NAMESPACE Mgb:: DESTINATION ${MGB_INSTALL_CMAKEDIR})
