//===- LibraryMath.h - Maths functions as library calls ---------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_LIBRARYMATH_H
#define MGB_LIB_CODEGEN_LIBRARYMATH_H

#include "InlineMath.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::mgb {

/// Emits calls of the `LibraryTable`'s functions, declares them in the module,
/// and mends the ranges in which SLEEF misses its bound.
class LibraryMath {
public:
  LibraryMath(ModuleOp module, TargetAttr target);

  /// Emits the `math` op `op` on `operands`, or reports why it cannot.
  FailureOr<Expr> emit(Operation *op, ArrayRef<Expr> operands);

private:
  Expr call(StringRef symbol, ImplicitLocOpBuilder &b, ValueRange operands);
  Expr mendHugeArguments(Operation *op, ArrayRef<Expr> operands,
                         Expr result) const;

  SymbolTable symbols;
  StringRef backend;
  InlineMath inlineMath;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_LIBRARYMATH_H
