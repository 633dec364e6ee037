mgb_add_library(MgbPipelines
  CpuPipeline.cpp
  GpuPipeline.cpp
  Pipelines.cpp
  Registration.cpp
  LINK MgbConversion MgbTransforms)
