//===- Passes.td - Passes out of mgb -----------------------*- tablegen -*-===//

#ifndef MGB_CONVERSION_PASSES_TD
#define MGB_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def FusionsToAffinePass : Pass<"mgb-fusions-to-affine", "::mlir::ModuleOp"> {
  let summary = "Lower fusions on memrefs to scalar affine loop nests";
  let description = [{
    One loop for each dimension; schedules are ignored. A fusion that is not at
    the top level of a function moves into a function of its own, as affine
    bounds require. Equal fusions share that function.
  }];
  let options = [
    Option<"outline", "outline", "bool", "false",
           "Move every fusion into a function, which LLVM compiles faster">,
  ];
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

def FusionsToGpuPass : Pass<"mgb-fusions-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Lower scheduled fusions to GPU kernels and their launches";
  let description = [{
    Each schedule that may apply becomes a `gpu.func` in `@mgb.kernels`, or one
    for each phase if it splits rows and the device has no grid barrier. Equal
    kernels are kept once. The fusion becomes a `gpu.launch_func` of the first
    schedule whose conditions hold, after the arithmetic for its geometry.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::mgb::MgbDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def FusionsToLinalgPass : Pass<"mgb-fusions-to-linalg"> {
  let summary = "Lower fusions on tensors to linalg";
  let description = [{
    A fusion becomes one `linalg.generic`, and one or two more for each sweep
    of reductions. A lone reshape or concat becomes ops of the tensor dialect.
    Unsigned arrays keep their types, and each element is cast to and from its
    signless type by a `builtin.unrealized_conversion_cast`.
  }];
  let options = [
    Option<"widenSums", "widen-sums", "bool", "true",
           "Accumulate long float sums in f64, as linalg fixes no order">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

def ConvertFromLinalgPass : Pass<"mgb-convert-from-linalg"> {
  let summary = "Turn linalg on tensors into mgb operators";
  let description = [{
    Takes structured ops other than contractions, `linalg.softmax`, `arith` and
    `math` ops on tensors, and the fills and tensor views that feed them. Float
    sums and products may be reordered. Each op that is left has a remark that
    says why; show them with `--remarks-filter=mgb-convert`.
  }];
  let options = [
    Option<"assumeNonempty", "assume-nonempty", "bool", "false",
           "Take a max or min over a `?` extent, which then must not be 0">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::mgb::MgbDialect", "::mlir::tensor::TensorDialect",
  ];
}

def ConvertFromTosaPass : Pass<"mgb-convert-from-tosa"> {
  let summary = "Turn TOSA into mgb operators";
  let description = [{
    Takes elementwise ops, casts, reductions and most data movement. Float sums
    and products may be reordered. Each op that is left has a remark that says
    why; show them with `--remarks-filter=mgb-convert`.
  }];
  let options = [
    Option<"assumeNoStretch", "assume-no-stretch", "bool", "false",
           "Take ops that could stretch a `?` extent, and check that none does">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::mgb::MgbDialect", "::mlir::tensor::TensorDialect",
  ];
}

def LowerThreadsPass : Pass<"mgb-lower-threads", "::mlir::ModuleOp"> {
  let summary = "Run parallel loops on the runtime's threads";
  let description = [{
    Each outermost `scf.parallel` of one dimension and no reductions becomes a
    task function and a call of `mgbParallelFor`. Its function, and every caller
    of that, gains a last argument: a pointer to an `MgbContext`, or null.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
  ];
}

def LowerLaunchesPass : Pass<"mgb-lower-launches", "::mlir::ModuleOp"> {
  let summary = "Launch GPU kernels through the runtime";
  let description = [{
    In functions that `mgb-plan-workspace` has planned, each `gpu.launch_func`
    becomes a call of `mgbLaunch`, with memrefs as bare pointers, and each
    `gpu.alloc` a part of the workspace. The module gains the `MgbModule` that
    lists its kernels. Any other op that touches an array is an error.
  }];
  let options = [
    Option<"driver", "driver", "std::string", "",
           "The driver that loads the kernels; by default the device's own">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::mgb::MgbDialect",
  ];
}

def KernelsToLLVMPass : Pass<"mgb-kernels-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert GPU kernels to the LLVM dialect";
  let description = [{
    After `mgb-lower-device-math` and `mgb-lower-launches`, turns `@mgb.kernels`
    into a plain module for LLVM's NVPTX, AMDGPU or SPIR-V backend.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::mgb::MgbDialect",
  ];
}

def EmitHostEntryPass : Pass<"mgb-emit-host-entry", "::mlir::ModuleOp"> {
  let summary = "Give each public function the runtime's calling convention";
  let description = [{
    Replaces each function `f` that `mgb-plan-workspace` has planned by a
    constant table, `mgb_function_f`, and the entry and companion that hand it
    to the runtime, `mgb_run_f` and `mgb_shapes_f`. A `cf.assert` that fails
    becomes a status with its message and the values that it compared.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect",
  ];
}

def LowerToEmitCPass : Pass<"mgb-lower-to-emitc", "::mlir::ModuleOp"> {
  let summary = "Convert scalar code to EmitC, as C or as CUDA C++";
  let description = [{
    After `mgb-lower-source-math`, takes scalar arith, func, math, memref and
    scf. Each planned function gets the entry points of `mgb-emit-host-entry`.
    If the module has a device, its kernels alone are kept, as CUDA C++.

    Unlike upstream's conversions, it takes dynamic and strided memrefs, and
    what it emits neither overflows a signed integer nor lets a compiler
    contract a multiply and an add.
  }];
  let dependentDialects = ["::mlir::emitc::EmitCDialect"];
}

def LowerToLLVMPass : Pass<"mgb-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert the upstream dialects that mgb emits to LLVM";
  let description = [{
    Takes affine, arith, cf, func, math, memref, scf, ub and vector, after
    `mgb-lower-math`. Structured linalg ops become plain loops. Functions keep
    upstream's memref ABI and are marked with the module's target. Unlike
    upstream's conversion, it allows negative strides.
  }];
  let options = [
    Option<"keepTarget", "keep-target", "bool", "false",
           "Keep `mgb.target`, which upstream's tools cannot parse">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::mgb::MgbDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect",
  ];
}

def LowerTensorCallsPass : Pass<"mgb-lower-tensor-calls", "::mlir::ModuleOp"> {
  let summary = "Implement tensor external functions for the target";
  let description = [{
    Turns each `mgb.call` on memrefs into a call of what the table of external
    functions holds, and removes the prototypes. A function that
    `mgb-plan-workspace` has seen returns once a call has failed, and its entry
    reports why. With the memref ABI there is no status, so a failure aborts.
  }];
  let options = [
    Option<"driver", "driver", "std::string", "",
           "The driver that holds the tensors, if a plug-in's">,
  ];
  let dependentDialects = [
    "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::mgb::MgbDialect",
    "::mlir::scf::SCFDialect",
  ];
}

#endif // MGB_CONVERSION_PASSES_TD
