# The functions that define mgb's targets. Every setting is per target.

# mgb_configure_target(<target>): the settings that all of our C++ shares.
function(mgb_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # -fPIC for executables too, since all share one precompiled header.
  target_compile_options(${target} PRIVATE
    -fPIC -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    VISIBILITY_INLINES_HIDDEN ON
    DEFINE_SYMBOL ""
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  mgb_sanitize_target(${target})
endfunction()

# mgb_use_mlir(<target> <PUBLIC|PRIVATE>): MLIR, the generated headers and the
# precompiled one.
function(mgb_use_mlir target scope)
  target_link_libraries(${target} ${scope} Mgb::Upstream)
  target_include_directories(${target} SYSTEM ${scope}
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_compile_options(${target} PRIVATE -fno-exceptions)
  if(target MATCHES "^MgbPrecompiled")
    return()
  endif()
  # A precompiled header serves only code that is instrumented as it was.
  if(MGB_SANITIZER STREQUAL "thread" AND target MATCHES "${mgb_threaded_targets}")
    target_precompile_headers(${target} REUSE_FROM MgbPrecompiledForThreads)
  else()
    target_precompile_headers(${target} REUSE_FROM MgbPrecompiled)
  endif()
  add_dependencies(${target} MgbGenerated)
endfunction()

# mgb_set_up_target(<target> <PUBLIC|PRIVATE> <argument>...)
#
#   <source>...
#   LINK <target>...  what it links to
#   NO_MLIR           it uses neither MLIR nor LLVM
#   NO_INSTALL        it stays out of the package, as tests and benchmarks do
function(mgb_set_up_target target scope)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "NO_MLIR;NO_INSTALL" "" "LINK")
  target_sources(${target} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} ${scope} ${ARG_LINK})
  mgb_configure_target(${target})
  if(NOT ARG_NO_MLIR)
    mgb_use_mlir(${target} ${scope})
  endif()
  if(NOT ARG_NO_INSTALL)
    mgb_install_target(${target})
  endif()
endfunction()

# mgb_add_library(<name> [SHARED|MODULE] <argument>...), with the arguments of
# mgb_set_up_target. A shared library keeps what it links to itself. In the
# Python package, it is part of the one module.
function(mgb_add_library name)
  if(ARGV1 MATCHES "^(SHARED|MODULE)$")
    list(POP_FRONT ARGN kind)
    if(SKBUILD AND kind STREQUAL "SHARED")
      set(kind STATIC)
    endif()
    add_library(${name} ${kind})
    mgb_set_up_target(${name} PRIVATE ${ARGN})
  else()
    add_library(${name} STATIC)
    mgb_set_up_target(${name} PUBLIC ${ARGN})
  endif()
endfunction()

# mgb_add_tool(<name> <argument>...), with the arguments of mgb_set_up_target.
function(mgb_add_tool name)
  add_executable(${name})
  mgb_set_up_target(${name} PRIVATE ${ARGN})
endfunction()

# mgb_tablegen(<input.td> <output> <mlir-tblgen flag>...)
function(mgb_tablegen input output)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}/include
            ${CMAKE_CURRENT_SOURCE_DIR}/${input}
            -o ${path} -d ${path}.d --write-if-changed
    DEPENDS ${input}
    DEPFILE ${path}.d
    VERBATIM)
  set_property(DIRECTORY APPEND PROPERTY MGB_GENERATED ${path})
  if(output MATCHES "\\.h\\.inc$")
    mgb_install_generated_header(${path})
  endif()
endfunction()

function(mgb_add_precompiled_header name)
  add_library(${name} OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
  mgb_configure_target(${name})
  mgb_use_mlir(${name} PRIVATE)
  target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
endfunction()

mgb_add_precompiled_header(MgbPrecompiled)
if(MGB_SANITIZER STREQUAL "thread")
  mgb_add_precompiled_header(MgbPrecompiledForThreads)
endif()
