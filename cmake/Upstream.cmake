# Finds MLIR 22 and wraps it in one target, Mgb::Upstream. The installed package
# runs this too, and so names none of MLIR's files.

find_package(MLIR REQUIRED CONFIG PATHS /usr/lib/llvm-22)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "mgb needs MLIR 22, but ${MLIR_DIR} holds "
                      "${LLVM_PACKAGE_VERSION}: set MLIR_DIR")
endif()
message(STATUS "Using MLIR ${LLVM_PACKAGE_VERSION} from ${MLIR_DIR}")

add_library(Mgb::Upstream INTERFACE IMPORTED)
target_include_directories(Mgb::Upstream INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(Mgb::Upstream INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

if(TARGET MLIR)
  target_link_libraries(Mgb::Upstream INTERFACE MLIR LLVM)
else()
  get_property(mgb_mlir_archives GLOBAL PROPERTY MLIR_ALL_LIBS)
  # The list also has mlir-runner's shared libraries.
  list(FILTER mgb_mlir_archives EXCLUDE REGEX "^mlir_|^MLIR$|Shared$")
  llvm_map_components_to_libnames(mgb_llvm_archives
    orcjit passes ${LLVM_TARGETS_TO_BUILD})
  target_link_libraries(Mgb::Upstream INTERFACE
    ${mgb_mlir_archives} MLIROptLib ${mgb_llvm_archives})
endif()

# Upstream's C API is not in libMLIR. Its archive is named by path, since its
# target would bring in a second copy of MLIR.
add_library(Mgb::UpstreamCAPI STATIC IMPORTED)
get_target_property(mgb_capi_archive MLIRCAPIIR LOCATION)
set_target_properties(Mgb::UpstreamCAPI PROPERTIES
  IMPORTED_LOCATION ${mgb_capi_archive}
  INTERFACE_LINK_LIBRARIES Mgb::Upstream)
