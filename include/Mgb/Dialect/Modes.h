//===- Modes.h - Elementwise and reduction modes ----------------*- C++ -*-===//

#ifndef MGB_DIALECT_MODES_H
#define MGB_DIALECT_MODES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"

#include "Mgb/Dialect/Modes.h.inc"

namespace mlir::mgb {

/// A row of the table in Modes.td.
struct ModeInfo {
  unsigned arity;
  unsigned cost;
  bool allowsFloats;
  bool allowsIntegers;
  bool allowsBool;
  bool isPredicate;
  bool isComposite;
  bool isStepwise;
  StringLiteral typesDescription;

  bool allows(Type elementType) const {
    if (isa<FloatType>(elementType))
      return allowsFloats;
    return elementType.isInteger(1) ? allowsBool : allowsIntegers;
  }
};

} // namespace mlir::mgb

#endif // MGB_DIALECT_MODES_H
