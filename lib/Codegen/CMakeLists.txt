mgb_add_library(MgbCodegen
  Accumulators.cpp
  ElementBody.cpp
  Expr.cpp
  FloatBodies.cpp
  InlineMath.cpp
  IntegerBodies.cpp
  KernelEmitter.cpp
  Lanes.cpp
  LibraryMath.cpp
  LibraryTable.cpp
  LowerMath.cpp
  NarrowFloats.cpp
  NodeEmitter.cpp
  Storage.cpp
  LINK MgbAnalysis)
