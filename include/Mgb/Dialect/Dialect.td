//===- Dialect.td - The mgb dialect ------------------------*- tablegen -*-===//

#ifndef MGB_DIALECT_DIALECT_TD
#define MGB_DIALECT_DIALECT_TD

include "mlir/IR/DialectBase.td"

def Mgb_Dialect : Dialect {
  let name = "mgb";
  let cppNamespace = "::mlir::mgb";
  let summary = "The memory-bound part of tensor programs";
  let description = [{
    Operators are CamelCase, as in MegEngine; structural ops are lower case.

    An operator takes ranked tensors, or scalars, which act as tensors of rank
    0. In MegEngine's buffer form it takes and gives memrefs in their place.
    Elements are `f16`, `bf16`, `f32`, `f64`, `i1` (bool), `i8` to `i64`
    (signed) and `ui8` to `ui64`. The rank is at most 16.

    A result type may state an extent that the operands leave open, or hide one
    that they fix. What cannot be verified from the types is checked when the
    function runs.
  }];

  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::tensor::TensorDialect",
  ];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
}

#endif // MGB_DIALECT_DIALECT_TD
