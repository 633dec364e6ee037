mgb_add_library(MgbPipelines
  Registration.cpp
  LINK MgbDialect)
