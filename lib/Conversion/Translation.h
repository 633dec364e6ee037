//===- Translation.h - The operators for one foreign op ---------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TRANSLATION_H
#define MGB_LIB_CONVERSION_TRANSLATION_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// Element i along an axis of a slice is element `offset + i * step`.
struct SliceBounds {
  AffineExprs offsets;
  AffineExprs sizes;
  AffineExprs steps;
};

/// A draft of the operators that stand for an op of another dialect. Nothing
/// reaches the IR before `commit`, so a conversion may give up at any point,
/// and need not repeat the rules that mgb's verifiers know.
class Translation {
public:
  Translation(Operation *source, SymbolicShapes &shapes);

  /// Says in a remark why the op is left, and gives null.
  Value decline(const Twine &reason);

  /// If the draft is valid, moves it in front of the op, and returns `results`
  /// with the op's result types. Otherwise declines.
  FailureOr<SmallVector<Value>> commit(ArrayRef<Value> results);

  ImplicitLocOpBuilder &getBuilder() { return builder; }
  SymbolicShapes &getShapes() { return shapes; }

  /// The extents of `array`, where possible without using its elements' source.
  AffineExprs getExtents(Value array);
  AffineExpr getIndex(OpFoldResult index);
  AffineExprs getIndices(ArrayRef<OpFoldResult> indices);
  OpFoldResult materialize(AffineExpr expr);

  /// `scalar` itself, or an `mgb.sconst` if it is a constant.
  Value scalar(Value scalar);
  Value constant(TypedAttr value);
  /// `number` in the element type of `like`.
  Value constant(double number, Value like);

  /// A predicate gives i1.
  Value apply(Mode mode, ArrayRef<Value> operands);
  Value convert(Value array, Type elementType);
  /// Signless integers as unsigned ones, and back. Bools are unsigned already.
  Value asUnsigned(Value array);
  Value asSignless(Value array);
  /// Converts integers to floats, unless mgb would round twice.
  Value convertToFloat(Value array, Type elementType);

  /// Keeps the axes.
  Value reduce(ReduceMode mode, Value array, ArrayRef<int64_t> axes);
  /// A min or max that is NaN only if all of the elements are.
  Value reduceIgnoringNan(ReduceMode mode, Value array, ArrayRef<int64_t> axes);

  Value shuffle(Value array, ArrayRef<int32_t> pattern);
  Value broadcast(Value array, ArrayRef<AffineExpr> extents);
  Value reshape(Value array, ArrayRef<AffineExpr> extents);
  Value slice(Value array, const SliceBounds &bounds);
  Value concat(ValueRange arrays, int64_t axis);

private:
  SmallVector<OpFoldResult> materializeAll(ArrayRef<AffineExpr> exprs);
  LogicalResult verifyDraft();

  Operation *source;
  SymbolicShapes &shapes;
  Block draft;
  ImplicitLocOpBuilder builder;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TRANSLATION_H
