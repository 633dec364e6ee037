//===- Dialect.cpp - C API for the dialect and its passes -----------------===//

#include "Mgb/CAPI/Dialect.h"

#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Pipelines/Registration.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Registration.h"

using namespace mlir;
using namespace mlir::mgb;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Mgb, mgb, MgbDialect)

void mlirMgbRegisterDialects(MlirDialectRegistry registry) {
  registerDialects(*unwrap(registry));
}

void mlirRegisterMgbPasses() { registerPasses(); }

#include "Mgb/Codegen/Passes.capi.cpp.inc"
#include "Mgb/Conversion/Passes.capi.cpp.inc"
#include "Mgb/Transforms/Passes.capi.cpp.inc"
