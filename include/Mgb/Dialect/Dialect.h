//===- Dialect.h - The mgb dialect ------------------------------*- C++ -*-===//

#ifndef MGB_DIALECT_DIALECT_H
#define MGB_DIALECT_DIALECT_H

#include "mlir/IR/Dialect.h"

#include "Mgb/Dialect/Dialect.h.inc"

#endif // MGB_DIALECT_DIALECT_H
