//===- Elements.h - Scalar ops as Halide expressions ------------*- C++ -*-===//

#ifndef MGB_LIB_JIT_HALIDE_ELEMENTS_H
#define MGB_LIB_JIT_HALIDE_ELEMENTS_H

#include "mlir/IR/Operation.h"

#include <Halide.h>

namespace mlir::mgb {

/// Integers are unsigned, since only those wrap. An f16 or bf16 is its bits.
Halide::Type getHalideType(Type type);

/// An integer's bits, read with a sign.
Halide::Expr asSigned(const Halide::Expr &x);

/// A value of `type` from the low bits of an integer.
Halide::Expr fromBits(Halide::Type type, const Halide::Expr &bits);

/// Calls the C library. Halide's own maths functions are less accurate.
Halide::Expr callLibm(const std::string &name, ArrayRef<Halide::Expr> operands);

/// Translates an `arith` or exact `math` op, or gives an undefined expression.
Halide::Expr translateElement(Operation *op, ArrayRef<Halide::Expr> operands);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_HALIDE_ELEMENTS_H
