//===- Passes.td - Passes that fit element code to a target -*- tablegen -*-==//

#ifndef MGB_CODEGEN_PASSES_TD
#define MGB_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerMathPass : Pass<"mgb-lower-math", "::mlir::ModuleOp"> {
  let summary = "Implement maths functions for the target";
  let description = [{
    Turns each inexact `math` op on scalars or 1-D vectors into inline code or a
    call of SLEEF, within the bounds of docs/maths.md. A scalar and every lane
    of a vector get the same bits. Also makes conversions to f16 and bf16 round
    once and keep subnormals, and replaces exact ops that LLVM would do lane by
    lane, such as integer division.

    Nothing before this pass may fold a `math` op: upstream's folders use the
    host's library, whose bits differ.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect",
    "::mlir::mgb::MgbDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def LowerSourceMathPass : Pass<"mgb-lower-source-math", "::mlir::ModuleOp"> {
  let summary = "Implement maths functions for C or CUDA source";
  let description = [{
    Turns each inexact `math` op into a call of the language's own library.
    What C lacks becomes a small function, made once for each type: conversions
    of f16 and bf16, the high halves of products, and a maximum or minimum that
    keeps NaN. If the module has a device, only its kernels change.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect",
  ];
}

def LowerDeviceMathPass : Pass<"mgb-lower-device-math", "::mlir::ModuleOp"> {
  let summary = "Implement maths functions in GPU kernels";
  let description = [{
    Turns each inexact `math` op in a `gpu.module` into a call of libdevice, of
    OCML or of an OpenCL built-in. For SPIR-V it also expands what such a device
    may lack: conversions of f16 and bf16, the high halves of products, and a
    maximum or minimum that keeps NaN.
  }];
  let options = [
    Option<"driver", "driver", "std::string", "",
           "A plug-in's name, whose implementations then come first">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect",
    "::mlir::mgb::MgbDialect",
  ];
}

def LowerScalarCallsPass : Pass<"mgb-lower-scalar-calls", "::mlir::ModuleOp"> {
  let summary = "Implement scalar external functions for the target";
  let description = [{
    Turns each `mgb.evaluate` into calls, or inline code, by the table of
    external functions, and removes the prototypes. A vector goes to a variant
    with lanes if there is one, and otherwise lane by lane.
  }];
  let options = [
    Option<"backend", "backend", "std::string", "",
           "In place of the target's: c or cuda-source">,
    Option<"driver", "driver", "std::string", "",
           "A plug-in's name, whose implementations then come first">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect",
    "::mlir::mgb::MgbDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect",
  ];
}

#endif // MGB_CODEGEN_PASSES_TD
