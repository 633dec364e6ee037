//===- Dialect.h - C API for the dialect and its passes -----------*- C -*-===//
//
// This goes with upstream's C API, which builds ops and runs passes. It is the
// library Mgb::CAPIDialect.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CAPI_DIALECT_H
#define MGB_CAPI_DIALECT_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Mgb, mgb);

/// Adds mgb, and the upstream dialects and models that its passes need.
MLIR_CAPI_EXPORTED void mlirMgbRegisterDialects(MlirDialectRegistry registry);

/// Makes mgb's passes and pipelines known to `mlirParsePassPipeline`.
MLIR_CAPI_EXPORTED void mlirRegisterMgbPasses(void);

#ifdef __cplusplus
}
#endif

// One function for each pass, such as `mlirCreateMgbTransformsDecomposePass`.
#include "Mgb/Codegen/Passes.capi.h.inc"
#include "Mgb/Conversion/Passes.capi.h.inc"
#include "Mgb/Transforms/Passes.capi.h.inc"

#endif // MGB_CAPI_DIALECT_H
