mgb_add_library(MgbAnalysis
  Access.cpp
  KernelGraph.cpp
  KernelGraphBuilder.cpp
  Loops.cpp
  LINK MgbDialect)
