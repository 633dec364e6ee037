mgb_add_library(MgbExport
  CSource.cpp
  Header.cpp
  Kernels.cpp
  LLVMIR.cpp
  LongFunctions.cpp
  Object.cpp
  Sources.cpp
  Spirv.cpp
  TensorRT/Options.cpp
  TensorRT/Plugins.cpp
  TensorRT/Project.cpp
  TensorRT/Shapes.cpp
  Toolkit.cpp
  LINK MgbPipelines MgbSupport)
# Where to find ld.lld without ROCm.
set_source_files_properties(Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS MGB_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")

# The files that every TensorRT project has are built in, as strings.
set(project_files "")
foreach(name Adapter.cpp Attributes.cpp Attributes.h CMakeLists.txt
    DeviceBuffer.cpp DeviceBuffer.h Layer.cpp Layer.h PluginSpec.h exports.map
    manager.py)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/TensorRT/Project/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND project_files "{\"${name}\", R\"file(${text})file\"},\n")
endforeach()
file(CONFIGURE OUTPUT ProjectFiles.inc CONTENT "@project_files@" @ONLY)
set_source_files_properties(TensorRT/Project.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
