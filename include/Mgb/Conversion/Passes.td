//===- Passes.td - Passes out of mgb -----------------------*- tablegen -*-===//

#ifndef MGB_CONVERSION_PASSES_TD
#define MGB_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def FusionsToAffinePass : Pass<"mgb-fusions-to-affine", "::mlir::ModuleOp"> {
  let summary = "Lower fusions on memrefs to scalar affine loop nests";
  let description = [{
    One loop for each dimension; schedules are ignored. A fusion that is not at
    the top level of a function moves into a function of its own, as affine
    bounds require.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect",
  ];
}

def FusionsToVectorPass : Pass<"mgb-fusions-to-vector", "::mlir::ModuleOp"> {
  let summary = "Lower scheduled fusions to vector kernels";
  let description = [{
    Each schedule becomes a private function over a range of work items, which
    equal fusions share. The fusion becomes a call of the first that applies,
    within an `scf.parallel` over tasks if the schedule has them.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect",
  ];
}

#endif // MGB_CONVERSION_PASSES_TD
