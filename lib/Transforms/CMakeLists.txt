mgb_add_library(MgbTransforms
  Bufferize/AssignBuffers.cpp
  Bufferize/Copies.cpp
  Bufferize/Models.cpp
  CheckLimits.cpp
  Decompose.cpp
  Fusion/FormFusions.cpp
  Fusion/Group.cpp
  Fusion/Outline.cpp
  ImportBuffers.cpp
  InferShapes.cpp
  ResolveShapes.cpp
  Schedule/ChooseSchedules.cpp
  Schedule/CostModel.cpp
  SetTarget.cpp
  LINK MgbAnalysis)
