//===- LoopLists.h - The loops that a schedule lists ------------*- C++ -*-===//
//
// Each loop is a list of the dimensions that are merged into it.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_DIALECT_LOOPLISTS_H
#define MGB_DIALECT_LOOPLISTS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::mgb {

/// Whether `attribute` is an array of i64 in [0, 2^31).
bool isListOfNumbers(Attribute attribute);

LogicalResult verifyLoopList(function_ref<InFlightDiagnostic()> emitError,
                             ArrayAttr loops);

SmallVector<SmallVector<unsigned>> decodeLoops(ArrayAttr loops);
ArrayAttr encodeLoops(MLIRContext *context,
                      ArrayRef<SmallVector<unsigned>> loops);

} // namespace mlir::mgb

#endif // MGB_DIALECT_LOOPLISTS_H
