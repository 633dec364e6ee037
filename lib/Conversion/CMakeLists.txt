mgb_add_library(MgbConversion
  Fusions.cpp
  FusionsToAffine/FusionsToAffine.cpp
  FusionsToVector/FusionsToVector.cpp
  FusionsToVector/IndexBuilder.cpp
  FusionsToVector/LoopPlan.cpp
  FusionsToVector/VectorAccess.cpp
  FusionsToVector/VectorEmitter.cpp
  LINK MgbCodegen)
