mgb_add_library(MgbAnalysis
  Access.cpp
  GpuAccess.cpp
  KernelGraph.cpp
  KernelGraphBuilder.cpp
  Loops.cpp
  LINK MgbDialect)
