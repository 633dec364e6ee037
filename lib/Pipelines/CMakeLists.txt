mgb_add_library(MgbPipelines
  CpuPipeline.cpp
  Pipelines.cpp
  Registration.cpp
  LINK MgbConversion MgbTransforms)
