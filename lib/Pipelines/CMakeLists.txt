mgb_add_library(MgbPipelines
  Pipelines.cpp
  Registration.cpp
  LINK MgbConversion MgbTransforms)
