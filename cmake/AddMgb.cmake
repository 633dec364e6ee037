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
endfunction()

# mgb_use_mlir(<target>): MLIR, the generated headers and the precompiled one.
function(mgb_use_mlir target)
  target_link_libraries(${target} PUBLIC MgbUpstream)
  target_include_directories(${target} SYSTEM PUBLIC
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_compile_options(${target} PRIVATE -fno-exceptions)
  if(NOT target STREQUAL "MgbPrecompiled")
    target_precompile_headers(${target} REUSE_FROM MgbPrecompiled)
    add_dependencies(${target} MgbGenerated)
  endif()
endfunction()

# mgb_add_library(<name> [SHARED|MODULE] <source>... [LINK <target>...])
function(mgb_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINK")
  set(sources ${ARG_UNPARSED_ARGUMENTS})
  if(NOT ARGV1 MATCHES "^(SHARED|MODULE)$")
    list(PREPEND sources STATIC)
  endif()
  add_library(${name} ${sources})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  mgb_configure_target(${name})
  mgb_use_mlir(${name})
endfunction()

# mgb_add_tool(<name> <source>... [LINK <target>...])
function(mgb_add_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINK")
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  mgb_configure_target(${name})
  mgb_use_mlir(${name})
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
endfunction()

add_library(MgbPrecompiled OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
mgb_configure_target(MgbPrecompiled)
mgb_use_mlir(MgbPrecompiled)
target_precompile_headers(MgbPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
