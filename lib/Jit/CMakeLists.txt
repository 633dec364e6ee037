mgb_add_library(MgbJit
  Backend.cpp
  Cache.cpp
  Contexts.cpp
  Device.cpp
  Digest.cpp
  DiskCache.cpp
  Explain.cpp
  Expression.cpp
  Files.cpp
  GpuLowering.cpp
  HostCode.cpp
  Imports.cpp
  Intermediates.cpp
  Linker.cpp
  MlirBackend.cpp
  Nvrtc.cpp
  NvrtcBackend.cpp
  Program.cpp
  Settings.cpp
  Specialize.cpp
  Traffic.cpp
  LINK MgbExport MgbPipelines MgbRuntime sleef m)
# Only generated code calls the maths libraries. The disk cache tells one build
# from another by its ID.
target_link_options(MgbJit INTERFACE LINKER:--no-as-needed LINKER:--build-id=sha1)

if(MGB_ENABLE_HALIDE)
  add_subdirectory(Halide)
endif()
