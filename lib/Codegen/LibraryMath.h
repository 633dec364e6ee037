//===- LibraryMath.h - Maths functions as library calls ---------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_LIBRARYMATH_H
#define MGB_LIB_CODEGEN_LIBRARYMATH_H

#include "InlineMath.h"

#include "Mgb/Codegen/LibraryTable.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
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

  /// The same in the lanes that are `isRare`, behind a branch. The others get
  /// `usual`.
  FailureOr<Expr> emitWhere(Expr isRare, Operation *op, ArrayRef<Expr> operands,
                            Expr usual);

private:
  FailureOr<Implementation> find(Operation *op, Expr x) const;
  LLVM::LLVMFuncOp declare(const Implementation &variant,
                           ArrayRef<Expr> operands);
  Expr call(LLVM::LLVMFuncOp function, Operation *op,
            ArrayRef<Expr> operands) const;
  Expr mendHugeArguments(Operation *op, ArrayRef<Expr> operands,
                         Expr result) const;

  SymbolTable symbols;
  SmallVector<std::string> backends;
  InlineMath inlineMath;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_LIBRARYMATH_H
