//===- outside-opt.cpp - A tool built on the installed package ------------===//

#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Pipelines/Registration.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::mgb::registerDialects(registry);
  mlir::mgb::registerPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc, argv, mlir::mgb::MgbDialect::getDialectNamespace(), registry));
}
