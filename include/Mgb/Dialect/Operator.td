//===- Operator.td - What every operator states ------------*- tablegen -*-===//

#ifndef MGB_DIALECT_OPERATOR_TD
#define MGB_DIALECT_OPERATOR_TD

include "mlir/IR/Interfaces.td"

def Mgb_Operator : OpInterface<"Operator"> {
  let cppNamespace = "::mlir::mgb";
  let description = [{
    An op that gives one array from arrays and `index` operands, the arrays
    first. Verification, shape inference, run-time checks, fusion and every
    lowering read its shape and indexing through this interface.
  }];

  let methods = [
    InterfaceMethod<"The result's extents, in the symbols of `shapes`.",
      "::mlir::mgb::AffineExprs", "getResultExtents",
      (ins "::mlir::mgb::SymbolicShapes &":$shapes)>,
    InterfaceMethod<"Appends what the op requires of its operands' extents.",
      "void", "addRequirements",
      (ins "::mlir::mgb::SymbolicShapes &":$shapes,
           "::llvm::SmallVectorImpl<::mlir::mgb::Requirement> &":$requirements),
      "", [{ return; }]>,
    InterfaceMethod<[{
        The element of array `operand` that the result's element at `index`
        reads. For a reduction, `index` goes on with the reduced axes, and for
        the first operand of a gather, with the values of the indices.
      }],
      "::mlir::mgb::AffineExprs", "getOperandIndex",
      (ins "unsigned":$operand, "::llvm::ArrayRef<::mlir::AffineExpr>":$index,
           "::mlir::mgb::SymbolicShapes &":$shapes)>,
    InterfaceMethod<[{
        Expressions that are all non-negative just where `operand` is read;
        none if it always is.
      }],
      "::mlir::mgb::AffineExprs", "getOperandGuards",
      (ins "unsigned":$operand, "::llvm::ArrayRef<::mlir::AffineExpr>":$index,
           "::mlir::mgb::SymbolicShapes &":$shapes),
      "", [{ return {}; }]>,
  ];

  let extraClassDeclaration = [{
    ::mlir::Value getResult() { return getOperation()->getResult(0); }

    /// The operands that are not of type `index`.
    ::mlir::OperandRange getArrays();

    /// Whether the op only renumbers the elements of its one array.
    bool isView();

    /// The result's shape, as far as the operands' types tell it.
    ::llvm::SmallVector<int64_t> inferShape();

    /// The op's own requirements, and those that its result type adds.
    ::llvm::SmallVector<::mlir::mgb::Requirement>
    getRequirements(::mlir::mgb::SymbolicShapes &shapes);
  }];

  let verify = [{ return ::mlir::mgb::detail::verifyOperator($_op); }];
  // This postpones it until the op's own verifier has checked ranks and axes.
  let verifyWithRegions = 1;
}

#endif // MGB_DIALECT_OPERATOR_TD
