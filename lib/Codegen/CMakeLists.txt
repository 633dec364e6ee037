mgb_add_library(MgbCodegen
  ElementBody.cpp
  Expr.cpp
  FloatBodies.cpp
  InlineMath.cpp
  IntegerBodies.cpp
  Lanes.cpp
  LibraryMath.cpp
  LibraryTable.cpp
  LowerMath.cpp
  NarrowFloats.cpp
  LINK MgbDialect)
