# Makes the Python module self-contained, when scikit-build-core runs the build.
# It holds the parts of MLIR and LLVM that it uses, and exports only its entry,
# so it cannot clash with the copies that JAX, Numba or PyTorch bring.

set(MGB_WHEEL_LICENSES "" CACHE PATH "The licences of what the wheel bundles")

# The archives are named by path, since their targets link to the shared libLLVM.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
set_property(TARGET Mgb::Upstream PROPERTY INTERFACE_LINK_LIBRARIES
  "$<LINK_GROUP:RESCAN,${archives}>" z zstd)

set(exports ${PROJECT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: PyInit__core; local: *; };")
target_link_options(_core PRIVATE
  LINKER:--version-script=${exports} LINKER:--gc-sections)

if(MGB_WHEEL_LICENSES)
  install(DIRECTORY ${MGB_WHEEL_LICENSES}/
    DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled COMPONENT Python)
endif()
