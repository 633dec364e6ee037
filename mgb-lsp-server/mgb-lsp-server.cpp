//===- mgb-lsp-server.cpp - A language server for mgb IR ------------------===//

#include "Mgb/Pipelines/Registration.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  mgb::registerDialects(registry);
  return failed(MlirLspServerMain(argc, argv, registry));
}
