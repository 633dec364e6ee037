mgb_add_library(MgbPipelines
  Registration.cpp
  LINK MgbCodegen MgbDialect)
