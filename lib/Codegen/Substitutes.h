//===- Substitutes.h - Exact ops that LLVM makes slow code of ---*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_SUBSTITUTES_H
#define MGB_LIB_CODEGEN_SUBSTITUTES_H

#include "Expr.h"

#include "Mgb/Dialect/Target.h"

namespace mlir::mgb {

/// Emits vector code with the same results for ops that LLVM would do lane by
/// lane, such as integer division, or in more instructions.
class Substitutes {
public:
  explicit Substitutes(TargetAttr target);

  bool replaces(Operation *op) const;
  Expr emit(Operation *op, ArrayRef<Expr> operands) const;

private:
  bool replacesDivisionBy(Value divisor) const;

  bool hasAvx2;
  bool hasAvx512;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_SUBSTITUTES_H
