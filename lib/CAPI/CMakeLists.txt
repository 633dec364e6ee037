mgb_add_library(MgbCAPI SHARED Jit.cpp LINK MgbJit)
target_link_libraries(MgbCAPI PUBLIC MgbRuntime)
target_link_options(MgbCAPI PRIVATE LINKER:--no-undefined)
