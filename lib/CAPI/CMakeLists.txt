mgb_add_library(MgbCAPI SHARED Builder.cpp Export.cpp External.cpp ForkGuard.cpp Jit.cpp
  LINK MgbJit)
target_link_libraries(MgbCAPI PUBLIC MgbRuntime)
target_link_options(MgbCAPI PRIVATE LINKER:--no-undefined)

# Static, as upstream's are: it must share its user's copy of MLIR.
mgb_add_library(MgbCAPIDialect Dialect.cpp LINK Mgb::UpstreamCAPI MgbPipelines)
