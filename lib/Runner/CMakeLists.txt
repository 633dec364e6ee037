mgb_add_library(MgbRunner
  Arguments.cpp
  Array.cpp
  Compare.cpp
  DeviceMemory.cpp
  Npy.cpp
  PreparedCall.cpp
  Runner.cpp
  LINK MgbJit)
