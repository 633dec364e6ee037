//===- AffineBinder.h - A kernel's indices as affine ops --------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_AFFINEBINDER_H
#define MGB_LIB_CONVERSION_AFFINEBINDER_H

#include "Mgb/Analysis/KernelGraph.h"

namespace mlir::mgb {

struct BoundMap {
  AffineMap map;
  SmallVector<Value> operands;
};

/// Gives a kernel's expressions the operands that the affine dialect needs.
class AffineBinder {
public:
  /// `symbols` are the values of the graph's. This may emit ops of its own.
  AffineBinder(const KernelGraph &graph, ImplicitLocOpBuilder &builder,
               ValueRange symbols);

  /// A map that gives `exprs`, over just the values that they use.
  BoundMap bind(ArrayRef<AffineExpr> exprs, ArrayRef<Value> dims) const;

  /// Emits the value of `expr`.
  Value apply(AffineExpr expr, ArrayRef<Value> dims) const;

  /// The same in plain arithmetic, which takes any values as `dims`.
  Value expand(AffineExpr expr, ArrayRef<Value> dims) const;

private:
  AffineExpr useClampedDivisors(AffineExpr expr) const;

  ImplicitLocOpBuilder &builder;
  SmallVector<Value> symbols;
  DenseMap<AffineExpr, AffineExpr> clamped;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_AFFINEBINDER_H
