//===- SymbolicShapes.h - Extents as expressions ----------------*- C++ -*-===//

#ifndef MGB_DIALECT_SYMBOLICSHAPES_H
#define MGB_DIALECT_SYMBOLICSHAPES_H

#include "Mgb/Dialect/Polynomial.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::mgb {

class SymbolicShapes;

/// A relation between extents that an operator needs.
struct Requirement {
  enum Relation : uint8_t { Equal, AtMost };

  /// Completes "the op requires ...".
  StringLiteral description;
  /// The axis concerned, if there is just one.
  std::optional<unsigned> axis;
  AffineExpr lhs;
  Relation relation;
  AffineExpr rhs;
  /// If set, the requirement lapses when this is 0.
  AffineExpr unlessZero;

  /// Whether it holds, if that does not depend on any symbol.
  std::optional<bool> evaluate() const;

  /// Whether it reads best as `rhs` being at least the constant `lhs`.
  bool isLowerBound() const {
    return relation == AtMost && getConstant(lhs) && !getConstant(rhs);
  }

  /// "requires equal extents on axis 1, but 5 is not 3"
  std::string describeFailure(const SymbolicShapes &shapes) const;
};

/// Gives each extent and `index` value as an expression over symbols, which
/// stand for what is known only at run time. A value is opaque until the op
/// that defines it has been visited.
class SymbolicShapes {
public:
  /// An axis of an array, or with no axis an `index` value itself.
  struct Symbol {
    Value value;
    std::optional<unsigned> axis;
  };

  explicit SymbolicShapes(MLIRContext *context) : context(context) {}

  /// Derives the result of an operator, or of arithmetic on extents.
  void visit(Operation *op);

  AffineExpr getExtent(Value array, unsigned axis) {
    return getExtents(array)[axis];
  }
  AffineExprs getExtents(Value array);
  AffineExpr getIndex(Value index);
  /// Upstream's mixed list of static values and `index` operands.
  AffineExprs getIndices(ArrayRef<int64_t> statics, ValueRange dynamics);
  AffineExpr getConstant(int64_t value) const {
    return getAffineConstantExpr(value, context);
  }

  /// Takes an equality as given. Only `canonicalize` is affected.
  void assumeEqual(AffineExpr lhs, AffineExpr rhs);
  /// Takes the equalities among `requirements` as given.
  void assume(ArrayRef<Requirement> requirements);

  /// One spelling for all expressions that are known to be equal.
  AffineExpr canonicalize(AffineExpr expr);

  ArrayRef<Symbol> getSymbols() const { return symbols; }

  /// Builds the value of `expr`, which has no dimensions.
  OpFoldResult materialize(OpBuilder &builder, Location loc, AffineExpr expr);

  /// `expr` in a user's words: "axis 1 of argument 0".
  std::string describe(AffineExpr expr) const;

private:
  AffineExpr addSymbol(Symbol symbol);
  AffineExpr deriveIndex(Operation *op);
  AffineExpr substituteBindings(AffineExpr expr);

  MLIRContext *context;
  SmallVector<Symbol> symbols;
  /// An array's extents, or the one value of an `index`.
  DenseMap<Value, AffineExprs> known;
  /// What symbols have been assumed to equal.
  DenseMap<AffineExpr, AffineExpr> bindings;
};

} // namespace mlir::mgb

#endif // MGB_DIALECT_SYMBOLICSHAPES_H
