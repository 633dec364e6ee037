//===- Passes.td - Passes from mgb to mgb ------------------*- tablegen -*-===//

#ifndef MGB_TRANSFORMS_PASSES_TD
#define MGB_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SetTargetPass : Pass<"mgb-set-target", "::mlir::ModuleOp"> {
  let summary = "Name the machine to compile for";
  let description = [{
    Sets the module's `mgb.target`, and with `gpu` its `mgb.device`.
    With no name, a target already there stays.
  }];
  let options = [
    Option<"target", "target", "std::string", "",
           "native, aarch64, an x86-64 processor such as x86-64-v3, or a GPU">,
    Option<"gpu", "gpu", "bool", "false",
           "Whether the name is a GPU's, by default sm_80">,
  ];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def DropTargetPass : Pass<"mgb-drop-target", "::mlir::ModuleOp"> {
  let summary = "Remove the module's target";
  let description = [{
    Targets are all that is left of the dialect once fusions are lowered.
    Without them, a tool that does not know mgb can read the module.
  }];
}

def CheckLimitsPass : Pass<"mgb-check-limits"> {
  let summary = "Refuse what later passes could not finish";
  let description = [{
    That is a function of more than a million ops, an affine map that divides by
    0, and a use that comes before its definition. MLIR allows those in a
    module's body and in unreachable blocks, where they may form a cycle.
  }];
  let options = [
    Option<"maxOps", "max-ops", "int64_t", "1000000", "The limit on ops">,
    Option<"inlined", "inlined", "bool", "false",
           "Count each call as the ops of its callee">,
  ];
}

def CheckForeignOpsPass : Pass<"mgb-check-foreign-ops", "::mlir::func::FuncOp"> {
  let summary = "Have the entry check the extents and indices of upstream's ops";
  let description = [{
    Upstream leaves the outcome undefined if a cast is to a wrong extent, a
    slice or an index is out of bounds, or the operands of a `linalg` op
    disagree. In a public function, each of these gets a `cf.assert`.
    `--mgb-plan-workspace` drops those that depend on data or on a loop's
    counter.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def InferShapesPass : Pass<"mgb-infer-shapes", "::mlir::ModuleOp"> {
  let summary = "Write every extent that is known into the types";
  let description = [{
    Run after fixing extents in a function's arguments. An extent that becomes a
    static 1 then stretches in broadcasts, as it would in NumPy. The function's
    result types follow, unless it has callers.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def ResolveCallsPass : Pass<"mgb-resolve-calls", "::mlir::func::FuncOp"> {
  let summary = "Make calls of external functions ready to fuse and bufferize";
  let description = [{
    A call of a scalar function becomes the operator `mgb.Apply`. A call of a
    tensor function gets the checks that its shape rule asks for, and a
    destination for each result.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def ImportBuffersPass : Pass<"mgb-import-buffers", "::mlir::func::FuncOp"> {
  let summary = "Turn MegEngine's buffer form into operators on tensors";
  let description = [{
    A buffer is read through `bufferization.to_tensor`. Its last assigned value
    is written by `bufferization.materialize_in_destination`, at the end of the
    block or before the next op of another dialect that touches memory.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::mgb::MgbDialect",
  ];
}

def GradPass : Pass<"mgb-grad", "::mlir::ModuleOp"> {
  let summary = "Add the reverse-mode gradient of each public function";
  let description = [{
    `@f_grad` takes the arguments of `@f`, then a gradient for each float result,
    and gives the gradient of each float argument. It is made of operators, and
    fuses as any function does. Run this before `--mgb-decompose`: a composite
    mode's own rule stays finite where its definition's would not.
    [Gradients](gradients.md) has the rules.
  }];
  let options = [
    Option<"function", "function", "std::string", "",
           "Differentiate only the function of this name">,
    ListOption<"wrt", "wrt", "unsigned",
               "Give the gradients of only the arguments at these positions">,
    Option<"keepResults", "keep-results", "bool", "false",
           "Give the function's own results too, before the gradients">,
  ];
  let dependentDialects = [
    "::mlir::mgb::MgbDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def DecomposePass : Pass<"mgb-decompose", "::mlir::func::FuncOp"> {
  let summary = "Replace composite modes by their definitions";
  let description = [{
    Leaves only primitive modes, which are all that targets implement. The op
    reference lists each definition.
  }];
}

def MergeDuplicatesPass : Pass<"mgb-merge-duplicates", "::mlir::func::FuncOp"> {
  let summary = "Compute equal operators in a block once";
  let description = [{
    A mean and a variance of one array, say, then share their mean. Unlike
    `--cse`, this leaves other dialects' ops alone: merging `tensor.empty` would
    make bufferization copy.
  }];
}

def UnrollReductionsPass : Pass<"mgb-unroll-reductions", "::mlir::func::FuncOp"> {
  let summary = "Make a short reduction elementwise where another follows it";
  let description = [{
    A kernel reduces along one set of axes. A sum, minimum or maximum of up to 8
    elements whose result is reduced again, as in the search for a nearest
    point, becomes slices and elementwise operators, which that kernel can hold.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def ResolveShapesPass : Pass<"mgb-resolve-shapes", "::mlir::func::FuncOp"> {
  let summary = "Make run-time checks and computations of extents explicit";
  let description = [{
    Each requirement on extents that the types leave open becomes a `cf.assert`,
    placed as early as it can be, and checked once. `tensor.dim` of an
    operator's result is rewritten in terms of the operands, so that asking for
    an extent does not force a value into memory.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def PlaceUpdatesPass : Pass<"mgb-place-updates", "::mlir::func::FuncOp"> {
  let summary = "Decide which replacements of slices happen in place";
  let description = [{
    Folds slices that are written and then read or written again. An
    `mgb.SetSubtensor` of an array that is in memory then becomes a
    `tensor.insert_slice`, so that its kernel ranges over the slice alone. One
    of an array that is only computed, as a padding's zeros are, stays and fuses
    as `mgb.Concat` does. Run it after `--mgb-resolve-shapes`.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def FormFusionsPass : Pass<"mgb-form-fusions", "::mlir::func::FuncOp"> {
  let summary = "Group operators into fusions";
  let description = [{
    Puts every operator on tensors into an `mgb.fusion`, in time linear in the
    graph. Each decision not to fuse is a missed-optimisation remark in the
    category `mgb-fuse`; show them with `--remarks-filter=mgb-fuse`.
  }];
  let options = [
    Option<"alone", "alone", "bool", "false",
           "Give each operator a fusion of its own">,
    Option<"reductions", "reductions", "bool", "true",
           "Let a reduction share a fusion with other operators">,
    Option<"maxInputs", "max-inputs", "unsigned", "0",
           "Grow no fusion past this many arrays and scalars; 0 is no limit">,
    Option<"maxOutputs", "max-outputs", "unsigned", "0",
           "Give no fusion more results than this; 0 is no limit">,
  ];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def AssignBuffersPass : Pass<"mgb-assign-buffers", "::mlir::ModuleOp"> {
  let summary = "Turn fusions on tensors into fusions on memrefs";
  let description = [{
    Runs One-Shot Bufferize, across function boundaries. A fusion writes
    straight into the buffer that its result is assigned to, or that its loop
    carries, where that is safe. Each returned array is a fresh allocation, and
    every copy is a fusion. A tensor argument is dense unless it has a
    `bufferization.buffer_layout`, and is never written unless it is
    `bufferization.writable`.

    Buffers are freed after their last use. A function whose loops or branches
    yield new buffers goes through upstream's ownership-based deallocation.
  }];
  let options = [
    Option<"deallocate", "deallocate", "bool", "true",
           "Free buffers; turn this off to run upstream's deallocation later">,
  ];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::mgb::MgbDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def ChooseSchedulesPass : Pass<"mgb-choose-schedules", "::mlir::ModuleOp"> {
  let summary = "Decide how each fusion on memrefs runs on the target";
  let description = [{
    Gives each fusion that has none a list of `#mgb.schedule`: which dimensions
    merge, which loop holds the vectors, how work is shared among threads, and
    what is kept between the sweeps of a row.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def KeepScalarsOnDevicePass
    : Pass<"mgb-keep-scalars-on-device", "::mlir::ModuleOp"> {
  let summary = "Pass computed scalars as tensors of rank 0";
  let description = [{
    The host cannot read what a GPU computes without waiting for it. So a fusion
    reads another's scalar from its tensor, and a function that has no callers
    returns tensors for scalars, which its entry does not tell apart.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def ChooseGpuSchedulesPass
    : Pass<"mgb-choose-gpu-schedules", "::mlir::ModuleOp"> {
  let summary = "Decide how each fusion on memrefs runs on the GPU";
  let description = [{
    Gives each fusion that has none a list of `#mgb.gpu_schedule`: one for each
    bucket of sizes that the types leave open, with wide accesses and without.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def PlanWorkspacePass : Pass<"mgb-plan-workspace", "::mlir::ModuleOp"> {
  let summary = "Leave all allocation to the caller of each public function";
  let description = [{
    Runs on fusions on memrefs. Results become destination arguments, and
    temporaries become views of one workspace argument, aligned to 64 bytes and
    reused once dead. The run-time checks, and the sizes of results and
    workspace, move to a private shape function. Each argument that is written
    is marked with the inputs that it may overwrite in place.

    A check within an `scf.for` or `scf.if` moves too, if the arguments decide
    both the check and whether it is reached.
  }];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def ShareKernelsPass : Pass<"mgb-share-kernels", "::mlir::ModuleOp"> {
  let summary = "Let one kernel serve fusions that differ only in numbers";
  let description = [{
    Runs on fusions on memrefs. Among those that are equal but for offsets,
    extents and constants, as the turns of an unrolled loop are, each number
    that takes many values becomes an operand. Equal fusions compile once.
  }];
  let options = [
    Option<"minValues", "min-values", "unsigned", "12",
           "A number that takes fewer values stays a constant">,
  ];
  let dependentDialects = ["::mlir::mgb::MgbDialect"];
}

def RollLoopsPass : Pass<"mgb-roll-loops", "::mlir::ModuleOp"> {
  let summary = "Turn runs of fusions that repeat into loops";
  let description = [{
    Runs on fusions on memrefs. A run that repeats on the same buffers, with
    `index` constants that go up or down evenly, becomes an `scf.for`. So do
    runs of such loops.
  }];
  let options = [
    Option<"minTurns", "min-turns", "unsigned", "4",
           "A run that repeats less often stays as it is">,
  ];
  let dependentDialects = [
    "::mlir::mgb::MgbDialect",
    "::mlir::scf::SCFDialect",
  ];
}

#endif // MGB_TRANSFORMS_PASSES_TD
