mgb_add_library(MgbAnalysis
  Access.cpp
  Equivalence.cpp
  GpuAccess.cpp
  IndexQuotients.cpp
  KernelGraph.cpp
  KernelGraphBuilder.cpp
  Loops.cpp
  LINK MgbDialect)
