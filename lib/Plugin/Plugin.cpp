//===- Plugin.cpp - Brings mgb into stock mlir-opt ------------------------===//

#include "Mgb/Pipelines/Registration.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "mgb", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) { mgb::registerDialects(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "mgb", LLVM_VERSION_STRING,
          mgb::registerPasses};
}
