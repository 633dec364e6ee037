mgb_add_library(MgbSupport Outputs.cpp Tool.cpp)
