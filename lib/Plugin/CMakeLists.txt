# A plugin must share one copy of MLIR with the tool that loads it.
if(TARGET MLIR)
  mgb_add_library(MgbPlugin MODULE Plugin.cpp LINK MgbPipelines)
  set_target_properties(MgbPlugin PROPERTIES PREFIX "")
  target_link_options(MgbPlugin PRIVATE LINKER:--no-undefined)
endif()
