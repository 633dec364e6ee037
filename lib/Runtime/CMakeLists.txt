# Shared, so that a process has one thread pool however it reaches mgb.
mgb_add_library(MgbRuntime SHARED NO_MLIR
  Bind.cpp
  Binding.cpp
  Call.cpp
  Compatibility.cpp
  CpuCount.cpp
  DeviceCall.cpp
  Drivers/Cuda.cpp
  Drivers/Hip.cpp
  Drivers/OpenCL.cpp
  Drivers/OpenCLApi.cpp
  Drivers/Registry.cpp
  Drivers/StreamDriver.cpp
  External.cpp
  Faults.cpp
  Layout.cpp
  LoadedModule.cpp
  Overlap.cpp
  Staging.cpp
  Status.cpp
  ThreadPool.cpp
  LINK ${CMAKE_DL_LIBS})
set_target_properties(MgbRuntime PROPERTIES
  CXX_VISIBILITY_PRESET hidden)
target_compile_options(MgbRuntime PRIVATE -fno-exceptions)
# The pool's threads outlive every call, so the library is never unloaded.
target_link_options(MgbRuntime PRIVATE LINKER:-z,nodelete)
