//===- FromLinalg.h - The parts of the conversion from linalg ---*- C++ -*-===//
//
// Each function declines, and gives null or nothing, if it cannot be faithful.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_CONVERSION_FROMLINALG_FROMLINALG_H
#define MGB_LIB_CONVERSION_FROMLINALG_FROMLINALG_H

#include "../Translation.h"

namespace mlir::linalg {
class LinalgOp;
} // namespace mlir::linalg

namespace mlir::mgb {

/// An `arith` or `math` op that is one mode.
struct ModeRule {
  /// How the op reads its signless integers.
  enum Reading : uint8_t { Any, Signed, Unsigned };

  Mode mode;
  Reading reading = Any;
};

std::optional<ModeRule> findModeRule(Operation *op);

/// Translates an op on elements, given an array for each of its operands.
Value translateElementOp(Translation &translation, Operation *op,
                         ArrayRef<Value> operands);

/// Translates an op of the tensor dialect that `isTensorView` accepts.
Value translateTensorView(Translation &translation, Operation *op);
bool isTensorView(Operation *op);

/// One output of a structured op that has reduction loops.
struct Accumulation {
  /// Combines the running value with each element of `terms`.
  Operation *combiner;
  Value terms;
  ArrayRef<int64_t> axes;
  /// The first running value, and its elements if they are all one constant.
  Value start;
  TypedAttr startValue;
};

/// Keeps the axes.
Value translateAccumulation(Translation &translation,
                            const Accumulation &accumulation,
                            bool assumeNonempty);

Value translateSoftmax(Translation &translation, Value input, int64_t axis,
                       bool assumeNonempty);

SmallVector<Value> translateStructuredOp(Translation &translation,
                                         linalg::LinalgOp op,
                                         bool assumeNonempty);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FROMLINALG_FROMLINALG_H
