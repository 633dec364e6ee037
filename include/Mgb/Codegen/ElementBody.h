//===- ElementBody.h - What an operator does to one element -----*- C++ -*-===//
//
// Values are signless scalars or 1-D vectors, all of one shape. A bool is an
// i1; f16 and bf16 keep their type, and are computed in f32 and rounded.
//
// Bodies consist of `arith` and `math` ops and know no target. They neither
// trap nor make poison on any input, so masked lanes may hold anything.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CODEGEN_ELEMENTBODY_H
#define MGB_CODEGEN_ELEMENTBODY_H

#include "Mgb/Dialect/Modes.h"
#include "mlir/IR/Builders.h"

namespace mlir::mgb {

/// Emits the primitive `mode`. `elementType` is the operands' mgb-level type,
/// which tells their signedness. Comparisons and `signbit` give i1.
Value emitElemwise(ImplicitLocOpBuilder &b, Mode mode, Type elementType,
                   ValueRange operands);

/// Converts between mgb-level element types. Floats truncate and saturate to
/// integers, NaN giving 0; whatever is not zero is true.
Value emitCast(ImplicitLocOpBuilder &b, Value value, Type from, Type to);

/// Emits an mgb-level scalar attribute as a signless constant, which is a splat
/// if `like` is a vector type.
Value emitConstant(ImplicitLocOpBuilder &b, TypedAttr value, Type like);

} // namespace mlir::mgb

#endif // MGB_CODEGEN_ELEMENTBODY_H
