//===- NarrowFloats.h - Conversions of f16 and bf16 -------------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_NARROWFLOATS_H
#define MGB_LIB_CODEGEN_NARROWFLOATS_H

#include "Expr.h"

#include "Mgb/Dialect/Target.h"

namespace mlir::mgb {

/// Emits conversions that round once, to nearest even, keep subnormals and
/// vectorise. LLVM's own would flush bf16 subnormals on some processors, and
/// call a library function for each lane on others.
class NarrowFloats {
public:
  /// For a target that has no such conversions.
  NarrowFloats() = default;
  explicit NarrowFloats(TargetAttr target);

  /// Converts f16 or bf16 to f32.
  Expr extend(Expr x) const;

  /// Converts f32 or f64 to `type`, which is f16 or bf16.
  Expr truncate(Expr x, Type type) const;

private:
  bool convertsF16 = false;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_NARROWFLOATS_H
