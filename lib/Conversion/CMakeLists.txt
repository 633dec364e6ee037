mgb_add_library(MgbConversion
  Fusions.cpp
  FusionsToAffine/FusionsToAffine.cpp
  FusionsToVector/FusionsToVector.cpp
  FusionsToVector/IndexBuilder.cpp
  FusionsToVector/LoopPlan.cpp
  FusionsToVector/VectorAccess.cpp
  FusionsToVector/VectorEmitter.cpp
  HostEntry/DLPack.cpp
  HostEntry/Descriptor.cpp
  HostEntry/HostEntry.cpp
  HostEntry/Views.cpp
  LowerThreads/LowerThreads.cpp
  MemRefParts.cpp
  ToLLVM/BFloatMoves.cpp
  ToLLVM/ToLLVM.cpp
  LINK MgbCodegen)
