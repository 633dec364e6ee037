//===- Quotients.h - Divisions that need no divider -------------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_QUOTIENTS_H
#define MGB_LIB_CODEGEN_QUOTIENTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// Where an integer of at most 16 bits, such as a pixel or a sample, is divided
/// in f32 by a constant, multiplies by a two-part reciprocal instead: if trying
/// every such integer shows that the bits are the same. Needs an FMA.
void replaceSmallQuotients(ModuleOp module);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_QUOTIENTS_H
